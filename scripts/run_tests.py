"""Run the tests, and every lesson under strict nbval, in replay. Arguments go to pytest."""

import subprocess
import sys
import tempfile
from pathlib import Path

from isolation import ROOT, isolated

NBVAL = [
    "--nbval",
    "--nbval-current-env",
    "--nbval-cell-timeout=300",
    f"--nbval-sanitize-with={ROOT / 'tests/nbval.cfg'}",
]
# Any other argument might leave lessons out, and their recordings would then look unused.
REPORTING = ("-q", "-v", "-x", "-r", "--durations", "--junitxml=", "--color=", "--tb=")


def main(arguments: list[str]) -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        used = Path(scratch, "used")
        used.mkdir()
        # An empty cache, so that the user's own calls cannot stand in for a missing recording.
        env = isolated(
            COURSE_MODEL="replay",
            COURSE_USED=str(used),
            COURSE_CACHE=str(Path(scratch, "cache")),
        )
        pytest = [
            sys.executable,
            "-m",
            "pytest",
            *NBVAL,
            "-n",
            "2",
            "--dist",
            "loadscope",
        ]
        if code := subprocess.call(
            [*pytest, "-o", "testpaths=notebooks tests", *arguments], cwd=ROOT, env=env
        ):
            return code
        return (
            report_unused(used)
            if all(argument.startswith(REPORTING) for argument in arguments)
            else 0
        )


def report_unused(used: Path) -> int:
    from course_lib.models import recordings

    if unused := sorted(recordings.unused(used)):
        print(f"FAILED: {len(unused)} recordings are unused, such as {unused[0]}.")
        print(
            "If you edited a lesson, that is expected. `python start.py record --replay` drops them."
        )
        return 1
    print("Every recording is used.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
