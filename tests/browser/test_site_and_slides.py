"""The real site on a phone, and the real slides on a projector, opened as files."""

import subprocess
import sys

import pytest
from browser import offline_page
from isolation import ROOT, isolated

pytest.importorskip("mkdocs", reason="MkDocs comes with the dev extra")

PHONE = 390
UNDRAWN = """[...document.querySelectorAll("img")]
    .filter(picture => !picture.naturalWidth)
    .map(picture => picture.alt)"""
TOO_LONG = """Reveal.getSlides().filter(slide => {
    const {h, v} = Reveal.getIndices(slide);
    Reveal.slide(h, v ?? 0);
    const body = slide.querySelector(".body");
    return body.scrollHeight > body.clientHeight && !body.querySelector(".result");
}).map(slide => slide.textContent.slice(0, 80))"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", folder]
    subprocess.run(command, cwd=ROOT, env=isolated(), check=True)
    return folder


def test_every_page_fits_a_phone_and_draws_its_pictures(site, browser):
    page, blocked = offline_page(browser, width=PHONE)
    for path in [site / "index.html", *site.glob("[nd]*/*.html")]:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE, path
        assert page.evaluate(UNDRAWN) == [], path
        assert "flowchart " not in page.locator("article").inner_text(), path
    assert blocked == []


def test_the_slides_turn_and_only_a_long_result_needs_scrolling(site, browser):
    page, blocked = offline_page(browser, width=1280, height=720)
    page.goto((site / "slides/index.html").as_uri())
    page.wait_for_function("Reveal.isReady()")
    page.keyboard.press("Space")
    assert "00" in page.locator(".present h2").inner_text()
    assert page.evaluate(TOO_LONG) == []
    assert page.evaluate(UNDRAWN) == [] and blocked == []
