"""`react-course ask`."""

from __future__ import annotations

import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import click

from course_cli.common import say
from course_cli.options import agent_options

if TYPE_CHECKING:  # the library loads only once the command runs, so --help is quick
    from course_lib.agents.run import Event, Run


@click.command()
@click.argument("question")
@agent_options
@click.option(
    "--hide-thoughts",
    is_flag=True,
    help="Leave Thoughts and reasoning out of the trace.",
)
def ask(question: str, hide_thoughts: bool, as_json: bool, **choices: Any) -> None:
    """Answer one question, showing each step as it happens.

    The agent searches the course's atlas, unless you give --docs or --web. With both,
    it asks you before each web search, since a query could quote one of your files.
    """
    from course_cli.jobs import Job
    from course_lib.evaluation.citations import cite

    screen = Screen(hide_thoughts)
    hear: Any = {} if as_json else {"on_event": screen.show, "on_token": screen.write}
    with redirect_stdout(sys.stderr) if as_json else nullcontext():  # "you" prints
        agent = Job(**choices, attended=True).agent
        run = agent.run(question, **hear)
        while run.pending:
            run = agent.resume(run, list(map(is_approved, run.pending)), **hear)
    citation = cite(run) if choices["docs"] else None
    if as_json:
        say(facts(run, hide_thoughts) | {"citation": citation and citation._asdict()})
    else:
        if choices["docs"] and run.answer:
            nothing = "no passage that was read holds this answer."
            say(f"\nSource: {citation or nothing}")
        usage = run.usage
        tokens = f"{usage.input_tokens} tokens in, {usage.output_tokens} out"
        say(f"\n{run.source} · {usage.model_calls} calls · {tokens}")
    sys.exit(run.answer is None)


def facts(run: Run, hide_thoughts: bool) -> dict[str, Any]:
    names = ("question", "answer", "stop_reason", "error", "source")
    events = run.without_thoughts() if hide_thoughts else run.events
    return {name: getattr(run, name) for name in names} | {
        "usage": asdict(run.usage),
        "events": [asdict(event) for event in events],
    }


def is_approved(call: Event) -> bool:
    """Only a typed yes approves. With nobody at the keyboard, the call is declined."""
    from course_lib.display.terminal import printable

    on_one_line = printable(call.text).replace("\n", "\\n")
    click.echo(f"Allow {on_one_line}? [y/N] ", nl=False, err=True)
    typed = sys.stdin.readline() if sys.stdin else ""
    if not (typed and sys.stdin.isatty()):
        click.echo(err=True)
    return typed.strip().lower() in ("y", "yes")


@dataclass
class Screen:
    """Prints the trace, and the answer piece by piece."""

    hide_thoughts: bool
    in_answer: bool = False

    def write(self, piece: str) -> None:
        from course_lib.display.terminal import printable

        label = f"{'Answer:':<13}"
        text = printable(piece).replace("\n", "\n" + " " * len(label))
        click.echo(text if self.in_answer else label + text.lstrip(), nl=False)
        self.in_answer = True

    def show(self, event: Event) -> None:
        from course_lib.agents.run import HIDDEN
        from course_lib.display.terminal import format_event

        if self.in_answer:
            click.echo()
            self.in_answer = False
        is_hidden = self.hide_thoughts and event.kind in (*HIDDEN, "rejected")
        is_pause = event.kind == "stop" and not event.error
        if not (is_hidden or is_pause or event.kind == "answer"):
            say(format_event(event))
