"""Conversations, long runs, `arun`, MCP and streaming, and what a server is sent."""

import asyncio
import json
import re
import sys
import threading
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import messages_from_dict, messages_to_dict
from model_server import FACT, KEY, KINDS, QUESTION, action, call, error, reply
from nbclient import NotebookClient
from toolbox import ACTING, calling, results, scripted

import course_lib
from course_lib import Atlas, Run, build_agent, get_model

pytest_plugins = ["model_server"]
every_kind = pytest.mark.parametrize("kind", KINDS)
acting = pytest.mark.parametrize("kind", KINDS[2:])


def hosted(api, **options):
    return get_model("openai-compatible:mock", base_url=api.url, **options)


@every_kind
def test_a_hosted_run_passes_through_at_most_eight_of_our_files(api, kind):
    agent, files = build_agent(kind, hosted(api), api.tools), set()
    api.replies = [reply(""), action(kind)][: 2 if agent.tools else 1]
    home = Path(course_lib.__file__).parents[1]

    def watch(frame, event, _):
        files.add(frame.f_code.co_filename)

    threading.setprofile(watch)
    sys.setprofile(watch)
    try:
        run = agent.run(QUESTION, on_event=lambda event: None)
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    ours = {name for name in files if name.startswith(str(home / "course_"))}
    assert run.answer == "Onhava" and 5 <= len(ours) <= 8, sorted(ours)


@every_kind
def test_a_hosted_model_is_sent_only_what_it_needs(api, kind):
    build_agent(kind, hosted(api), Atlas().tools).run(QUESTION)
    system, question = api.requests[0].body["messages"]
    assert len(system["content"]) < 800 and question["content"].startswith(QUESTION)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(ACTING),
    st.lists(
        st.sampled_from(["", "<tool_call>{", calling("look"), "Yes."]), max_size=5
    ),
)
def test_turns_alternate_and_ids_are_plain(kind, steps):
    def look() -> str:
        """Look."""
        return "Seen."

    agent = scripted(kind, [look], *steps, max_steps=3)
    agent.run("And then?", after=agent.run("Well?"))
    for request in agent.model.requests:
        pairs = {(first.type, second.type) for first, second in pairwise(request)}
        assert not pairs & {("human", "human"), ("tool", "human"), ("ai", "ai")}
        ids = [turn.tool_call_id for turn in request if turn.type == "tool"]
        assert all(re.fullmatch("[A-Za-z0-9]{9}", id) for id in ids)
        assert len(set(ids)) == len(ids) and request[-1].type != "ai"


@every_kind
def test_a_conversation_goes_on(api, kind):
    agent = build_agent(kind, hosted(api), api.tools, max_steps=2)
    run = None
    for question in [QUESTION, "And of Zanda?", "And of Zog?"]:
        api.replies = [action(kind)] * bool(agent.tools)
        run = agent.run(question, after=run)
    assert (run.question, run.answer) == ("And of Zog?", "Onhava")
    assert run.usage.model_calls * 3 == len(api.requests)
    sent = json.dumps(api.last)
    assert "Zanda" in sent and sent.count(FACT) == 3 * bool(agent.tools)


@acting
@pytest.mark.parametrize("known", [True, False])
def test_old_results_are_shortened_to_fit(api, kind, known):
    def search(query: str) -> str:
        """Find a page."""
        return f"{query} " * 1000

    def overflow(body):
        too_long = error(400, "This model's maximum context length is 4096 tokens")
        return len(json.dumps(body)) > 3 * 4096 and too_long

    api.rule = overflow
    api.replies = [action(kind, query=f"p{n}.") for n in range(6)]
    model = hosted(api, context_tokens=4096 if known else None)
    run = build_agent(kind, model, [search]).run(QUESTION)
    assert run.answer == "Onhava" and set(map(len, results(run))) == {4000}
    assert "p5. " * 999 in json.dumps(api.last) and "p0. " in json.dumps(api.last)
    refused = sum(bool(overflow(request.body)) for request in api.requests)
    assert refused == (0 if known else 1)


def test_old_questions_go_last_and_a_question_that_cannot_fit_is_an_error(api):
    agent, run = build_agent("native", hosted(api, context_tokens=1000)), None
    for number in range(5):
        run = agent.run(f"Question {number}. " * 80, after=run)
    assert run.answer and "Question 0" not in json.dumps(api.requests[-1].body)
    assert agent.run("Why? " * 1000, after=run).stop_reason == "model_error"


def test_the_list_of_tools_outlives_the_first_question(api):
    model = hosted(api, context_tokens=1000)
    agent, run = build_agent("text", model, api.tools, aids=True), None
    for number in range(5):
        run = agent.run(f"Question {number}. " * 60, after=run)
    request = json.dumps(api.requests[-1].body)
    assert run.answer and "Question 0" not in request and "find_pets" not in request
    assert request.count("Find a page.") == 1


def test_a_run_survives_json_and_the_notes_of_the_first_release():
    run = scripted("two-node", [], "", "Yes.").run("Well?")
    stored = json.loads(json.dumps(messages_to_dict(run.messages)))
    stored[-1]["data"]["response_metadata"]["notes"] |= {"doubted": False, "broken": []}
    assert Run(messages_from_dict(stored), run.answer).events == run.events


@acting
def test_arun_uses_the_callers_loop_and_leaves_it_free(api, kind):
    async def main():
        ready, loops = asyncio.Event(), []

        async def search(query: str) -> str:
            """Find a page."""
            await ready.wait()
            return FACT

        def hear(event):
            loops.append(asyncio.get_running_loop())
            if event.kind == "tool_call":
                loops[-1].call_later(0.01, ready.set)

        run = await build_agent(kind, hosted(api), [search]).arun(QUESTION, hear)
        assert results(run) == [FACT] and set(loops) == {asyncio.get_running_loop()}

    api.replies = [action(kind)]
    asyncio.run(main())


def test_cancelling_arun_cancels_its_tool_and_starts_nothing_more():
    async def main():
        started, ended = asyncio.Event(), asyncio.Event()

        async def wait(part: int) -> str:
            """Wait."""
            assert not started.is_set()
            started.set()
            try:
                await asyncio.sleep(60)
            finally:
                ended.set()

        agent = scripted("native", [wait], [calling("wait", part=n) for n in (1, 2)])
        task = asyncio.create_task(agent.arun("Well?"))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(ended.wait(), 5)
        await asyncio.sleep(0.1)
        assert len(agent.model.requests) == 1

    asyncio.run(main())


MCP_CELL = """
import sys
sys.path[:0] = [".", ".."]
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_mcp_adapters.tools import load_mcp_tools
from toolbox import calling, results, scripted
from course_lib import CourseError

shop = {"transport": "stdio", "command": sys.executable, "args": ["mcp_shop.py"]}
async with MultiServerMCPClient({"shop": shop}).session("shop") as session:
    tools = await load_mcp_tools(session)
    for kind, order in [("native", "B-2"), ("text", "B-3")]:
        calls = [calling("list_orders"), calling("cancel", order=order)]
        agent = scripted(kind, tools, *calls)
        run = await agent.arun("Cancel it.")
        print(run.stop_reason, results(await agent.aresume(run, approve=True)))
    try:
        agent.run("And now?")
    except CourseError as error:
        print("arun" in str(error))
tools = await MultiServerMCPClient({"shop": shop}).get_tools()
agent = scripted("native", tools, calling("list_orders"), tool_timeout=200)
print(results(agent.run("Which?")))
"""


def test_a_lasting_mcp_session_works_in_a_notebook(monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # or the kernel's stderr is no real file
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(MCP_CELL)])
    NotebookClient(notebook, timeout=300).execute(cwd=Path(__file__).parent)
    printed = "".join(output.text for output in notebook.cells[0].outputs)
    assert printed.splitlines() == [
        r"waiting ['B-2\nB-3', 'Cancelled.']",
        "waiting ['B-3', 'Cancelled.']",
        "True",
        r"['B-2\nB-3']",
    ]


@pytest.mark.parametrize("kind", KINDS[1:])
def test_the_answer_streams_while_it_is_written_and_no_thought_does(api, kind):
    answer = "It is **Onhava**, a city.\n\nObservation: it is cold there.\n- and far"
    acts = [reply("Let me look. SECRET", *calls_of(action(kind)))] * (kind in KINDS[3:])
    api.replies = [*acts, reply(f"Thought: A SECRET.\nFinal Answer: {answer}")]
    begun, pieces, heard = threading.Event(), [], []
    was_early = []
    api.before_chunk = lambda event: (
        "cold" in json.dumps(event) and was_early.append(begun.wait(20))
    )

    def on_token(piece):
        begun.set()
        pieces.append(piece)
        assert heard[-1].kind == "thought"

    agent = build_agent(kind, hosted(api), api.tools)
    run = agent.run(QUESTION, heard.append, on_token=on_token)
    assert "".join(pieces) == run.answer == answer and was_early == [True]
    assert heard == run.events and run.usage.output_tokens


def calls_of(answer):
    return answer[1]["choices"][0]["message"].get("tool_calls", [])


def test_an_answer_with_no_label_arrives_once_it_is_known_to_be_one(api):
    api.replies, pieces = [reply("It is Onhava.")], []
    build_agent("native", hosted(api), api.tools).run(QUESTION, on_token=pieces.append)
    assert "".join(pieces) == "It is Onhava."


@pytest.mark.parametrize("checks", [True, False])
@pytest.mark.parametrize("kind", ["text", "native", "two-node"])
def test_streaming_replays(kind, checks):
    atlas, pieces = Atlas(), []
    options = {"check_plan": checks, "check_support": checks}
    agent = build_agent(kind, get_model("replay"), atlas.tools, **options)
    run = agent.run(atlas.questions(30)[12].text, on_token=pieces.append)
    assert pieces == ["417", " km"] and run.source.endswith("replayed")


def test_a_stream_that_is_cut_off_starts_afresh_and_mends_no_call(api):
    half = call(arguments='{"query": "Zem')
    api.replies = [reply("", half), reply("Final Answer: It is On", finish="length")]
    agent, pieces = build_agent("native", hosted(api), api.tools), []
    run = agent.run(QUESTION, on_token=pieces.append)
    assert "".join(pieces) == "It is On\n\nOnhava" and run.answer == "Onhava"
    assert not api.searched


@pytest.mark.parametrize("kind", KINDS[3:])
def test_openais_own_api_streams_under_arun_and_keeps_its_reasoning(api, kind):
    api.replies, pieces = [action(kind), reply("Final Answer: It is Onhava.")], []
    model = get_model("openai:mock", base_url=api.url, api_key=KEY)
    agent = build_agent(kind, model, api.tools)
    run = asyncio.run(agent.arun(QUESTION, on_token=pieces.append))
    assert pieces == ["It", " is", " Onhava."] and results(run) == [FACT]
    assert "sealed" in json.dumps(api.last)


@pytest.mark.parametrize("kind", KINDS[2:])
def test_a_learner_can_type_the_replies(kind, monkeypatch):
    thought = ["Look.", ""] * (kind == "two-node")
    typed = iter([*thought, "Action: calculator[2 + 3]", *thought, "Final Answer: 5"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(typed))
    run = build_agent(kind, get_model("you"), Atlas().tools).run("What is 2 + 3?")
    assert (results(run), run.answer) == (["5"], "5")
