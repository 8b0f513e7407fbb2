"""Agents on the toolboxes: python -m benchmarks.any_tools tuning|sealed [METHOD ...]

Replies are kept in the user's cache, so a second run resumes the first.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks.outcomes import Row, row, save
from benchmarks.talkers import TALKERS, Talker
from benchmarks.toolboxes import SEALED, TUNING, Box, Task
from course_lib import Question, get_model
from course_lib.evaluation.results import Outcome
from course_lib.models import local

SETS = {"tuning": TUNING, "sealed": SEALED}


def attempt(talker: Talker, model: Any, make_box: type[Box], task: Task) -> Outcome:
    box = make_box()
    run = talker(model, box, task.turns)
    question = Question(task.id, task.turns[-1], None, len(task.calls), kind=task.kind)
    return Outcome(question, run, box.judge(task, run.answer), 0.0)


def attempts(talker: Talker, boxes: tuple[type[Box], ...]) -> list[Outcome]:
    model = get_model("local")
    with ThreadPoolExecutor(min(18, local.workers())) as pool:  # two boxes at a time
        jobs = [
            pool.submit(attempt, talker, model, make_box, task)
            for make_box in boxes
            for task in make_box.tasks
        ]
        return [job.result() for job in jobs]


def as_row(outcome: Outcome, **more: Any) -> Row:
    return row(outcome, kind=outcome.question.kind, answer=outcome.run.answer, **more)


def main(which: str, *methods: str) -> None:
    for method in methods or TALKERS:
        outcomes = attempts(TALKERS[method], SETS[which])
        save(which, method, [as_row(outcome) for outcome in outcomes])


if __name__ == "__main__":
    main(*sys.argv[1:])
