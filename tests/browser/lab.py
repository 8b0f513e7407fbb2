"""Real JupyterLab on loopback, driven through Chromium, with every other address blocked."""

import json
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import quote, urlsplit

from isolation import isolated

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])),
    None,
)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"


@contextmanager
def jupyterlab(root, home, dark=False):
    """Serve the folder `root`, keeping all settings under `home`. Yields a function from a notebook to its address."""
    settings = {
        "apputils-extension/themes": {
            "theme": "JupyterLab Dark" if dark else "JupyterLab Light"
        },
        "apputils-extension/notification": {"fetchNews": "false"},
        "docmanager-extension/plugin": {"autosave": False},
        "notebook-extension/tracker": {
            "windowingMode": "none"
        },  # draw every cell, not just those in view
    }
    for name, values in settings.items():
        path = (
            home
            / "JUPYTERLAB_SETTINGS_DIR"
            / "@jupyterlab"
            / f"{name}.jupyterlab-settings"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    folders = "JUPYTERLAB_SETTINGS_DIR JUPYTERLAB_WORKSPACES_DIR JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR JUPYTER_RUNTIME_DIR"
    env = isolated(COURSE_MODEL="replay", JUPYTER_TOKEN=secrets.token_hex())
    env |= {name: str(home / name) for name in folders.split()}
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    command += [
        "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
        f"--ServerApp.root_dir={root}",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with (home / "log").open("wb") as log:
        server = subprocess.Popen(command, env=env, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not (
            found := [
                f
                for f in home.glob("JUPYTER_RUNTIME_DIR/jpserver-*.json")
                if f.stat().st_size
            ]
        ):
            assert server.poll() is None and time.monotonic() < deadline, (
                home / "log"
            ).read_text(encoding="utf-8")
            time.sleep(0.2)
        url = json.loads(found[0].read_text(encoding="utf-8"))["url"]
        yield (
            lambda name: (
                f"{url}lab/tree/{quote(name)}?reset&token={env['JUPYTER_TOKEN']}"
            )
        )
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser,
    ):
        yield browser


@contextmanager
def opened(browser, address, height=1000):
    """A page with the notebook open and its kernel ready, and the list of outside addresses that it asked for."""
    page, blocked = browser.new_page(viewport={"width": 1200, "height": height}), []

    def block(route):
        blocked.append(route.request.url)
        route.abort()

    page.set_default_timeout(120_000)
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", block)
    page.goto(address)
    page.wait_for_function(
        f"{NOTEBOOK}?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    try:
        yield page, blocked
    finally:
        page.evaluate(f"{NOTEBOOK}.sessionContext.shutdown()")
        page.close()


def run_all(page):
    """Run All, and return the cells as a saved notebook would hold them."""
    page.evaluate(
        "void window.jupyterapp.commands.execute('notebook:run-all-cells').finally(() => window.ran = true)"
    )
    page.wait_for_function("window.ran", timeout=300_000)
    return page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")
