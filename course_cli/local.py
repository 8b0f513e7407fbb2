"""`react-course local`."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import click

from course_cli.common import json_option, say

SHARED_PORT = 11435


@click.command()
@click.option(
    "--engine",
    "server",
    flag_value="engine",
    help="Use the course's own engine. [default on Linux and Windows]",
)
@click.option(
    "--ollama",
    "server",
    flag_value="ollama",
    help="Use Ollama, for a GPU. [default on macOS]",
)
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="Install from an exported file, or the folder that holds one.",
)
@click.option(
    "--export",
    "target",
    type=click.Path(path_type=Path),
    help="Copy the installed model to this file or folder.",
)
@click.option(
    "--serve",
    is_flag=True,
    help="Share the installed model with this computer's users, until Ctrl-C.",
)
@click.option("--stop", is_flag=True, help="Stop the engine, to free its memory.")
@json_option
def local(
    server: str | None,
    source: Path | None,
    target: Path | None,
    serve: bool,
    stop: bool,
    as_json: bool,
) -> None:
    """Install the reference model, SmolLM3-3B, and use it for new questions.

    It downloads 6.2 GB and converts it. After an interruption, the same command
    carries on.
    """
    from course_engine import set_up
    from course_lib.models import engine, ollama

    if serve:
        sys.exit(share())
    written, done = None, []
    if stop:
        engine.stop()
        done.append("The engine is stopped. The next live call starts it again.")
    if server or source or not (target or stop):
        server = set_up.install(source, server, partial(say, err=True))
        if not engine.shared_port():  # which would be someone else's model
            set_up.try_model()
        done.append(f"The model is installed, and it answers. {what_next()}")
    if target:
        written = set_up.export(target)
        done.append(f"Wrote {written}.")
    facts = {"model": ollama.NAME, "server": server, "exported": written}
    say(facts if as_json else "\n".join(done))


def what_next() -> str:
    from course_lib.models.local import is_chosen

    if is_chosen():
        return "Whatever was not recorded now goes to it."
    return "COURSE_MODEL names another model, so unset that to use this one."


def share() -> int:
    from course_lib.models import engine
    from course_lib.settings import CourseError

    if not engine.model_folder().is_dir():
        raise CourseError(
            "--serve needs the course's engine: run `react-course local --engine`. "
            "Ollama serves its own copy, at http://127.0.0.1:11434/v1."
        )
    port = engine.shared_port() or SHARED_PORT
    engine.stop()
    say(f"Serving. Learners need COURSE_ENGINE_PORT={port}. Ctrl-C stops it.", err=True)
    command = [*engine.python_module("course_engine"), str(engine.home()), str(port)]
    try:
        return subprocess.call(command)
    finally:
        engine.stop()
