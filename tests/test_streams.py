"""Replies token by token, live and replayed, and calls that are cancelled."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import add
from threading import Barrier

import pytest
from langgraph.graph import START, MessagesState, StateGraph
from model_server import KEY, call, error, reply

from course_lib import CourseError, get_model
from course_lib.models.failures import ModelFailure, TooLong, before_paid_call

pytest_plugins = ["model_server"]
USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
SIGNATURE = {"google": {"thought_signature": "sealed"}}
DETAIL = {"type": "reasoning.text", "format": "f1", "index": 0}
DELTAS = [
    {"role": "assistant", "reasoning": "Let ", "content": None},
    {"reasoning": "me.", "reasoning_details": [DETAIL | {"text": "Let "}]},
    {"reasoning_details": [DETAIL | {"text": "me.", "signature": "s"}]},
    {"content": "I will "},
    {"content": "look."},
    {"tool_calls": [call(id="a", arguments='{"query"') | {"index": 0}]},
    {"tool_calls": [{"index": 0, "function": {"arguments": ': "Zembla"}'}}]},
    {"tool_calls": [call(id="b", extra_content=SIGNATURE) | {"index": 1}]},
]


def stream(deltas, finish="stop", *more):
    """Like Gemini, it repeats the usage in every chunk."""
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices += [{"index": 0, "delta": {}, "finish_reason": finish}] * bool(finish)
    events = [{"model": "mock", "choices": [c], "usage": USAGE} for c in choices]
    text = "".join(f"data: {json.dumps(event)}\n\n" for event in [*events, *more])
    return 200, f": ping\n\n{text}", {"Content-Type": "text/event-stream"}


def blocking(model, text, **options):
    return list(model.stream(text, **options))


def waiting(model, text, **options):
    async def collect():
        return [chunk async for chunk in model.astream(text, **options)]

    return asyncio.run(collect())


@pytest.fixture(params=[blocking, waiting])
def chunks_of(request):
    return request.param


@pytest.fixture(params=["hosted", "recorded", "local"])
def model(request, api):
    if request.param == "local":
        return get_model("local")
    folder = "replies" if request.param == "recorded" else None
    return get_model("groq:mock", base_url=api.url, api_key=KEY, recordings=folder)


def test_chunks_add_up_to_the_whole_reply(api, model, chunks_of):
    api.rule = lambda body: stream(DELTAS)
    rounds = [chunks_of(model, "Hello") for _ in range(2)]
    replies = [reduce(add, chunks) for chunks in rounds]
    assert all(sum(bool(chunk.text) for chunk in chunks) > 1 for chunks in rounds)
    if model.recorded:
        replies.append(model.invoke("Hello"))
        origins = [each.response_metadata["system_fingerprint"] for each in replies]
        assert origins == ["live", "replayed", "replayed"] and len(api.requests) == 1
    for each in replies:
        kept = each.additional_kwargs
        assert (each.text, kept["reasoning"]) == ("I will look.", "Let me.")
        assert kept["reasoning_details"] == [
            DETAIL | {"text": "Let me.", "signature": "s"}
        ]
        assert kept["call_signatures"] == [None, SIGNATURE]
        assert [c["args"] for c in each.tool_calls] == [{"query": "Zembla"}] * 2
        assert each.usage_metadata["total_tokens"] == 15
        assert each.response_metadata["finish_reason"] == "stop"


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        (stream(DELTAS, None), "ended before"),
        (stream(DELTAS, "insufficient_system_resource"), "insufficient_system"),
        (stream(DELTAS, None, {"error": {"message": "Overloaded"}}), "Overloaded"),
    ],
)
def test_a_broken_stream_fails_and_is_not_recorded(
    api, model, chunks_of, broken, words
):
    api.faults = [broken, stream([{"role": "assistant", "content": "Whole"}])]
    with pytest.raises(ModelFailure, match=words):
        chunks_of(model, "Hello")
    assert reduce(add, chunks_of(model, "Hello")).text == "Whole"


def test_a_stream_that_is_dropped_is_not_recorded(api):
    api.rule = lambda body: stream(DELTAS)
    chunks = get_model("local").stream("Hello")
    next(chunks)
    chunks.close()
    blocking(get_model("local"), "Hello")
    assert len(api.requests) == 2


def test_a_stream_is_retried_and_explained_as_a_whole_call_is(api, model, chunks_of):
    busy = error(503, "Busy", {"Retry-After": "0.001"})
    api.faults = [busy, error(400, "seed is unknown"), stream(DELTAS)]
    assert reduce(add, chunks_of(model, "Hello", seed=1)).text == "I will look."
    api.faults = [error(400, "Too much", code="context_length_exceeded")]
    with pytest.raises(TooLong, match="Too much"):
        chunks_of(model, "Again")


def test_a_stream_counts_against_the_cap(api, chunks_of):
    def spend(name):
        raise CourseError(f"No more of {name}")

    model = get_model("groq:mock", base_url=api.url, api_key=KEY, paid=True)
    token = before_paid_call.set(spend)
    with pytest.raises(CourseError, match="No more of mock"):
        chunks_of(model, "Hello")
    before_paid_call.reset(token)
    assert not api.requests


@pytest.mark.parametrize(
    ("pieces", "text"),
    [(["a\nOb", "servation: b", "c"], "a"), (["a\nOb", "long\n"], "a\nOblong\n")],
)
def test_stop_holds_where_the_server_ignores_it(api, model, chunks_of, pieces, text):
    api.faults = [stream([{"role": "assistant", "content": each} for each in pieces])]
    chunks = chunks_of(model, "Hello", stop=["\nObservation:"])
    assert reduce(add, chunks).text == text


def test_a_graph_streams_the_tokens_of_a_node_that_invokes(api):
    model = get_model("local")
    graph = StateGraph(MessagesState)
    graph.add_node("ask", lambda state: {"messages": model.invoke(state["messages"])})
    graph = graph.add_edge(START, "ask").compile()
    start = {"messages": ["Hello"]}
    assert graph.invoke(start)["messages"][-1].text == "Final Answer: Onhava"
    tokens = [chunk.text for chunk, _ in graph.stream(start, stream_mode="messages")]
    assert list(filter(None, tokens)) == ["Final", " Answer:", " Onhava"]
    assert len(api.requests) == 1


@pytest.mark.parametrize("spec", ["groq:mock", "groq:recorded", "local"])
def test_cancelling_a_call_hangs_up_on_the_server(api, monkeypatch, spec):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"

    def serve(line):
        """Write for ever, as a model may, and return when nobody is listening."""
        with line, pytest.raises(ConnectionError):
            line.sendall(head)
            for _ in range(10**6):
                line.sendall(stream(DELTAS[3:4], None)[1].encode())

    async def cancel(model, listener):
        task = asyncio.create_task(model.ainvoke("Hello"))
        line, _ = await asyncio.to_thread(listener.accept)
        line.settimeout(20)
        await asyncio.to_thread(line.recv, 9999)
        task.cancel()
        await asyncio.wait([task])
        await asyncio.to_thread(serve, line)
        assert task.cancelled()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setattr("course_lib.models.local.base_url", lambda: root)
        folder = "replies" if "recorded" in spec else None
        options = {"base_url": root, "api_key": KEY, "recordings": folder}
        asyncio.run(cancel(get_model(spec, **options), listener))


@pytest.mark.parametrize("in_threads", [True, False])
def test_the_local_model_takes_64_calls_at_once(api, in_threads):
    api.socket.listen(256)
    everyone = Barrier(64, timeout=60)
    api.rule = lambda body: reply(str(everyone.wait()))
    model = get_model("local", max_retries=0)
    texts = [f"Hello {number}" for number in range(64)]
    if in_threads:
        with ThreadPoolExecutor(64) as pool:
            replies = list(pool.map(model.invoke, texts))
    else:
        replies = asyncio.run(model.abatch(texts))
    assert len({each.text for each in replies}) == 64


@pytest.mark.parametrize("folder", [None, "replies"])
@pytest.mark.parametrize("status", ["completed", "incomplete"])
def test_the_responses_api_streams_too(api, chunks_of, folder, status):
    place = {"output_index": 0, "content_index": 0, "item_id": "msg_1"}
    part = {"type": "output_text", "text": "a\nObservation: b", "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    response = {"id": "resp_1", "model": "mock", "output": [item], "usage": usage}
    events = [
        {"type": "response.created", "response": response | {"output": []}},
        {"type": "response.output_item.added", "item": item | {"content": []}} | place,
        {"type": "response.output_text.delta", "delta": "a\nObs"} | place,
        {"type": "response.output_text.delta", "delta": "ervation: b"} | place,
        {"type": f"response.{status}", "response": response | {"status": status}},
    ]
    api.rule = lambda body: stream([], None, *events)
    model = get_model("openai:mock", base_url=api.url, api_key=KEY, recordings=folder)
    for stop, text in [("b!", part["text"]), ("\nObservation:", "a")]:
        joined = reduce(add, chunks_of(model, "Hello", stop=[stop]))
        is_cut_off = status == "incomplete" and text != "a"
        assert (joined.text, joined.usage_metadata["total_tokens"]) == (text, 15)
        finish = joined.response_metadata["finish_reason"]
        assert finish == ("length" if is_cut_off else "stop")
    assert len(api.requests) == (1 if folder else 2)
