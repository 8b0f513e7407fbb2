"""What every agent does by default, on our model class and on a plain ChatOpenAI."""

import json
import threading

import pytest
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from model_server import (
    ACTING,
    CALLING,
    DROP,
    FACT,
    KEY,
    KINDS,
    QUESTION,
    STALL,
    action,
    call,
    error,
    reply,
)

from course_lib import build_agent, get_model
from course_lib.agents.execution import MAX_RESULT

pytest_plugins = ["model_server"]
every_kind, acting, calling = (
    pytest.mark.parametrize("kind", kinds) for kinds in (KINDS, ACTING, CALLING)
)


@pytest.fixture(params=["ours", "plain"])
def solve(request, api):
    def solve(kind, tools=None, timeout=None, **options):
        settings = {
            "base_url": api.url,
            "api_key": KEY,
            "temperature": 0,
            **({"timeout": timeout} if timeout else {}),
        }
        ours = request.param == "ours"
        model = (
            get_model("openai-compatible:mock", **settings)
            if ours
            else ChatOpenAI(model="mock", **settings)
        )
        return build_agent(kind, model, tools or api.tools, **options).run(QUESTION)

    return solve


def results(run):
    return [event for event in run.events if event.kind == "tool_result"]


@every_kind
def test_passing_faults_are_retried(api, solve, kind):
    hollow = [
        (200, {"choices": []}),
        (200, {"choices": None}),
        (200, {}),
        (200, {"error": {"code": 502}}),
    ]
    for fault in [
        error(429, "Slow down"),
        error(500, "Oops"),
        error(503, "Busy"),
        DROP,
        *hollow,
    ]:
        api.faults, api.replies = [fault, fault], [action(kind)] * (kind in ACTING)
        assert solve(kind).answer == "Onhava", fault
        assert not api.faults


@every_kind
def test_a_timeout_is_retried_and_retry_after_is_honoured(api, solve, kind):
    api.faults = [error(429, "Slow down", {"Retry-After": "0.1"}), STALL]
    assert solve(kind, timeout=0.5, check_support=False).answer == "Onhava"
    waited = api.requests[1].time - api.requests[0].time
    assert max([waited, *api.waits[:1]]) >= 0.1  # the fixture skips our own waits


@every_kind
def test_what_lasts_ends_at_once_with_its_cause_and_the_events_so_far(api, solve, kind):
    lasting = {
        "refused the key": error(
            401, f"Incorrect API key provided: {KEY}, or sk-te****cdef"
        ),
        "web page": (
            200,
            "<!DOCTYPE html><html><body>Welcome to the hotel</body></html>",
        ),
        "too long": error(
            400,
            "This model's maximum context length is 8192 tokens",
            code="context_length_exceeded",
        ),
        "credit": error(402, "Insufficient Balance"),
        "no model named 'mock'": error(404, "The model does not exist"),
    }
    for cause, fault in lasting.items():
        failed = []
        api.searched, api.replies = [], [action(kind)]
        api.rule = lambda body, failed=failed, fault=fault: (
            (api.searched or kind not in ACTING) and (failed.append(body) or fault)
        )
        run = solve(kind)
        assert (run.stop_reason, run.answer, len(failed)) == ("model_error", None, 1)
        assert (
            cause in run.error
            and len(run.error.splitlines()) <= 2
            and "cdef" not in run.error
        )
        assert run.events[0].text == QUESTION and [e.text for e in results(run)] == [
            FACT
        ] * (kind in ACTING)


@every_kind
def test_a_fault_that_never_passes_ends_the_run(api, solve, kind):
    for fault in [error(500, "Oops"), (200, {"choices": []}), DROP]:
        api.rule, api.requests = lambda body: fault, []  # noqa: B023
        assert solve(kind).stop_reason == "model_error"
        assert 3 <= len(api.requests) <= 4


@every_kind
def test_refused_parameters_are_dropped_and_stay_dropped(api, solve, kind):
    def rule(body):
        return next(
            (
                error(400, f"Unsupported: '{name}'")
                for name in ("stop", "temperature")
                if name in body
            ),
            None,
        )

    api.rule, api.replies = (
        rule,
        [action(kind), action(kind, query="Onhava")] * (kind in ACTING),
    )
    assert solve(kind).answer == "Onhava"
    assert (
        1
        <= sum(bool(rule(request.body)) for request in api.requests)
        <= {"text": 2, "two-node": 3}.get(kind, 1)
    )


@every_kind
def test_nothing_comes_of_a_reply_that_was_cut_off(api, solve, kind):
    api.replies = [
        action(kind, finish="length"),
        reply("Final Answer: Onh", finish="length"),
    ]
    assert solve(kind, check_support=False).answer == "Onhava"
    api.replies = [
        action(kind, finish="error"),
        reply("Final Answer: Onh", finish="content_filter"),
    ]
    assert solve(kind, check_support=False).answer == "Onhava"
    assert not api.searched


@every_kind
@pytest.mark.parametrize(
    "text",
    [
        "",
        None,
        "<think>Perhaps it is Kobaltana",
        "<think>Final Answer: Kobaltana</think>",
        '<tool_call>{"name": "search", "arguments": {"query": ',
        '{"name": "search", "arguments": {"query": "Zembla"}}',
        "Thought: I must look.\nAction: search[Zembla]\n"
        "Observation: It is Kobaltana.\nFinal Answer: Kobaltana",
        "Observation: It is Kobaltana.\nFinal Answer: Kobaltana",
        "Let me look.\nAction: search[Zembla]",
    ],
)
def test_what_is_no_answer_is_never_presented_as_one(api, solve, kind, text):
    api.replies = [reply(text)]
    assert solve(kind, check_support=False).answer == "Onhava"
    assert "Kobaltana" not in json.dumps(api.last)


@calling
def test_a_call_written_as_text_is_recovered(api, solve, kind):
    api.replies = [
        reply(
            '<tool_call>{"name": "search", "arguments": {"query": "Zembla"}}'
            "</tool_call>"
        )
    ]
    assert solve(kind).answer == "Onhava" and api.searched == ["Zembla"]


@calling
def test_the_model_hears_of_bad_arguments_and_never_sees_them_again(api, solve, kind):
    for arguments, told in [
        ('{"query": "Zem', "JSON"),
        ('{"query": NaN}', "JSON"),
        ("[1]", "malformed"),
        ('{"town": "Zembla"}', "query"),
    ]:
        api.replies = [reply("", call(arguments=arguments))]
        assert solve(kind, check_support=False).answer == "Onhava" and not api.searched
        assert any(
            told in turn["content"] for turn in api.last if turn["role"] != "assistant"
        )
        calls = [each for turn in api.last for each in turn.get("tool_calls", [])]
        sent = [
            json.loads(each["function"]["arguments"], parse_constant=pytest.fail)
            for each in calls
        ]
        assert all(isinstance(each, dict) for each in sent)


def test_the_text_agent_hears_of_bad_arguments(api, solve):
    @tool
    def add(a: int, b: int) -> int:
        """Add two numbers."""
        return a + b

    api.replies = [
        reply(f"Action: add[{given}]")
        for given in ("1, 2", '{"a": 1, "b": "x"}', '{"a": 1, "b": 2}')
    ]
    run = solve("text", [add], check_support=False)
    assert (
        "JSON" in json.dumps(api.last) and "invalid argument: b" in results(run)[0].text
    )
    assert results(run)[1].text == "3"


@acting
def test_the_model_hears_of_unknown_tools_and_exceptions(api, solve, kind):
    @tool
    def search(query: str) -> str:
        """Find a page."""
        raise OSError("the disk is on fire")

    api.replies = [action(kind, "teleport"), action(kind)]
    assert solve(kind, [search], check_support=False).answer == "Onhava"
    assert "The tools are: search" in json.dumps(api.last) and "on fire" in json.dumps(
        api.last
    )


@calling
def test_each_call_has_one_result_whatever_its_id(api, solve, kind):
    ids = ["same", "same", "", None]
    calls = [
        call(arguments=json.dumps({"query": str(n)}), id=id) for n, id in enumerate(ids)
    ]
    api.replies = [
        reply("", *calls),
        reply("", calls[1]),
        reply("", calls[2]),
        reply("", calls[3]),
    ]
    assert solve(kind).answer == "Onhava"
    asked = [each["id"] for turn in api.last for each in turn.get("tool_calls", [])]
    assert asked == [
        turn["tool_call_id"] for turn in api.last if turn["role"] == "tool"
    ]
    assert all(asked) and len(set(asked)) == len(asked) == (
        7 if kind == "native" else 4
    )


@acting
@pytest.mark.parametrize(
    "field", ["reasoning", "reasoning_content", "reasoning_details"]
)
def test_reasoning_goes_back_in_its_own_field(api, kind, field):
    value = (
        [{"type": "reasoning.encrypted", "data": "sealed"}]
        if field == "reasoning_details"
        else "Let me see."
    )
    api.replies = [action(kind, **{field: value})]
    build_agent(
        kind, get_model("openai-compatible:mock", base_url=api.url), api.tools
    ).run(QUESTION)
    assert {
        name: sent for name, sent in api.last[1].items() if "reasoning" in name
    } == {field: value}


@acting
def test_tool_output_is_clipped_and_a_stuck_tool_timed_out(api, solve, kind):
    release = threading.Event()

    @tool
    def search(query: str) -> str:
        """Find a page."""
        return str(release.wait()) if query == "stuck" else "\ud800" + "x" * 10**6

    api.replies = [action(kind), action(kind, query="stuck")]
    long, stuck = results(solve(kind, [search], tool_timeout=0.5, check_support=False))
    release.set()
    assert len(long.text) < MAX_RESULT + 100 and "were cut" in long.text
    assert stuck.error and "timed out" in json.dumps(api.last)
    assert build_agent(kind, get_model(), [search]).tool_timeout <= 60


def test_a_tool_that_is_only_async_works(api, solve):
    @tool
    async def search(query: str) -> str:
        """Find a page."""
        return FACT

    api.replies = [action("native")]
    assert results(solve("native", [search]))[0].text == FACT


@acting
def test_a_run_stops_by_name_at_the_limit_and_on_repeats(api, solve, kind):
    api.replies = [action(kind, query=f"page {n}") for n in range(9)]
    run = solve(kind, max_steps=3)
    assert (run.stop_reason, run.answer, len(api.searched)) == ("max_steps", None, 3)
    api.replies = [action(kind)] * 9
    run = solve(kind)
    assert (run.stop_reason, run.answer, run.events[-1].kind) == (
        "repeating",
        None,
        "stop",
    )


def test_two_node_works_with_a_model_that_calls_whenever_it_has_tools(api, solve):
    refusal = error(
        400, "Tool choice is none, but model called a tool", code="tool_use_failed"
    )
    for eager in (action("two-node"), refusal):
        api.rule = lambda body: body.get("tool_choice") == "none" and eager  # noqa: B023
        api.searched, api.replies = [], [action("two-node")]
        assert solve("two-node").answer == "Onhava" and api.searched == ["Zembla"]


@every_kind
def test_a_run_of_unusable_replies_stops_by_name(api, solve, kind):
    api.rule = lambda body: reply("")
    run = solve(kind)
    assert (run.stop_reason, run.answer) == ("bad_output", None)


def test_two_node_takes_its_thought_from_the_reasoning_when_there_is_no_other():
    from course_lib.models.scripted import ScriptedModel

    model = ScriptedModel(
        ["<think>Let me see.\n\nIt is plain.</think>", "Final Answer: yes"]
    )
    run = build_agent("two-node", model).run("Is it?")
    assert [
        event.text for event in run.events if event.kind in ("thought", "answer")
    ] == ["It is plain.", "yes"]
