"""Each lesson in a window of 1024 px: Run All, move the controls, look at the page."""

import pytest
from browser import Lab, cells_of, close_notebook, execute, offline_page, open_notebook
from isolation import lessons

playwright = pytest.importorskip(
    "playwright.sync_api", reason="Playwright comes with the dev extra"
)

CUT_OFF = """() => {
    const code = ".jp-Notebook .cm-scroller, .jp-Notebook pre";
    return [...document.querySelectorAll(code)]
        .filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 1)
        .map(box => box.textContent.slice(0, 80));
}"""
BROKEN_SCORES = r"""() => {
    const isScore = text => /\d/.test(text) && !/\p{L}/u.test(text.replace(" to ", ""));
    const lines = cell => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return new Set([...range.getClientRects()].map(box => box.bottom)).size;
    };
    return [...document.querySelectorAll(".jp-OutputArea td")]
        .filter(cell => isScore(cell.textContent) && lines(cell) > 1)
        .map(cell => cell.textContent);
}"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    lab.draw_every_cell()
    with lab:
        yield lab


def moves(panel):
    """Use one control after another, as a person would."""
    for handle in panel.locator(".noUi-handle").all():
        for key in ("Home", "End"):
            yield handle.press(key)
    for menu in panel.locator("select").all():
        following = menu.evaluate("menu => (menu.selectedIndex + 1) % menu.length")
        yield menu.select_option(index=following)
    for box in panel.locator("input[type=text], textarea").all():
        # A search may forgive the first.
        for text in (box.input_value() + "x", "something else"):
            box.fill(text)
            yield box.blur()
    buttons = panel.locator("input[type=checkbox], input[type=radio], button")
    for button in buttons.all():
        yield button.click()


def responds(panel):
    output = panel.locator(".widget-html-content").last
    playwright.expect(output).not_to_be_empty(timeout=60_000)
    before = output.inner_html()
    for _ in moves(panel):
        for _ in range(30):
            if output.inner_html() != before:
                return True
            panel.page.wait_for_timeout(100)
    return False


def check_cell(cell, shown):
    outputs = cell.get("outputs", [])
    assert not [o for o in outputs if "ename" in o or o.get("name") == "stderr"]
    if cell["cell_type"] == "code":
        assert cell["execution_count"], f"Run All did not reach: {cell['source']}"
    if "widget" in cell["metadata"].get("tags", []):
        panel = shown.locator(".jp-OutputArea")
        assert responds(panel), f"No control changes the output of: {cell['source']}"
    drawn = any("text/vnd.mermaid" in output.get("data", {}) for output in outputs)
    if drawn or "```mermaid" in cell["source"]:
        picture = shown.locator(".jp-RenderedMermaid img").first
        playwright.expect(picture).to_be_attached(timeout=60_000)
        playwright.expect(picture).not_to_have_js_property("naturalWidth", 0)


@pytest.mark.parametrize("name", [path.name for path in lessons()])
def test_a_lesson_runs_responds_draws_offline_and_fits(name, lab, browser):
    page, blocked = offline_page(browser, width=1024)
    open_notebook(page, lab.address(name))
    try:
        execute(page, "notebook:run-all-cells")
        shown = page.locator(".jp-Notebook .jp-Cell").all()
        for cell, element in zip(cells_of(page), shown, strict=True):
            check_cell(cell, element)
        assert blocked == []
        execute(page, "notebook:show-all-cell-code")
        execute(page, "filebrowser:activate")  # the file list leaves the least room
        page.locator(".jp-FileBrowser").wait_for()
        for theme in ("JupyterLab Dark", "JupyterLab Light"):
            execute(page, "apputils:change-theme", theme=theme)
            themed = page.locator(f"body[data-jp-theme-name='{theme}']")
            themed.wait_for(state="attached")
            assert page.evaluate(CUT_OFF) == []
            assert page.evaluate(BROKEN_SCORES) == []
    finally:
        close_notebook(page)
