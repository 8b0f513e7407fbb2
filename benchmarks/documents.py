"""Time indexing and search: python benchmarks/documents.py [PAGES ...]"""

import random
import string
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from course_lib.tools.documents import Documents

PAGES_PER_FILE, SENTENCES, WORDS = 10, 20, 15  # a page is 300 words


def write_pages(folder: Path, pages: int) -> list[str]:
    """Markdown in 50,000 invented words, unevenly used. Returns some queries."""
    rng = random.Random(0)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9)))
        for _ in range(50_000)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    stock = [
        " ".join(rng.choices(words, cum_weights=weights, k=WORDS)).capitalize() + "."
        for _ in range(50_000)
    ]
    for number in range(pages // PAGES_PER_FILE):
        sections = (
            f"# Part {part}\n\n{' '.join(rng.choices(stock, k=SENTENCES))}"
            for part in range(PAGES_PER_FILE)
        )
        (folder / f"{number}.md").write_text("\n\n".join(sections), encoding="utf-8")
    return [" ".join(sentence.split()[:4]) for sentence in stock[:20]]


def main() -> None:
    for pages in map(int, sys.argv[1:] or ["5000", "50000"]):
        with tempfile.TemporaryDirectory() as folder:
            queries = write_pages(Path(folder), pages)
            start, processor = time.perf_counter(), time.process_time()
            documents = Documents(folder)
            indexed, processor = time.perf_counter(), time.process_time() - processor
            for query in queries:
                documents.search.invoke(query)
            search = (time.perf_counter() - indexed) / len(queries) * 1000
        print(
            f"{pages:,} pages: indexed in {indexed - start:.1f} s "
            f"({processor:.1f} s of CPU), search {search:.0f} ms"
        )


if __name__ == "__main__":
    main()
