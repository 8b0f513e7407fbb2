"""Any tool's result arrives intact, and ordinary tools work."""

import asyncio
import base64
import json
import random
import sqlite3
import threading
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.tools import StructuredTool, tool
from pydantic import BaseModel, Field
from toolbox import ACTING, calling, results, scripted

from course_lib import CourseError
from course_lib.agents import prompts
from course_lib.tools.session import stopping

seeded = settings(max_examples=100, deadline=None, derandomize=True, database=None)
acting = pytest.mark.parametrize("kind", ACTING)
NOISE = random.Random(0).randbytes(9000)
ENCODED = base64.b64encode(NOISE).decode()
words = st.text(max_size=6) | st.sampled_from(["text", "image", "file", "12"])
keys = st.sampled_from(["type", "name", "url", "size"])
data = st.recursive(
    words | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner),
    max_leaves=8,
)


def read_by_model(value, kind="native"):
    def fetch():
        """Fetch."""
        return value

    agent = scripted(kind, [fetch], calling("fetch"))
    agent.run("Well?")
    return agent.model.requests[-1][3].text


@seeded
@given(st.lists(data, max_size=3) | st.dictionaries(keys, data))
def test_data_arrives_as_json(value):
    assert json.loads(read_by_model(value)) == value


@seeded
@given(st.sampled_from(ACTING), st.text(max_size=30).filter(str.strip))
def test_text_arrives_as_it_is(kind, text):
    assert read_by_model(text, kind).removeprefix("Observation: ") == text


@pytest.mark.parametrize(
    "value",
    [
        NOISE,
        bytearray(NOISE[:50]),
        {"name": "a.png", "content": NOISE},
        ENCODED,
        base64.encodebytes(NOISE).decode(),
        {"image": f"data:image/png;base64,{ENCODED}"},
        [{"type": "image", "base64": ENCODED, "mime_type": "image/png"}],
        [{"type": "image_url", "image_url": {"url": f"data:;base64,{ENCODED}"}}],
    ],
    ids=range(8),
)
def test_binary_data_becomes_a_short_note(value):
    text = read_by_model(value)
    assert "left out" in text and len(text) < 150


class Filter(BaseModel):
    status: Literal["open", "shut"] = Field("open", description="Of the ticket.")


@acting
def test_an_unknown_argument_is_not_dropped(kind):
    def tickets(status: str = "", filters: list[Filter] | None = None) -> str:
        """List tickets."""
        return "all of them"

    wrong = [{"state": "open"}, {"filters": [{"state": "open"}]}]
    run = scripted(kind, [tickets], *(calling("tickets", **each) for each in wrong))
    told = results(run("Well?"))
    assert len(told) == 2 and all("no argument named state" in text for text in told)


def test_text_is_shown_all_that_is_known_of_an_argument():
    def tickets(where: Filter, limit: int = 17) -> str:
        """List tickets."""

    system = scripted("text", [tickets]).opening[0].text
    assert all(part in system for part in ["shut", "Of the ticket.", "17", "status"])


@pytest.mark.parametrize("is_async", [False, True])
def test_an_argument_may_be_named_config(is_async):
    def deploy(config: Filter) -> str:
        """Deploy."""
        return config.status

    async def deploy_later(config: Filter) -> str:
        """Deploy."""
        return config.status

    made = tool("deploy")(deploy_later if is_async else deploy)
    agent = scripted("native", [made], calling("deploy", config={"status": "shut"}))
    assert results(agent.run("Well?")) == ["shut"]


@acting
def test_a_tool_that_timed_out_is_not_called_again(kind):
    paid, release = [], threading.Event()

    def pay(amount: float, memo: str = "") -> str:
        """Pay."""
        paid.append(amount)
        release.wait()

    calls = [calling("pay", amount=5), calling("pay", amount=5.0, memo="again")]
    run = scripted(kind, [pay], *calls, tool_timeout=0.3).run("Well?")
    release.set()
    assert len(paid) == 1 and all(prompts.UNKNOWN in text for text in results(run))


def test_unless_it_only_reads():
    async def look(seconds: float) -> str:
        """Look."""
        return await asyncio.sleep(seconds, "seen")

    made = StructuredTool.from_function(coroutine=look, metadata={"read_only": True})
    calls = [calling("look", seconds=60), calling("look", seconds=0)]
    run = scripted("native", [made], *calls, tool_timeout=0.5).run("Well?")
    assert "timed out" in results(run)[0] and results(run)[1] == "seen"


@pytest.mark.parametrize(
    ("states", "metadata", "switched"),
    [
        ("on on on", None, "on"),
        ("on off on", None, "on off on"),
        ("on on", {"repeatable": True}, "on on"),
    ],
)
def test_with_aids_a_call_that_just_succeeded_is_not_run(states, metadata, switched):
    done = []

    def set_light(state: str) -> str:
        """Switch the light."""
        done.append(state)
        return f"It is {state}."

    made = StructuredTool.from_function(set_light, metadata=metadata)
    calls = [calling("set_light", state=state) for state in states.split()]
    scripted("text", [made], *calls, aids=True).run("Well?")
    assert done == switched.split()


@pytest.mark.parametrize(
    ("faces", "ending"), [("33533", "answered"), ("33333", "repeating")]
)
def test_with_no_aids_only_equal_results_in_a_row_are_repeats(faces, ending):
    rolls = iter(faces)

    def roll() -> str:
        """Roll a die."""
        return next(rolls)

    run = scripted("native", [roll], *[calling("roll")] * 5).run("Well?")
    assert run.stop_reason == ending and faces.startswith("".join(results(run)))


def test_async_tools_share_one_loop_even_when_run_from_another():
    loops = []

    async def fetch(page: int) -> str:
        """Fetch."""
        loops.append(asyncio.get_running_loop())

    def run():
        calls = [calling("fetch", page=page) for page in (1, 2)]
        scripted("native", [fetch], *calls).run("Well?")

    async def cell():
        run()

    run()
    asyncio.run(cell())
    assert len(loops) == 4 and len(set(loops)) == 1 and loops[0].is_running()


def test_a_tool_that_needs_the_callers_thread_can_have_it():
    database = sqlite3.connect(":memory:")

    def query() -> int:
        """Query."""
        return database.execute("select 7").fetchone()[0]

    def agent(**options):
        return scripted("native", [query], calling("query"), **options)

    with pytest.raises(CourseError, match="tool_timeout=None"):
        agent().run("Well?")
    assert results(agent(tool_timeout=None).run("Well?")) == ["7"]
    assert results(asyncio.run(agent(tool_timeout=None).arun("Well?"))) == ["7"]


def test_once_stopped_no_call_starts():
    stop, done = threading.Event(), []

    def work(part: int) -> str:
        """Work."""
        done.append(part)
        stop.set()

    agent = scripted("native", [work], [calling("work", part=n) for n in (1, 2)])
    token = stopping.set(stop)
    with pytest.raises(CourseError, match="stopped"):
        agent.run("Well?")
    stopping.reset(token)
    assert done == [1] and len(agent.model.requests) == 1


def test_an_agent_can_be_a_tool():
    def expert(question: str) -> str:
        """Ask an expert."""
        return scripted("native", [], f"Of {question}, much.").run(question).answer

    agent = scripted("two-node", [expert], calling("expert", question="bees"))
    assert results(agent.run("Well?")) == ["Of bees, much."]


def test_what_messagepack_cannot_hold_does_not_break_a_run():
    def double(number: int) -> int:
        """Double."""
        return 2 * number

    steps = [calling("double", number=10**30), "Half a character: \ud800"]
    agent = scripted("native", [double], *steps, confirm=["double"])
    run = agent.resume(agent.run("Well?"), approve=True)
    assert results(run) == [str(2 * 10**30)] and run.answer.startswith("Half")
