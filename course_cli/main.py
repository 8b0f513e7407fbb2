"""The `react-course` command.

Each command imports what it needs as it runs, so that `--help` answers at once.
"""

import atexit
import gc
import os
import sys
from typing import Any

import click

from course_cli.ask import ask
from course_cli.common import say
from course_cli.doctor import doctor
from course_cli.evaluate import evaluate
from course_cli.lab import lab
from course_cli.local import local
from course_cli.progress import progress


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        from course_lib.settings import CourseError

        try:
            return super().invoke(context)
        except BrokenPipeError:  # click ends quietly on this
            raise
        except (CourseError, OSError) as error:
            if context.meta.get("json"):
                say({"error": str(error)})
            say(f"Error: {error}", err=True)
            context.exit(2)
        except KeyboardInterrupt:
            say("\nInterrupted.", err=True)
            if context.invoked_subcommand == "local":  # which may be in a kernel
                context.exit(130)
            # An ordinary exit would wait for the model calls that are under way.
            os._exit(130)


@click.group(
    cls=Commands,
    commands=[ask, evaluate, doctor, lab, progress, local],
    context_settings={"max_content_width": 100},
)
@click.version_option(package_name="react-course")
def main() -> None:
    """A course on ReAct agents, and its agents for your own work.

    Exit codes: 0 done; 1 no answer, a model error or a failed check; 2 could not run;
    130 interrupted.
    """
    # Or Python spends a quarter of a replayed `ask` taking its modules apart.
    atexit.register(gc.freeze)
    # A terminal that lacks a character must not end the run.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
