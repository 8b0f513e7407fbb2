"""How JupyterLab is started on a copy, and the server's half of losing nothing.

The browser's half is extensions/react-course-desk/static/desk.js.
"""

import os
import signal
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
GRACE = 3  # seconds that open pages get to save, between Ctrl-C and the stop
WIDGET = "application/vnd.jupyter.widget-view+json"


def desk_arguments(folder: Path) -> list[str]:
    """What JupyterLab needs to serve a copy, on a laptop or on a hub."""
    return [
        f"--ServerApp.root_dir={folder}",
        f"--ServerApp.jpserver_extensions={__name__}=True",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
        "--LabApp.extension_manager=readonly",
        f"--LabApp.app_settings_dir={HERE / 'settings'}",
        f"--LabApp.extra_labextensions_path={HERE / 'extensions'}",
        f"--LabApp.workspaces_dir={folder / '.course/workspaces'}",
    ]


def laptop_arguments() -> list[str]:
    arguments = [
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.allow_root=True",
        # A sandboxed browser, or Windows' under WSL, cannot open that file.
        "--ServerApp.use_redirect_file=False",
    ]
    screens = map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"])
    if sys.platform == "linux" and not any(screens):
        arguments.append("--no-browser")
    return arguments


def drop_widgets(model: dict[str, Any], **_: object) -> None:
    """A widget dies with its kernel, and would reopen as an error. Its text stays."""
    if model.get("type") != "notebook":
        return
    for cell in model.get("content", {}).get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)


def stop_gently(server: Any) -> None:
    """One signal stops the server, after a pause for saving. A second stops it now."""
    loop = server.io_loop.asyncio_loop
    timer = None

    def stop() -> None:
        nonlocal timer
        if timer is None:
            print("\nSaving your work, and stopping.", file=sys.stderr, flush=True)
            timer = loop.call_later(GRACE, server.stop)
        elif not timer.cancelled() and loop.time() < timer.when():
            timer.cancel()
            server.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop))


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(drop_widgets)
    # A line for each save would soon push the address out of the terminal.
    server.log.addFilter(lambda record: "Saving file at" not in record.getMessage())
    stop_gently(server)
