"""`react-course local`."""

import click

from course_cli.common import json_option, say


@click.command()
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, dir_okay=False),
    help="Install from an exported file.",
)
@click.option(
    "--export",
    "target",
    type=click.Path(),
    help="Copy the installed model to this file or folder.",
)
@json_option
def local(source: str | None, target: str | None, as_json: bool) -> None:
    """Install the reference model, SmolLM3-3B, into Ollama.

    It downloads 6.2 GB and converts it. After an interruption, the same command carries on.
    """
    from course_lib.models.local import NAME, export, install

    if source or not target:
        install(source)
    written = export(target) if target else None
    done = (
        f"Wrote {written}."
        if written
        else "The model is installed. Put COURSE_MODEL=local in a file named .env."
    )
    say({"model": NAME, "exported": written} if as_json else done)
