"""Gather the wheels that `python start.py --offline` installs.

Bundles for several systems can share one folder.
"""

import argparse
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def manylinux(machine: str) -> list[str]:
    return [f"manylinux_2_{minor}_{machine}" for minor in range(28, 16, -1)] + [
        f"manylinux2014_{machine}"
    ]


# Each system's name for uv, which picks the packages, and its wheel tags for pip.
PLATFORMS = {
    "linux": ("x86_64-manylinux_2_28", manylinux("x86_64")),
    "linux-arm": ("aarch64-manylinux_2_28", manylinux("aarch64")),
    "macos": ("aarch64-apple-darwin", ["macosx_14_0_arm64"]),
    "macos-intel": ("x86_64-apple-darwin", ["macosx_14_0_x86_64"]),
    "windows": ("x86_64-pc-windows-msvc", ["win_amd64"]),
}


def this_platform() -> str:
    arm = platform.machine().lower() in ("arm64", "aarch64")
    if sys.platform == "darwin":
        return "macos" if arm else "macos-intel"
    return "windows" if sys.platform == "win32" else "linux-arm" if arm else "linux"


def bundle(system: str, version: str, folder: Path, engine: bool) -> None:
    target, tags = PLATFORMS[system]
    # pip judges markers such as sys_platform by this machine, so uv settles them.
    resolve = [
        "uv",
        "pip",
        "compile",
        "pyproject.toml",
        "--extra=test",
        "--group=setup",
        "-c",
        "requirements.lock",
    ]
    resolve += [f"--python-platform={target}", f"--python-version={version}"]
    if engine:
        resolve.append("--extra=engine")
    fetch = [
        "pip",
        "download",
        "--no-deps",
        "--only-binary=:all:",
        f"--python-version={version}",
        f"--dest={folder}",
    ]
    fetch += [f"--platform={tag}" for tag in tags]
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "pins.txt")
        for command in (
            [*resolve, f"--output-file={pins}"],
            [*fetch, f"--requirement={pins}"],
        ):
            if subprocess.call([sys.executable, "-m", *command, "--quiet"], cwd=ROOT):
                sys.exit(f"No wheels for {system} with Python {version} (see above).")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python start.py bundle", description=__doc__)
    parser.add_argument(
        "--platform",
        nargs="+",
        choices=PLATFORMS,
        default=[this_platform()],
        help="default: this one",
    )
    version = "{}.{}".format(*sys.version_info)
    parser.add_argument(
        "--python",
        nargs="+",
        default=[version],
        metavar="3.X",
        help=f"default: {version}",
    )
    parser.add_argument(
        "--engine",
        action="store_true",
        help="add the packages that `react-course local` installs",
    )
    options = parser.parse_args()
    folder = ROOT / "wheels"
    for system in options.platform:
        for version in options.python:
            print(f"Gathering wheels for {system}, Python {version}", flush=True)
            bundle(system, version, folder, options.engine)
    sizes = [wheel.stat().st_size for wheel in folder.glob("*.whl")]
    print(f"{folder} holds {len(sizes)} wheels, {sum(sizes) / 1e6:.0f} MB.")
    print("Hand out this folder without .venv. Learners run: python start.py --offline")


if __name__ == "__main__":
    main()
