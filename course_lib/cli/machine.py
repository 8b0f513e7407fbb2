"""`lab`, `local` and `doctor`."""

import os
import shutil
import sys
from pathlib import Path

import click

from course_lib.cli.common import json_option, say
from course_lib.lab import lab_arguments

PACKAGE = Path(__file__).parents[1]
LESSONS = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent / "notebooks"  # wheel, or checkout


def copy_lessons(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that were copied, and those left alone because they exist."""
    copied, kept = list[Path](), list[Path]()
    for source in sorted(LESSONS.rglob("*")):
        name = source.relative_to(LESSONS)
        if source.is_dir() or any(part.startswith((".", "__pycache__")) for part in name.parts):
            continue
        if os.path.lexists(target := folder / name):
            kept.append(target)
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.part")  # half a lesson would be kept for ever
        copied.append(Path(shutil.copyfile(source, draft)).rename(target))
    return copied, kept


@click.command(context_settings={"allow_extra_args": True})
@click.argument("folder", metavar="[DIR]", default="react-lessons", type=click.Path(file_okay=False, path_type=Path))
@click.option("--no-open", is_flag=True, help="Copy the lessons, and do not start JupyterLab.")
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
        if path.suffix == ".ipynb":  # JupyterLab strips the styles from the outputs of a notebook it does not trust
            notary.sign(nbformat.read(path, nbformat.NO_CONVERT))
    notary.store.close()
    summary = f"Copied {len(copied)} files to {folder}, and left {len(kept)} as they were."
    say({"folder": folder, "copied": copied, "kept": kept} if as_json else summary)
    if not no_open:
        from jupyterlab.labapp import main

        os.chdir(folder)
        os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # the kernel that has the course installed
        main(argv=[*lab_arguments(first.name), *context.args])


@click.command()
@click.option("--from", "source", type=click.Path(exists=True, dir_okay=False), help="Install from an exported file.")
@click.option("--export", "target", type=click.Path(), help="Copy the installed model to this file or folder.")
@json_option
def local(source: str | None, target: str | None, as_json: bool) -> None:
    """Install the reference model, SmolLM3-3B, into Ollama.

    It downloads 6.2 GB and converts it. After an interruption, the same command carries on.
    """
    from course_lib.models.local import NAME, export, install

    if source or not target:
        install(source)
    written = export(target) if target else None
    done = f"Wrote {written}." if written else "The model is installed. Put COURSE_MODEL=local in a file named .env."
    say({"model": NAME, "exported": written} if as_json else done)


@click.command()
@click.option("--call", is_flag=True, help="Also send the chosen live model one short request, which may cost money.")
@json_option
def doctor(call: bool, as_json: bool) -> None:
    """Say what works, what does not, and the fix."""
    from course_lib.cli.checks import examine

    checks = list(examine(call))
    ok = all(check["status"] != "failed" for check in checks)
    lines = (f"{check['status']:8}{check['name']:12}{' '.join(check['detail'].split())}" for check in checks)
    say({"ok": ok, "checks": checks} if as_json else "\n".join(lines))
    sys.exit(not ok)
