"""Each lesson as a learner meets it: open, Run All, move the controls, look at the diagrams."""

import shutil

import pytest
from isolation import lessons
from lab import CHROMIUM, chromium, jupyterlab, opened, run_all

playwright = pytest.importorskip(
    "playwright.sync_api", reason="Playwright comes with the dev extra"
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def address_of(tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    root = shutil.copytree(
        lessons()[0].parent, home / "notebooks", ignore=shutil.ignore_patterns(".*")
    )
    with jupyterlab(root, home) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


def moves(panel):
    """Use one control after another, as a person would."""
    for handle in panel.locator(".noUi-handle").all():
        for key in ("Home", "End"):
            yield handle.press(key)
    for menu in panel.locator("select").all():
        yield menu.select_option(
            index=(menu.evaluate("menu => menu.selectedIndex") + 1)
            % menu.locator("option").count()
        )
    for box in panel.locator("input[type=text], textarea").all():
        for text in (
            box.input_value() + "x",
            "something else",
        ):  # a search may forgive the first
            box.fill(text)
            yield box.blur()
    for button in panel.locator(
        "input[type=checkbox], input[type=radio], button"
    ).all():
        yield button.click()


def responds(panel):
    output = panel.locator(".widget-html-content").last
    playwright.expect(output).not_to_be_empty(timeout=30_000)
    before = output.inner_html()
    for _ in moves(panel):
        for _ in range(30):
            if output.inner_html() != before:
                return True
            panel.page.wait_for_timeout(100)
    return False


@pytest.mark.parametrize("name", [path.name for path in lessons()])
def test_a_lesson_runs_responds_and_draws_offline(name, address_of, browser):
    with opened(browser, address_of(name)) as (page, blocked):
        cells = run_all(page)
        for cell, shown in zip(
            cells, page.locator(".jp-Notebook .jp-Cell").all(), strict=True
        ):
            outputs = cell.get("outputs", [])
            assert not [
                out
                for out in outputs
                if out["output_type"] == "error" or out.get("name") == "stderr"
            ]
            assert cell["cell_type"] != "code" or cell["execution_count"], (
                f"Run All did not reach: {cell['source']}"
            )
            if "widget" in cell["metadata"].get("tags", []):
                assert responds(shown.locator(".jp-OutputArea")), (
                    f"No control changes the output of: {cell['source']}"
                )
            if "```mermaid" in cell["source"] or any(
                "text/vnd.mermaid" in out.get("data", {}) for out in outputs
            ):
                picture = shown.locator(".jp-RenderedMermaid img").first
                playwright.expect(picture).to_be_visible(timeout=30_000)
                playwright.expect(picture).not_to_have_js_property("naturalWidth", 0)
        assert blocked == []
