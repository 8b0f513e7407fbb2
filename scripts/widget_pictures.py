"""Photograph the lessons' widgets in JupyterLab, for the site and the slides."""

import argparse
import io
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import browser
import nbformat
from isolation import lessons
from lesson_parts import widget_pictures
from PIL import Image

if TYPE_CHECKING:
    from playwright.sync_api import Page

TALLEST = 900  # pixels; a longer widget is cut short


def photograph(page: "Page", index: int, path: Path) -> None:
    browser.select(page, index)
    cell = page.locator(".jp-Notebook .jp-Cell").nth(index)
    panel = cell.locator(".jp-OutputArea-output .widget-vbox").first
    panel.locator(".widget-html-content > *").last.wait_for()
    picture = Image.open(io.BytesIO(panel.screenshot())).convert("RGB")
    picture = picture.crop((0, 0, picture.width, min(picture.height, TALLEST)))
    path.parent.mkdir(exist_ok=True)
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
    print(f"Wrote {path.name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: every lesson")
    chosen = [path.resolve() for path in parser.parse_args().notebooks] or lessons()
    if unknown := set(chosen) - set(lessons()):
        parser.error(f"{unknown.pop()} is not a lesson")
    if not browser.CHROMIUM:
        sys.exit("This needs Chromium or Chrome on PATH.")
    with tempfile.TemporaryDirectory() as home:
        lab = browser.Lab(Path(home))
        lab.draw_every_cell()
        with lab, browser.chromium() as chromium:
            for lesson in chosen:
                pictures = widget_pictures(lesson, nbformat.read(lesson, as_version=4))
                if not pictures:
                    continue
                page, _ = browser.offline_page(chromium, height=1600)
                browser.open_notebook(page, lab.address(lesson.name))
                page.evaluate("window.jupyterapp.shell.collapseLeft()")
                browser.select(page, max(pictures) + 1)
                browser.execute(page, "notebook:run-all-above")
                for index, path in pictures.items():
                    photograph(page, index, path)
                browser.close_notebook(page)


if __name__ == "__main__":
    main()
