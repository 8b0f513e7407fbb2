"""A run waits for a person, and the call then runs at most once."""

import asyncio
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import interrupt
from toolbox import ACTING, calling, results, scripted

from course_lib import CourseError
from course_lib.agents import prompts
from course_lib.models.failures import ModelFailure

acting = pytest.mark.parametrize("kind", ACTING)
B2, B3 = (
    calling("refund", order="B-2", amount=9),
    calling("refund", order="B-3", amount=4),
)


@pytest.fixture(params=["named", "destructive", "interrupt"])
def shop(request):
    """Builds an agent whose refunds wait, in each of the three ways."""

    def refund(order: str, amount: int) -> str:
        """Refund an order."""
        if request.param == "interrupt":
            interrupt(f"Refund {order}?")  # and it ignores the reply
        build.paid.append((order, amount))
        return build.then() or "Refunded."

    def build(kind, *steps, **options):
        hints = {"destructiveHint": request.param == "destructive"}
        confirm = ["refund"] * (request.param == "named")
        made = StructuredTool.from_function(refund, metadata=hints)
        return scripted(kind, [made], *steps, confirm=confirm, **options)

    build.paid, build.then = [], lambda: None
    return build


@acting
def test_a_call_waits_and_runs_once_however_often_it_is_approved(shop, kind):
    agent, heard = shop(kind, B2), []
    run = agent.run("Refund B-2.", heard.append)
    assert (run.stop_reason, run.answer, shop.paid) == ("waiting", None, [])
    assert [(each.tool, each.args) for each in run.pending] == [("refund", B2["args"])]
    done = agent.resume(run, approve=True, on_event=heard.append)
    assert done.answer == "done" and done.question == "Refund B-2."
    assert [event for event in heard if event.kind != "stop"] == done.events
    assert agent.resume(run, approve=True) == agent.resume(done, approve=True) == done
    assert shop.paid == [("B-2", 9)]


@acting
def test_the_model_hears_why_a_call_was_declined(shop, kind):
    agent = shop(kind, B2)
    waiting = agent.run("Refund B-2.")
    agent.resume(waiting, approve=False, reason="It was never paid.")
    agent.resume(waiting, approve=True)
    assert not shop.paid and "never paid" in str(agent.model.requests[-1])


@acting
def test_edited_arguments_are_checked_run_and_reported(shop, kind):
    agent = shop(kind, B2)
    run = agent.run("Refund B-2.")
    for slip in [{"sum": 5}, {"amount": "five"}]:
        with pytest.raises(CourseError, match="edited arguments"):
            agent.resume(run, arguments=slip)
    run = agent.resume(run, arguments={"amount": 5})
    assert shop.paid == [("B-2", 5)] and '"amount": 5' in results(run)[0]


@pytest.mark.parametrize("word", [None, "no", 1, [True, True]])
def test_only_true_approves(shop, word):
    agent = shop("native", B2)
    with pytest.raises(CourseError, match="approve=True"):
        agent.resume(agent.run("Refund B-2."), word)
    assert not shop.paid


def test_an_old_approval_does_not_settle_a_later_call(shop):
    agent = shop("native", B2, B3)
    first = agent.run("Refund both.")
    second = agent.resume(first, approve=True)
    assert agent.resume(first, approve=True).pending == second.pending
    assert shop.paid == [("B-2", 9)] and second.pending[0].args == B3["args"]


def test_calls_made_together_are_judged_one_by_one(shop):
    agent = shop("native", [B2, B3])
    run = agent.run("Refund both.")
    while run.pending:
        run = agent.resume(run, [call.args == B3["args"] for call in run.pending])
    assert shop.paid == [("B-3", 4)] and run.answer == "done"


def test_resumes_that_race_pay_once(shop):
    saver = InMemorySaver()
    run = shop("native", B2, checkpointer=saver).run("Refund B-2.")
    agents = [shop("native", checkpointer=saver) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda agent: agent.resume(run, True).answer, agents))
    assert shop.paid == [("B-2", 9)] and answers == ["done"] * 4


def test_an_approved_call_that_times_out_is_not_offered_again(shop):
    release = threading.Event()
    shop.then = release.wait
    agent = shop("native", B2, B2, tool_timeout=0.5)
    run = agent.resume(agent.run("Refund B-2."), approve=True)
    release.set()
    assert run.answer == "done" and len(shop.paid) == 1


KILLED = """
import os, sys
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import interrupt
from toolbox import calling, scripted

def refund(order: str, amount: int) -> str:
    "Refund an order."
    if sys.argv[2] == "interrupt":
        interrupt("Sure?")
    os._exit(9)

with SqliteSaver.from_conn_string(sys.argv[1]) as saver:
    call = calling("refund", order="B-2", amount=9)
    confirm = ["refund"] * (sys.argv[2] != "interrupt")
    agent = scripted("native", [refund], call, confirm=confirm, checkpointer=saver)
    run = agent.run("Refund B-2.")
    print(run.id, flush=True)
    agent.resume(run, approve=True)
"""


@pytest.mark.parametrize("shop", ["named", "interrupt"], indirect=True)
def test_a_call_that_was_killed_is_not_run_after_a_restart(shop, tmp_path, request):
    path, way = str(tmp_path / "runs.db"), request.node.callspec.params["shop"]
    tests = Path(__file__).parent
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [tests, tests.parent]))}
    command = [sys.executable, "-c", KILLED, path, way]
    killed = subprocess.run(command, env=env, capture_output=True, text=True)
    assert killed.returncode == 9, killed.stderr
    with SqliteSaver.from_conn_string(path) as saver:
        agent = shop("native", checkpointer=saver)
        run = agent.resume(agent.load(killed.stdout.strip()), approve=True)
    assert not shop.paid and prompts.UNKNOWN in results(run)[0] and run.answer == "done"


def test_a_run_that_waits_outlives_its_process(shop, tmp_path):
    path = str(tmp_path / "runs.db")
    with SqliteSaver.from_conn_string(path) as saver:
        first = shop("two-node", B2, checkpointer=saver).run("Refund B-2.")

    async def next_day():
        async with AsyncSqliteSaver.from_conn_string(path) as saver:
            agent = shop("two-node", checkpointer=saver)
            run = await asyncio.to_thread(agent.load, first.id)
            assert run.pending == first.pending
            return await agent.aresume(run, approve=True)

    assert asyncio.run(next_day()).answer == "done" and shop.paid == [("B-2", 9)]


def test_a_tool_can_ask_its_own_questions():
    def book() -> str:
        """Book a room."""
        return f"{interrupt('Which day?')} at {interrupt('What time?')}"

    agent = scripted("text", [book], calling("book"))
    run = agent.resume(agent.run("Book."), value="Monday")
    assert run.error == "What time?"
    assert results(agent.resume(run, value="noon")) == ["Monday at noon"]


def test_mistakes_are_named(shop):
    with pytest.raises(CourseError, match="'refnd' is not one"):
        scripted("native", [], confirm=["refnd"])
    agent = shop("native", B2)
    run = agent.run("Refund B-2.")
    with pytest.raises(CourseError, match="still waiting"):
        agent.run("And B-3?", after=run)
    with pytest.raises(CourseError, match="checkpointer"):
        shop("native").resume(run, approve=True)


def test_a_model_that_fails_after_the_call_is_asked_again(shop, monkeypatch):
    def fail(*_, **__):
        raise ModelFailure("The server is down.")

    agent = shop("native", B2)
    run = agent.run("Refund B-2.")
    with monkeypatch.context() as patch:
        patch.setattr(type(agent.model), "_generate", fail)
        run = agent.resume(run, approve=True)
    assert run.stop_reason == "model_error" and results(run) == ["Refunded."]
    assert agent.resume(run).answer == "done" and len(shop.paid) == 1
