"""Run the tests, and every lesson under strict nbval. Arguments go to pytest."""

import subprocess
import sys
import tempfile
from pathlib import Path

from isolation import ROOT, build_sandbox, isolated

NBVAL = [
    "--nbval",
    "--nbval-current-env",
    "--nbval-cell-timeout=300",
    f"--nbval-sanitize-with={ROOT / 'tests/nbval.cfg'}",
]
IN_PARALLEL = ["-n", "2", "--dist", "loadscope"]
# Any other argument might leave lessons out, whose recordings would then look unused.
REPORTING = ("-q", "-v", "-x", "-r", "--durations", "--junitxml=", "--color=", "--tb=")


def main(arguments: list[str]) -> int:
    build_sandbox()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        used = Path(scratch, "used")
        used.mkdir()
        # An empty cache, so that no call of the user's stands in for a recording.
        env = isolated(
            COURSE_MODEL="replay",
            COURSE_USED=str(used),
            COURSE_CACHE=str(Path(scratch, "cache")),
        )
        command = [sys.executable, "-m", "pytest", *NBVAL, *IN_PARALLEL]
        command += ["-o", "testpaths=notebooks tests", *arguments]
        if code := subprocess.call(command, cwd=ROOT, env=env):
            return code
        ran_all = all(argument.startswith(REPORTING) for argument in arguments)
        return report_unused(used) if ran_all else 0


def report_unused(used: Path) -> int:
    from course_lib.models import recordings

    if unused := sorted(recordings.unused(used)):
        print(f"FAILED: {len(unused)} recordings are unused, such as {unused[0]}.")
        print("After editing a lesson, `python start.py record --replay` drops them.")
        return 1
    print("Every recording is used.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
