"""What every command shares: safe printing, and --json."""

import json
from typing import Any

import click

json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print one JSON object, and nothing else, on standard output.",
    callback=lambda context, _, value: context.meta.setdefault("json", value),
)


def say(what: str | dict[str, Any], err: bool = False) -> None:
    from course_lib.display.terminal import printable

    click.echo(
        json.dumps(what, default=str) if isinstance(what, dict) else printable(what),
        err=err,
    )
