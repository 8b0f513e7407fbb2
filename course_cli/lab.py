"""`react-course lab`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from course_cli.common import json_option, say

if TYPE_CHECKING:
    from course_cli.desk.own_copy import Report

ROOT = Path(__file__).resolve().parents[1]
IN_WHEEL = ROOT / "course_lib/lessons"
LESSONS = IN_WHEEL if IN_WHEEL.is_dir() else ROOT / "notebooks"
COPY = "react-lessons"
SWITCHES = ("--no-browser", "--debug", "--expose-app-in-browser")


def default_folder() -> Path:
    """The copy that we are in or beside, or else the one that belongs to a checkout."""
    from course_cli.desk.own_copy import RECORD

    here = Path.cwd().resolve()
    for folder in (here, *here.parents):
        if (folder / RECORD).exists():
            return folder
    if (here / COPY).is_dir() or LESSONS == IN_WHEEL:
        return here / COPY
    return LESSONS.parent / COPY


def split(arguments: tuple[str, ...]) -> tuple[Path, list[str]]:
    """The folder, and JupyterLab's options with their values."""
    folders, options = [], []
    wants_value = False
    for argument in arguments:
        is_option = argument.startswith("-")
        if is_option or wants_value:
            options.append(argument)
        else:
            folders.append(Path(argument).expanduser().resolve())
        wants_value = is_option and "=" not in argument and argument not in SWITCHES
    if len(folders) > 1:
        raise click.UsageError("Give one folder. Put quotes round a name with spaces.")
    folder = folders[0] if folders else default_folder()
    if folder.is_file():
        raise click.UsageError(f"{folder} is a file. Give a folder for your copy.")
    if folder.is_relative_to(LESSONS) or folder == LESSONS.parent:
        raise click.UsageError(f"{folder} is the course itself. Give another folder.")
    return folder, options


def work_elsewhere(folder: Path, old: Path | None) -> list[tuple[str, bytes]]:
    from course_cli.desk.cells import lessons_in
    from course_cli.desk.checkout import work_in_place

    if old is None:
        # Only the checkout's own copy: on a hub, these are the instructor's answers.
        own = folder == LESSONS.parent / COPY
        return list(work_in_place(LESSONS)) if own else []
    for place in (old, old / COPY, old / "notebooks"):
        if found := lessons_in(place):
            return [(path.name, path.read_bytes()) for path in found]
    raise click.UsageError(f"{old} holds no lessons.")


def summary(report: "Report") -> str:
    lines = [f"Your copy of the lessons is in {report.folder}."]
    if report.updated:
        lines.append(f"Files brought up to date: {len(report.updated)}.")
    if report.answers:
        lines.append(f"Answers carried over: {', '.join(report.answers)}.")
    if report.earlier:
        lines.append(f"Your old files are in {report.earlier}, unchanged.")
    for path in report.unreadable:
        lines.append(f"No answers were taken from {path}: it is not a valid notebook.")
    for path in report.outdated:
        lines.append(f"Kept your {path}. For the course's newer one, rename yours.")
    return "\n".join(lines)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]", nargs=-1)
@click.option("--no-open", is_flag=True, help="Do not start JupyterLab.")
@click.option(
    "--from",
    "old",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Bring in your answers from another copy or download of the course.",
)
@click.option("--hub", is_flag=True, help="Start as a JupyterHub user's server.")
@json_option
def lab(
    arguments: tuple[str, ...],
    no_open: bool,
    old: Path | None,
    hub: bool,
    as_json: bool,
) -> None:
    """Open your own copy of the lessons in JupyterLab.

    The copy is made in DIR, which is react-lessons by default. When the course has
    changed, your answers move into the new lessons, and the old files are kept in
    DIR/earlier. Delete a lesson to get it afresh.
    """
    from course_cli.desk.edition import edition
    from course_cli.desk.own_copy import OwnCopy

    folder, options = split(arguments)
    if no_open and options:
        raise click.UsageError(f"{options[0]} is for JupyterLab, not for --no-open.")
    report = OwnCopy(folder, edition(LESSONS)).refresh(work_elsewhere(folder, old))
    say(asdict(report) if as_json else summary(report))
    if not no_open:
        serve(folder, options, hub)


def serve(folder: Path, options: list[str], hub: bool) -> None:
    from course_cli.desk.server import desk_arguments, laptop_arguments

    os.chdir(folder)
    # This finds the kernel that has the course installed.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    ours = desk_arguments(folder) + ([] if hub else laptop_arguments())
    if hub:
        os.execvp("jupyterhub-singleuser", ["jupyterhub-singleuser", *ours, *options])
    from jupyterlab.labapp import main

    say("Starting JupyterLab. If no browser opens, use the address below.", err=True)
    say("Your work is saved as you type. Ctrl-C stops JupyterLab.", err=True)
    main(argv=[*ours, *options])
