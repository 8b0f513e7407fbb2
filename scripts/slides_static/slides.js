// Shrinks a slide's text until it fits. What is still too long at SMALLEST scrolls.
const SMALLEST = 60; // per cent

function fit({ currentSlide }) {
  const body = currentSlide.querySelector(".body");
  for (let size = 100; size >= SMALLEST; size -= 5) {
    body.style.fontSize = `${size}%`;
    const tooTall = body.scrollHeight > body.clientHeight;
    const boxes = [body, ...body.querySelectorAll("div")];
    const tooWide = boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
    if (!tooTall && !tooWide) break;
  }
}

document.addEventListener("ready", fit);
document.addEventListener("slidechanged", fit);
