"""A log resumes the agent that made it, and lends its runs to no other."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from model_server import KEY

from course_lib import Atlas, Question, Run, build_agent, evaluate, get_model

pytest_plugins = ["model_server"]
QUESTIONS = [Question("1", "Which city?", "Onhava")]
FIRST_RELEASE = Path(__file__).with_name("first_release") / "library.jsonl"


def saying(answer, question):
    return Run([HumanMessage(question), AIMessage(answer)], answer)


def finder(page):
    def search(query: str) -> str:
        """Find a page."""
        return page

    return search


@pytest.mark.parametrize("form", ["agent", "method", "lambda", "create_agent"])
def test_another_prompt_model_or_tool_gets_no_old_run(api, tmp_path, form):
    def asks(name="mock", prompt="Be brief.", page="A", key=KEY, **options):
        spec = f"openai-compatible:{name}"
        model = get_model(spec, base_url=api.url, api_key=key, **options)
        agent = build_agent("native", model, [finder(page)], instructions=prompt)
        graph = create_agent(model, [finder(page)], system_prompt=prompt)
        solve = {
            "agent": agent,
            "method": agent.run,
            "lambda": lambda text: agent.run(text),
            "create_agent": lambda text: Run.from_messages(
                graph.invoke({"messages": [HumanMessage(text)]})["messages"]
            ),
        }[form]
        api.requests.clear()
        assert evaluate(solve, QUESTIONS, log=tmp_path / "log").accuracy.hits == 1
        return bool(api.requests)

    changes = [{"name": "b"}, {"prompt": "Be long."}, {"page": "B"}, {"top_p": 0.5}]
    assert asks() and all(asks(**change) for change in changes)
    assert not any(asks(**change) for change in [{}, *changes, {"key": "sk-another"}])
    assert KEY not in (tmp_path / "log").read_text(encoding="utf-8")


class Sayer:
    def __init__(self, answer):
        self.answer, self.calls = answer, 0

    def __call__(self, question):
        self.calls += 1
        return saying(self.answer, question)


class Slotted:
    __slots__ = ["answer"]

    def __init__(self, answer):
        self.answer = answer

    def __call__(self, question):
        return saying(self.answer, question)


@pytest.mark.parametrize(
    "make",
    [
        Sayer,
        Slotted,
        lambda answer: partial(lambda fill, text: saying(fill(), text), answer.format),
        lambda answer: partial(saying, answer),
        lambda answer: lambda text: saying(answer, text),
        lambda answer: lambda text, given=answer: saying(given, text),
        lambda answer: eval(f"lambda text: saying({answer!r}, text)"),
        lambda answer: eval("lambda t: say(A, t)", {"say": saying, "A": answer}),
    ],
)
def test_plain_callables_are_told_apart(tmp_path, capsys, make):
    log = tmp_path / "log"
    for answer in ["Onhava", "Kobaltana"] * 2:
        assert evaluate(make(answer), QUESTIONS, log=log)[0].run.answer == answer
    assert log.read_bytes().count(b'{"messages"') == 2
    assert capsys.readouterr().err.count("by another agent") == 1


def test_state_does_not_hide_a_changed_setting(tmp_path):
    settings = {"answer": "Onhava", "calls": 0}

    def solve(text):
        settings["calls"] += 1
        return saying(settings["answer"], text)

    for answer, calls in [("Onhava", 1), ("Onhava", 1), ("Kobaltana", 2)]:
        settings["answer"] = answer
        assert evaluate(solve, QUESTIONS, log=tmp_path / "log")[0].run.answer == answer
        assert settings["calls"] == calls


def test_a_mark_of_your_own_replaces_the_hash(tmp_path):
    def answer(given, **options):
        results = evaluate(Sayer(given), QUESTIONS, log=tmp_path / "log", **options)
        return results[0].run.answer

    assert answer("A", mark="v1") == answer("B", mark="v1") == "A"
    assert answer("C", mark="v2") == "C"
    assert answer("D", mark="v1", fresh=True) == answer("E", mark="v1") == "D"


def test_a_mark_is_the_same_in_another_process():
    program = """if True:
        from langchain.agents import create_agent
        from course_lib import Atlas, build_agent, get_model
        from course_lib.evaluation.marks import Mark
        model, tools = get_model(), Atlas().tools
        agent, graph = build_agent("two-node", model, tools), create_agent(model, tools)
        print(Mark(agent).id, Mark(lambda text: graph.invoke(text) in {"a", "b"}).id)
    """
    marks = {
        subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(marks) == 1


def test_a_log_of_the_first_release_resumes_whole_and_for_one_agent(tmp_path, capsys):
    log = Path(shutil.copy(FIRST_RELEASE, tmp_path))
    solve, questions = Sayer("harp"), Atlas().questions(3)
    for _ in range(2):
        results = evaluate(solve, questions, log=log)
        assert "2 runs with no mark" in capsys.readouterr().err and solve.calls == 1
    assert [outcome.correct for outcome in results] == [True, True, False]
    kinds = {event.kind for event in results[0].run.events}
    assert {"user", "tool_call", "tool_result", "answer"} <= kinds
    assert log.read_bytes().startswith(FIRST_RELEASE.read_bytes())
    assert evaluate(Sayer("flute"), questions, log=log).accuracy.hits == 0
