"""How JupyterLab is started. start.py imports this too, so it uses the standard library only."""

import os
import sys


def lab_arguments(first_lesson: str) -> list[str]:
    arguments = [
        "--ServerApp.ip=127.0.0.1",
        "--ServerApp.allow_root=True",
        "--ServerApp.use_redirect_file=False",  # a sandboxed browser, or Windows' under WSL, cannot open that file
        f"--LabApp.default_url=/lab/tree/{first_lesson}",
        "--LabApp.extension_manager=readonly",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    has_screen = sys.platform != "linux" or any(
        map(os.environ.get, ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER"])
    )
    return arguments if has_screen else [*arguments, "--no-browser"]
