"""The learner's JupyterLab, driven through Chromium, with other addresses blocked."""

import json
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from isolation import isolated

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

NAMES = ["chromium", "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PRIVATE = [
    "JUPYTERLAB_SETTINGS_DIR",
    "JUPYTER_CONFIG_DIR",
    "JUPYTER_DATA_DIR",
    "JUPYTER_RUNTIME_DIR",
    "COURSE_CACHE",
]
NOTEBOOK = "(window.jupyterapp?.shell.currentWidget)"
PATIENCE = 300  # seconds


class Lab:
    """`react-course lab` on the copy `home/copy`, with every setting under `home`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.copy = home / "copy"
        self.token = secrets.token_hex()

    def set(self, plugin: str, **values: object) -> None:
        folder = self.home / "JUPYTERLAB_SETTINGS_DIR/@jupyterlab"
        path = folder / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")

    def draw_every_cell(self) -> None:
        """JupyterLab otherwise lays out only the cells in view."""
        self.set("notebook-extension/tracker", windowingMode="none")

    def __enter__(self) -> "Lab":
        env = isolated(COURSE_MODEL="replay", JUPYTER_TOKEN=self.token)
        env |= {name: str(self.home / name) for name in PRIVATE}
        command = [sys.executable, "-m", "course_cli", "lab", str(self.copy)]
        command += ["--no-browser", "--port=0", "--expose-app-in-browser"]
        with (self.home / "log").open("wb") as log:
            self.server = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while not (running := self.running()):
            if self.server.poll() is not None or time.monotonic() > deadline:
                self.server.kill()
                raise RuntimeError((self.home / "log").read_text(encoding="utf-8"))
            time.sleep(0.2)
        self.url = running["url"]
        return self

    def running(self) -> dict[str, Any]:
        for path in self.home.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json"):
            return json.loads(path.read_bytes() or "{}")
        return {}

    def __exit__(self, *_: object) -> None:
        self.server.terminate()
        self.server.wait(PATIENCE)

    def address(self, lesson: str = "") -> str:
        """That of one lesson with no other open, or the one that the terminal shows."""
        if lesson:
            return f"{self.url}lab/tree/{quote(lesson)}?reset&token={self.token}"
        return f"{self.url}lab?token={self.token}"


@contextmanager
def chromium() -> Iterator["Browser"]:
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        yield browser


def offline_page(
    browser: "Browser", width: int = 1024, height: int = 768
) -> tuple["Page", list[str]]:
    """A page, and the list of outside addresses that it has asked for."""
    page = browser.new_page(viewport={"width": width, "height": height})
    page.set_default_timeout(PATIENCE * 1000)
    blocked: list[str] = []

    def block(route: Any) -> None:
        blocked.append(route.request.url)
        route.abort()

    page.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), block)
    return page, blocked


def open_notebook(page: "Page", address: str) -> None:
    page.goto(address)
    kernel = f"{NOTEBOOK}?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle'", polling=200)
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def close_notebook(page: "Page") -> None:
    page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
    page.close()


def execute(page: "Page", command: str, **arguments: object) -> None:
    """Run one of JupyterLab's commands to its end."""
    script = """async ([command, values]) => {
        await window.jupyterapp.commands.execute(command, values);
    }"""
    page.evaluate(script, [command, arguments])


def cells_of(page: "Page") -> list[dict[str, Any]]:
    """The cells as a saved notebook would hold them."""
    return page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")


def select(page: "Page", index: int) -> None:
    page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")
    page.evaluate(f"{NOTEBOOK}.content.scrollToItem({index})")
