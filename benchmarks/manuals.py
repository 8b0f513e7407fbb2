"""Score `react-course ask --docs` on three real manuals, with the reference model.

    apt-get download nano gnuplot-doc maint-guide
    for package in *.deb; do dpkg -x $package unpacked; done
    python -m benchmarks.manuals unpacked

The questions are in `manual_questions/`. After an interruption, run it again.
"""

import gzip
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.outcomes import row, save
from course_cli.ask import ask
from course_cli.jobs import Job
from course_lib.evaluation.citations import cite
from course_lib.evaluation.runner import Results, evaluate
from course_lib.settings import cache_dir
from course_lib.tasks.own import read_questions

QUESTIONS = Path(__file__).with_name("manual_questions")
MANUALS = {  # from Debian 12
    "nano": "nano.html",  # 7.2
    "gnuplot": "gnuplot.pdf",  # 5.4.4
    "maint-guide": "maint-guide.en.txt.gz",  # 1.2.53
}


def job_for(manual: Path) -> Job:
    """What `ask` builds by default, given a folder that holds this manual alone."""
    data = manual.read_bytes()
    if manual.suffix == ".gz":
        data = gzip.decompress(data)
    with TemporaryDirectory() as folder:
        Path(folder, manual.name.removesuffix(".gz")).write_bytes(data)
        arguments = ["QUESTION", "--docs", folder, "--model", "local"]
        options = ask.make_context("ask", arguments).params
        for name in ("question", "hide_thoughts", "as_json"):
            del options[name]
        return Job(**options)


def score(name: str, manual: Path) -> Results:
    questions = [
        replace(question, id=f"{name}-{question.id}")
        for question in read_questions(QUESTIONS / f"{name}.csv")
    ]
    log = cache_dir() / "evaluations" / f"manual-{name}.jsonl"
    agent = job_for(manual).agent
    return evaluate(agent, questions, name, workers=10, log=log, progress=True)


def main(unpacked: str) -> None:
    for name, file in MANUALS.items():
        results = score(name, Path(unpacked, "usr/share/doc", name, file))
        rows = [row(one, cited=int(bool(cite(one.run)))) for one in results]
        save("manuals", name, rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
