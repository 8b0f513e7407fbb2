"""Make a system account for each learner, and print its password. Run as root."""

import argparse
import secrets
import subprocess
import sys
from pathlib import Path


def add_account(name: str, group: str) -> str:
    """Return the new account's password. One that exists is refused, and left alone."""
    password = secrets.token_urlsafe(9)
    subprocess.run(["groupadd", "--force", group], check=True)
    subprocess.run(
        [
            "useradd",
            "--create-home",
            "--shell=/bin/bash",
            f"--groups={group}",
            "--",
            name,
        ],
        check=True,
    )
    Path(f"~{name}").expanduser().chmod(0o700)
    subprocess.run(
        ["chpasswd"], input=f"{name}:{password}", encoding="utf-8", check=True
    )
    return password


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    # JupyterHub lowers the name that is typed.
    parser.add_argument("names", nargs="+", type=str.lower, metavar="NAME")
    parser.add_argument(
        "--group",
        default="learners",
        help="the group that the hub lets in (default: learners)",
    )
    options = parser.parse_args()
    for name in options.names:
        try:
            print(name, add_account(name, options.group), flush=True)
        except subprocess.CalledProcessError:
            sys.exit(
                f"Stopped at {name} (see above). The accounts before it were made."
            )
