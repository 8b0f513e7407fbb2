"""The ReAct paper's methods on public data.

    python -m benchmarks.paper [gsm8k] [hotpotqa] [fever]

Replies go to the user's cache, so a second run resumes the first. Only outcomes go to
benchmarks/results.
"""

import sys

from benchmarks.contenders import Solver, prebuilt
from benchmarks.outcomes import row, save
from course_lib import build_agent, evaluate, get_model
from course_lib.agents.run import Run
from course_lib.evaluation.voting import majority, vote, voters
from course_lib.models.local import workers
from course_lib.tasks import public
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import f1, final_part, gives_up
from course_lib.tools.pages import Pages

# Asked for a short answer, the model otherwise skips its chain of thought.
REASON = (
    "Always write two or three sentences of reasoning first, "
    'and the "Final Answer:" line last.'
)


def measure(
    benchmark: str, method: str, solve: Solver, questions: list[Question]
) -> None:
    results = evaluate(solve, questions, method, workers(), progress=True)
    overlap = [
        {"f1": round(f1(final_part(o.run.answer or ""), o.question.answer or ""), 3)}
        for o in results
    ]
    save(
        benchmark,
        method,
        [
            row(o, **overlap[i] if benchmark == "hotpotqa" else {})
            for i, o in enumerate(results)
        ],
    )


def table(
    benchmark: str,
    questions: list[Question],
    pages: Pages,
    max_steps: int,
    instructions: str = "",
) -> None:
    model, tools = get_model("local"), [pages.search, pages.lookup]
    reasoned = f"{instructions} {REASON}".strip()
    agents: dict[str, Solver] = {
        "Standard": build_agent("direct", model, instructions=instructions),
        "CoT": build_agent("cot", model, instructions=reasoned),
        "Act": build_agent("act", model, tools, max_steps, instructions=instructions),
        "ReAct": build_agent(
            "text", model, tools, max_steps, instructions=instructions
        ),
    }
    react, panel = agents["ReAct"], voters(5, "local", instructions=reasoned)

    def votes_then_react(question: str) -> Run:
        runs = [voter(question) for voter in panel]
        if majority(run.answer for run in runs)[1] > len(runs) / 2:
            return vote(runs)
        return Run.combine([*runs, run := react(question)], run.answer)

    def react_then_votes(question: str) -> Run:
        if (run := react(question)).answer and not gives_up(run.answer):
            return run
        return Run.combine([run, voted := self_consistent(question)], voted.answer)

    def self_consistent(question: str) -> Run:
        run = vote([voter(question) for voter in panel])
        return Run(run.messages, run.answer or "unknown")

    methods = agents | {
        "CoT-SC": self_consistent,
        "CoT-SC → ReAct": votes_then_react,
        "ReAct → CoT-SC": react_then_votes,
    }
    if benchmark == "hotpotqa":
        methods["create_agent"] = prebuilt(
            model, tools, max_steps, instructions=instructions
        )
    for name, solve in methods.items():
        measure(benchmark, name, solve, questions)


def main(chosen: list[str]) -> None:
    if "hotpotqa" in chosen:
        table("hotpotqa", *public.hotpotqa(40), 7, public.SHORT)
    if "fever" in chosen:
        table("fever", *public.fever(30), 5)
    if "gsm8k" in chosen:
        measure(
            "gsm8k",
            "direct",
            build_agent("direct", get_model("local")),
            public.gsm8k(50),
        )
        measure(
            "gsm8k", "CoT", build_agent("cot", get_model("local")), public.gsm8k(50)
        )
        measure(
            "gsm8k",
            "thinking",
            build_agent("cot", get_model("local", thinking=True)),
            public.gsm8k(25),
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["hotpotqa", "fever", "gsm8k"])
