import pytest
from browser import CHROMIUM, chromium


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="Playwright comes with the dev extra")
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with chromium() as launched:
        yield launched
