"""Our agents and their peers on the atlas and on other tools: python -m benchmarks.peers [METHOD ...]

Replies come from the recordings and the user's cache where they exist, so a second run resumes the first.
"""

import sys
from functools import partial

from benchmarks.contenders import contenders
from benchmarks.outcomes import row, save
from benchmarks.worlds.college import College
from benchmarks.worlds.helpdesk import Helpdesk
from benchmarks.worlds.shop import Shop
from course_lib import Atlas, build_agent, evaluate, get_model
from course_lib.agents.examples import EXAMPLES

MEANS: dict[str, dict] = {
    "no examples": {"examples": []},
    "no reminder": {"remind": False},
    "no support check": {"check_support": False},
    "no plan check": {"check_plan": False},
}


def main(chosen: list[str]) -> None:
    atlas, local = Atlas(), partial(get_model, "local")
    agents = contenders(atlas.tools, local)
    jobs = [
        ("atlas", name, build, atlas.questions(n))
        for name, (build, n) in agents.items()
    ]
    jobs += [
        ("unanswerable", name, agents[name][0], atlas.unanswerable(20))
        for name in list(agents)[:3]
    ]
    for name, options in MEANS.items():
        jobs.append(
            (
                "means",
                name,
                partial(build_agent, "text", local(), atlas.tools, **options),
                atlas.questions(30),
            )
        )
    desk = Helpdesk()
    visitors = contenders(desk.tools, local)
    for name in [
        "two-node",
        "create_agent, our examples",
        "create_agent, plain prompt",
    ]:
        jobs.append(("helpdesk", name, visitors[name][0], desk.questions()))
    worlds: dict[str, Helpdesk | Shop | College] = {
        "helpdesk": desk,
        "shop": Shop(),
        "college": College(),
    }
    for place, world in worlds.items():
        for name, examples in {
            "text": None,
            "text, the atlas's examples": EXAMPLES,
        }.items():
            agent = partial(
                build_agent, "text", local(), world.tools, examples=examples
            )
            jobs.append((place, name, agent, world.questions()))
    for benchmark, name, build, questions in jobs:
        if not chosen or {benchmark, f"{benchmark}:{name}"} & set(chosen):
            save(
                benchmark,
                name,
                [
                    row(outcome)
                    for outcome in evaluate(build(), questions, name, progress=True)
                ],
            )


if __name__ == "__main__":
    main(sys.argv[1:])
