"""A learner works in lesson 00, presses Ctrl-C, and comes back the next day."""

import os
import signal
import time

import nbformat
import pytest
from browser import (
    NOTEBOOK,
    Lab,
    cells_of,
    execute,
    offline_page,
    open_notebook,
    select,
)
from click.testing import CliRunner

from course_cli.main import main
from course_lib.exercises.registry import find

playwright = pytest.importorskip(
    "playwright.sync_api", reason="Playwright comes with the dev extra"
)
pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
FIRST, SECOND = "00_start_here.ipynb", "01_direct_vs_cot.ipynb"


def expect(locator):
    playwright.expect.set_options(timeout=120_000)
    return playwright.expect(locator)


def index_of(page, text):
    """The first code cell that holds the text."""
    return next(
        index
        for index, cell in enumerate(cells_of(page))
        if cell["cell_type"] == "code" and text in cell["source"]
    )


def retype(page, index, text):
    select(page, index)
    page.locator(".jp-Cell.jp-mod-active:visible .cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def saved(lab, lesson):
    return nbformat.read(lab.copy / lesson, as_version=4).cells


def be_the_model(page):
    """Type faster than the kernel answers, as on a busy laptop."""
    select(page, index_of(page, "be_the_model(") + 1)
    execute(page, "notebook:run-all-above")
    select(page, index_of(page, "be_the_model("))
    game = page.locator(".widget-vbox")
    thought, action = (game.locator("input[type=text]").nth(n) for n in (0, 1))
    for typed, result in [
        ("look around", "Correction"),
        ("Action: calculator[1234 * 2]", "2468"),
        ("calculator[1234 * 3]", "3702"),
    ]:
        action.press("ControlOrMeta+a")
        action.press_sequentially(f"{typed}\n")
        expect(game).to_contain_text(result)
    expect(action).to_have_value("")
    action.press_sequentially("calculator[1234 * 4]")
    thought.press_sequentially("An afterthought")
    action.press("Enter")
    expect(game).to_contain_text("4936")
    expect(game).to_contain_text("An afterthought")
    assert game.inner_text().count("Correction") == 1


def test_nothing_is_lost_and_the_next_day_starts_where_this_one_ends(browser, tmp_path):
    with Lab(tmp_path) as lab:
        page, _ = offline_page(browser)
        open_notebook(page, lab.address())
        assert page.evaluate(f"{NOTEBOOK}.context.path") == FIRST
        be_the_model(page)

        answer = f"{find('searches_in').source}\n\ncheck(searches_in)"
        retype(page, index_of(page, "check(searches_in)"), answer)
        execute(page, "notebook:run-cell")
        deadline = time.monotonic() + 60
        progress = ["progress", str(lab.copy)]
        while "Solved 1 of" not in CliRunner().invoke(main, progress).output:
            assert time.monotonic() < deadline, "the answer was not saved"
            page.wait_for_timeout(500)

        execute(page, "docmanager:open", path=SECOND)
        page.wait_for_function(f"{NOTEBOOK}.sessionContext?.isReady", polling=200)
        last = max(i for i, c in enumerate(cells_of(page)) if "check(" in c["source"])
        retype(page, last, "# typed just before Ctrl-C")
        lab.server.send_signal(signal.SIGINT)
        while lab.server.poll() is None:
            page.wait_for_timeout(200)
        page.close()
    assert lab.server.returncode == 0
    assert saved(lab, SECOND)[last].source == "# typed just before Ctrl-C"

    with Lab(tmp_path) as lab:
        page, _ = offline_page(browser)
        open_notebook(page, lab.address())
        expect(page.get_by_text("# typed just before Ctrl-C")).to_be_in_viewport()

        execute(page, "docmanager:open", path=FIRST)
        expect(page.get_by_text(f"no cell has run yet in {FIRST}")).to_be_visible()
        assert not any(cell.get("execution_count") for cell in cells_of(page))
        select(page, index_of(page, "be_the_model("))
        expect(page.get_by_text("run this cell in JupyterLab")).to_be_visible()
        assert "Error displaying widget" not in page.content()
        page.get_by_text("Run the cells above").click()
        page.wait_for_function(f"{NOTEBOOK}.model.cells.get(1).executionCount")

        page.locator("a[href*='course_docs/']").first.dispatch_event("click")
        expect(page.locator(".jp-MarkdownViewer h1")).to_be_visible()
        page.close()
