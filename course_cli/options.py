"""The options that `ask` and `eval` share."""

from collections.abc import Callable
from pathlib import Path

import click

from course_cli.common import json_option

KINDS = click.Choice(
    ["direct", "cot", "text", "native", "two-node", "act"], case_sensitive=False
)
TASKS = click.Choice(
    ["atlas", "words", "gsm8k", "hotpotqa", "fever"], case_sensitive=False
)
COUNT = click.IntRange(min=1)
FILE = click.Path(dir_okay=False, path_type=Path)
OPTIONS = [
    click.option(
        "--agent",
        "kind",
        type=KINDS,
        default="text",
        show_default=True,
        help="The kind of agent.",
    ),
    click.option(
        "--model",
        metavar="SPEC",
        help="replay, local, you or PROVIDER:NAME. [default: COURSE_MODEL]",
    ),
    click.option(
        "--thinking", is_flag=True, help="Switch the model's own reasoning on."
    ),
    click.option(
        "--aids/--no-aids",
        default=None,
        help="Help a small model with worked examples, reminders and checks. "
        "[default: only for the reference model]",
    ),
    click.option(
        "--docs",
        metavar="DIR",
        help="Search your Office, PDF, HTML, CSV and text files.",
    ),
    click.option("--web", is_flag=True, help="Search the web. Needs TAVILY_API_KEY."),
    click.option(
        "--max-steps",
        type=COUNT,
        default=10,
        show_default=True,
        help="The limit for one question.",
    ),
    json_option,
]


def agent_options(command: Callable) -> Callable:
    for option in reversed(OPTIONS):
        command = option(command)
    return command
