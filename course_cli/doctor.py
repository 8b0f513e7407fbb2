"""`react-course doctor`."""

import sys

import click

from course_cli.common import json_option, say


@click.command()
@click.option(
    "--call",
    is_flag=True,
    help="Also send the chosen live model one short request, which may cost money.",
)
@json_option
def doctor(call: bool, as_json: bool) -> None:
    """Say what works, what does not, and the fix."""
    from course_cli.checks import examine

    checks = list(examine(call))
    ok = all(check["status"] != "failed" for check in checks)
    lines = (
        f"{check['status']:8}{check['name']:12}{' '.join(check['detail'].split())}"
        for check in checks
    )
    say({"ok": ok, "checks": checks} if as_json else "\n".join(lines))
    sys.exit(not ok)
