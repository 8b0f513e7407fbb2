"""Our agents and their peers on the atlas: python -m benchmarks.peers [METHOD ...]

Replies come from the recordings and the user's cache where they exist, so a second run resumes the first.
"""

import sys
from functools import partial

from benchmarks.contenders import contenders
from benchmarks.outcomes import row, save
from course_lib import Atlas, build_agent, evaluate, get_model

MEANS: dict[str, dict] = {
    "no examples": {"examples": []},
    "no reminder": {"remind": False},
    "no support check": {"check_support": False},
    "no plan check": {"check_plan": False},
}


def main(chosen: list[str]) -> None:
    atlas, local = Atlas(), partial(get_model, "local")
    agents = contenders(atlas.tools, local)
    jobs = [("atlas", name, build, atlas.questions(n)) for name, (build, n) in agents.items()]
    jobs += [("unanswerable", name, agents[name][0], atlas.unanswerable(20)) for name in list(agents)[:3]]
    for name, options in MEANS.items():
        jobs.append(("means", name, partial(build_agent, "text", local(), atlas.tools, **options), atlas.questions(30)))
    for benchmark, name, build, questions in jobs:
        if not chosen or {benchmark, f"{benchmark}:{name}"} & set(chosen):
            save(benchmark, name, [row(outcome) for outcome in evaluate(build(), questions, name, progress=True)])


if __name__ == "__main__":
    main(sys.argv[1:])
