"""Our agents and their peers on the atlas: python -m benchmarks.peers [TABLE[:METHOD]]

Replies come from the recordings and the user's cache where they exist, so a second
run resumes the first.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.contenders import Solver, contenders
from benchmarks.outcomes import row, save
from course_lib import Atlas, Question, build_agent, evaluate, get_model
from course_lib.models.local import workers

MEANS: dict[str, dict] = {
    "no examples": {"examples": []},
    "no reminder": {"remind": False},
    "no support check": {"check_support": False},
    "no plan check": {"check_plan": False},
}


def jobs() -> Iterator[tuple[str, str, Callable[[], Solver], list[Question]]]:
    atlas, local = Atlas(), partial(get_model, "local")
    agents = contenders(atlas.tools, local)
    for name, (build, count) in agents.items():
        yield "atlas", name, build, atlas.questions(count)
    for name in list(agents)[:3]:
        yield "unanswerable", name, agents[name][0], atlas.unanswerable(20)
    for name, options in MEANS.items():
        build = partial(build_agent, "text", local(), atlas.tools, **options)
        yield "means", name, build, atlas.questions(30)


def main(chosen: list[str]) -> None:
    for table, name, build, questions in jobs():
        if not chosen or {table, f"{table}:{name}"} & set(chosen):
            results = evaluate(build(), questions, name, workers(), progress=True)
            save(table, name, [row(one, answer=one.run.answer) for one in results])


if __name__ == "__main__":
    main(sys.argv[1:])
