"""`react-course lab`."""

import os
import shutil
from pathlib import Path

import click

from course_cli.common import json_option, say
from course_cli.lab_arguments import lab_arguments

PACKAGE = Path(__file__).parents[1] / "course_lib"
LESSONS = (
    PACKAGE / "lessons"
    if (PACKAGE / "lessons").is_dir()
    else PACKAGE.parent / "notebooks"
)  # wheel, or checkout


def copy_lessons(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that were copied, and those left alone because they exist."""
    copied, kept = list[Path](), list[Path]()
    for source in sorted(LESSONS.rglob("*")):
        name = source.relative_to(LESSONS)
        if source.is_dir() or any(
            part.startswith((".", "__pycache__")) for part in name.parts
        ):
            continue
        if os.path.lexists(target := folder / name):
            kept.append(target)
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(
            f".{target.name}.part"
        )  # half a lesson would be kept for ever
        copied.append(Path(shutil.copyfile(source, draft)).rename(target))
    return copied, kept


@click.command(context_settings={"allow_extra_args": True})
@click.argument(
    "folder",
    metavar="[DIR]",
    default="react-lessons",
    type=click.Path(file_okay=False, path_type=Path),
)
@click.option(
    "--no-open", is_flag=True, help="Copy the lessons, and do not start JupyterLab."
)
@json_option
@click.pass_context
def lab(context: click.Context, folder: Path, no_open: bool, as_json: bool) -> None:
    """Copy the lessons to DIR, and open them in JupyterLab.

    DIR is react-lessons by default. No file is ever overwritten: delete a lesson to get it afresh. Arguments after
    `DIR --` go to JupyterLab.
    """
    import nbformat
    from nbformat.sign import NotebookNotary

    from course_lib.settings import CourseError

    if not (first := min(LESSONS.glob("*.ipynb"), default=None)):
        raise CourseError(f"{LESSONS} holds no lessons. Install the course again.")
    copied, kept = copy_lessons(folder := folder.expanduser().resolve())
    notary = NotebookNotary()
    for path in copied:
        if (
            path.suffix == ".ipynb"
        ):  # JupyterLab strips the styles from the outputs of a notebook it does not trust
            notary.sign(nbformat.read(path, nbformat.NO_CONVERT))
    notary.store.close()
    summary = (
        f"Copied {len(copied)} files to {folder}, and left {len(kept)} as they were."
    )
    say({"folder": folder, "copied": copied, "kept": kept} if as_json else summary)
    if not no_open:
        from jupyterlab.labapp import main

        os.chdir(folder)
        os.environ.setdefault(
            "JUPYTER_PREFER_ENV_PATH", "1"
        )  # the kernel that has the course installed
        main(argv=[*lab_arguments(first.name), *context.args])
