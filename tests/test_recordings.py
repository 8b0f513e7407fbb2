"""Record and replay, in stores that a mock server fills, and the model "you"."""

import asyncio
import io
import os
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import add
from pathlib import Path

import pytest
from model_server import KEY, KINDS, QUESTION, action, call, error, reply
from provider_mocks import MOCKS, Anthropic, OpenAI
from pydantic import BaseModel

from course_lib import CourseError, build_agent, get_model
from course_lib.models import recordings, transports
from course_lib.models.failures import MalformedCall, TooLong, before_paid_call
from course_lib.models.recordings import Store, digest, parts_of, prune, unused

pytest_plugins = ["model_server"]


@pytest.fixture
def shipped(api, tmp_path, monkeypatch):
    monkeypatch.setattr(transports, "SHIPPED", tmp_path / "shipped")
    return Store(tmp_path / "shipped")


def request(id="a", arguments='{"x": 1, "y": 2}', content=None, result="3", **settings):
    asked = {
        "role": "assistant",
        "content": content,
        "tool_calls": [call("add", arguments, id)],
    }
    messages = [
        {"role": "user", "content": "Add."},
        asked,
        {"role": "tool", "tool_call_id": id, "content": result},
    ]
    return parts_of({"model": "m", "temperature": 0, "messages": messages} | settings)


def test_the_key_ignores_what_the_model_cannot_see():
    same = [
        {"id": "b"},
        {"arguments": '{"y":2,"x":1}'},
        {"content": ""},
        {"temperature": 0.0},
        {"stop": None},
    ]
    assert {
        digest(request(**change))
        for change in [*same, {"model": "n"}, {"stream": False}]
    } == {digest(request())}


def test_the_key_holds_all_that_it_can():
    changes = [
        {},
        {"result": "3 "},
        {"arguments": '{"x": 2}'},
        {"seed": 0},
        {"seed": 1},
        {"temperature": 1},
    ]
    changes += [
        {"stop": ["\n"]},
        {"max_tokens": 9},
        {"reasoning_effort": "medium"},
        {"tools": [{"name": "add"}]},
    ]
    assert len({digest(request(**change)) for change in changes}) == len(changes)


def test_the_first_recording_wins_and_survives_crlf(shipped):
    assert (
        shipped.add(request(), {"n": 1}) == shipped.add(request(), {"n": 2}) == {"n": 1}
    )
    for path in shipped.folder.glob("*.jsonl"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert shipped.get(request()) == {"n": 1} and shipped.get(request(seed=1)) is None


def test_a_write_that_dies_leaves_the_store_as_it_was(shipped, monkeypatch):
    shipped.add(request(), {"n": 1})
    before = list(shipped)

    def die(path, text, *_, **__):
        path.write_bytes(text[:9].encode())
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_text", die)
    with pytest.raises(KeyboardInterrupt):
        shipped.write(before[0]["key"][:2], {"k": {"key": "k"}})
    assert list(shipped) == before


def test_a_damaged_file_is_named(shipped):
    shipped.add(request(), {"n": 1})
    (shipped.folder / f"{digest(request())[:2]}.jsonl").write_bytes(b"<<<<<<< HEAD\n")
    with pytest.raises(CourseError, match="jsonl is damaged"):
        shipped.get(request())


@pytest.mark.parametrize("kind", KINDS)
def test_a_recorded_run_replays_and_a_near_match_is_a_miss(
    api, shipped, monkeypatch, kind
):
    monkeypatch.setenv("COURSE_RECORD", "1")
    api.replies = [action(kind)]
    live = build_agent(kind, get_model("local"), api.tools).run(QUESTION)
    monkeypatch.delenv("COURSE_RECORD")
    api.requests, agent = [], build_agent(kind, get_model(), api.tools)
    again = agent.run(QUESTION)
    assert (again.events, again.usage) == (
        live.events,
        live.usage,
    ) and live.answer == "Onhava"
    assert (live.source, again.source) == ("SmolLM3-3B, live", "SmolLM3-3B, replayed")
    with pytest.raises(
        transports.ReplayMiss,
        match=r"(?s)you sent .*Zambla.* recording has .*Zembla.*local",
    ):
        agent.run(QUESTION.replace("Zembla", "Zambla"))
    assert not api.requests and "Bearer" not in str(list(shipped))


def test_a_learners_calls_go_to_their_cache_and_never_into_the_course(api, shipped):
    for _ in range(2):
        get_model("local").invoke("Something private")
    assert len(api.requests) == 1 and not shipped.folder.exists()
    with pytest.raises(transports.ReplayMiss):
        get_model("replay").invoke("Something private")


def test_a_failed_or_unfinished_reply_is_not_recorded(api, shipped):
    api.faults = [error(500, "Oops"), reply("Onh", finish=None)]
    assert get_model("local").invoke("Hello").text == "Final Answer: Onhava"
    assert (
        sum(
            "reply" in entry
            for entry in Store(Path(os.environ["COURSE_CACHE"], "recordings"))
        )
        == 1
    )


def test_prune_drops_what_nothing_replayed(api, shipped, monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_RECORD", "1")
    for text in ("Keep me", "Drop me"):
        get_model("local").invoke(text)
    monkeypatch.setenv("COURSE_USED", str(tmp_path))
    get_model().invoke("Keep me")
    assert len(unused(tmp_path, shipped.folder)) == 1
    prune(tmp_path, shipped.folder)
    assert not unused(tmp_path, shipped.folder) and "Drop me" not in str(list(shipped))
    assert get_model().invoke("Keep me").text


@pytest.mark.parametrize(
    ("kind", "typed"),
    [
        ("text", "Thought: Look.\nAction: search[Zembla]\nFinal Answer: Onhava\n"),
        ("text", "Action: search\nAction Input: Zembla\nFinal Answer: Onhava"),
        ("native", "Action: search[Zembla]\nOnhava\n\n"),
        (
            "two-node",
            "Look.\n\nAction: search[Zembla]\nFound it.\n\nFinal Answer: Onhava\n",
        ),
    ],
)
def test_you_play_the_model_and_the_tools_really_run(
    api, monkeypatch, capsys, kind, typed
):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    run = build_agent(kind, get_model("you"), api.tools).run(QUESTION)
    assert (run.answer, run.source, api.searched) == (
        "Onhava",
        "you, typed",
        ["Zembla"],
    )
    shown = capsys.readouterr().out
    assert (
        QUESTION in shown
        and shown.count("is Onhava") == shown.count("[system]") == 1
        and not Path("cache").exists()
    )


def test_you_need_a_keyboard(api, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    with pytest.raises(CourseError, match="keyboard"):
        build_agent("text", get_model("you"), api.tools).run(QUESTION)


def test_a_model_made_earlier_goes_live_once_the_local_one_is_installed(
    api, shipped, monkeypatch
):
    models = {spec: get_model(spec) for spec in (None, "reference", "replay")}
    for model in models.values():
        with pytest.raises(transports.ReplayMiss):
            model.invoke("Hello")
    monkeypatch.setattr(transports.local, "workers", lambda: 32)
    assert [model.workers for model in models.values()] == [1, 1, 1]
    monkeypatch.setattr(transports.local, "is_installed", lambda: True)
    assert [model.workers for model in models.values()] == [32, 32, 1]
    assert models[None].invoke("One").text and models["reference"].invoke("Two").text
    with pytest.raises(transports.ReplayMiss):
        models["replay"].invoke("Three")
    monkeypatch.setenv("COURSE_MODEL", "groq:name")
    assert models["reference"].invoke("Four").text
    monkeypatch.setenv("COURSE_MODEL", "replay")
    with pytest.raises(transports.ReplayMiss):
        models["reference"].invoke("Five")
    assert len(api.requests) == 3


def test_keys_are_those_that_the_first_release_wrote():
    assert digest(request(seed=0, max_tokens=512)) == "72dc792cbcea6023"


def test_many_threads_lose_nothing_and_parse_no_file_twice(shipped, monkeypatch):
    monkeypatch.setattr(recordings, "entries_in", None)
    requests = [request(result=str(number)) for number in range(300)]
    with ThreadPoolExecutor(32) as pool:
        kept = list(pool.map(lambda parts: shipped.add(parts, parts[-1]), requests))
    monkeypatch.undo()
    recordings._parsed.clear()
    assert kept == list(map(shipped.get, requests)) == [r[-1] for r in requests]


def recording(api, mock, **options):
    api.rule = mock
    return get_model(
        mock.spec, base_url=api.url, api_key=KEY, recordings="replies", **options
    )


@pytest.mark.parametrize("mock", MOCKS)
def test_any_provider_is_recorded_and_replayed_with_no_key_or_server(api, mock):
    live = recording(api, mock := mock())
    runs = [build_agent(kind, live, api.tools).run(QUESTION) for kind in KINDS]
    api.requests = []
    model = get_model(mock.spec, recordings="replies", strict=True)
    for kind, run in zip(KINDS, runs, strict=True):
        again = build_agent(kind, model, api.tools).run(QUESTION)
        assert (again.events, again.usage) == (run.events, run.usage)
        assert (run.source, again.source) == ("mock, live", "mock, replayed")
    with pytest.raises(transports.ReplayMiss, match=r"(?s)Zambla.*Zembla.*strict"):
        build_agent("native", model, api.tools).run(QUESTION.replace("Zem", "Zam"))
    assert not api.requests and not model.paid
    assert KEY not in str(list(Store(Path("replies"))))


@pytest.mark.parametrize("other", ["anthropic:another", "groq:mock"])
def test_a_recording_answers_for_its_own_model_alone(api, other):
    recording(api, Anthropic()).invoke("Hello")
    with pytest.raises(transports.ReplayMiss, match="anthropic:mock"):
        get_model(other, recordings="replies", strict=True).invoke("Hello")


def test_a_key_does_not_depend_on_what_the_server_refused(api):
    live = recording(api, Anthropic(), temperature=0)
    replies = [live.invoke(text).text for text in ("One", "Two")]
    model = get_model(
        "anthropic:mock", recordings="replies", strict=True, temperature=0
    )
    assert [model.invoke(text).text for text in ("Two", "One")] == replies
    assert len(api.requests) == 3


def test_only_a_call_that_is_not_replayed_is_paid_for(api):
    model, spent = recording(api, Anthropic(), paid=True), []
    token = before_paid_call.set(spent.append)
    for text in ("One", "One", "Two"):
        asyncio.run(model.ainvoke(text))
    before_paid_call.reset(token)
    assert spent == ["mock"] * 2


def test_a_reply_of_the_responses_api_is_replayed_in_chunks(api):
    model = recording(api, OpenAI()).bind_tools(api.tools)
    history = [("user", QUESTION)]
    for _ in range(2):
        whole = model.invoke(history)
        joined = reduce(add, model.stream(history))
        assert (joined.text, joined.tool_calls) == (whole.text, whole.tool_calls)
        assert joined.response_metadata["finish_reason"] == "stop"
        assert joined.response_metadata["system_fingerprint"] == "replayed"
        results = [api.tools[0].invoke(each) for each in whole.tool_calls]
        assert model.invoke([*history, whole, *results]).text == "Onhava"
        sent = len(api.requests)
        assert model.invoke([*history, joined, *results]).text == "Onhava"
        assert len(api.requests) == sent
        history += [joined, *results]


def test_the_reference_model_can_be_recorded_in_a_folder_too(api, shipped):
    get_model("local").invoke("In the cache")
    for text in ("In the cache", "New"):
        get_model("local", recordings="replies").invoke(text)
    model = get_model("local", recordings="replies", strict=True)
    assert model.invoke("In the cache").text and model.invoke("New").text
    with pytest.raises(transports.ReplayMiss, match="strict"):
        model.invoke("Newer")


@pytest.mark.parametrize(
    ("options", "words"),
    [({"strict": True}, "recordings="), ({"recordings": ".env"}, "is a file")],
)
def test_a_bad_folder_is_named(api, options, words):
    with pytest.raises(CourseError, match=words):
        get_model("groq:mock", api_key=KEY, **options)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (error(400, f"Failed for {KEY}", code="tool_use_failed"), MalformedCall),
        (error(400, "Too much", code="context_length_exceeded"), TooLong),
    ],
)
def test_an_error_that_an_agent_recovers_from_is_replayed(api, fault, kind):
    live = recording(api, Anthropic())
    api.rule = lambda body: fault
    for model in live, get_model("anthropic:mock", recordings="replies", strict=True):
        with pytest.raises(kind):
            model.invoke("Hello")
    assert KEY not in str(list(Store(Path("replies"))))


def test_structured_output_is_recorded(api):
    class Town(BaseModel):
        name: str

    api.replies = [reply('{"name": "Onhava"}')] * 3
    hosted = {"base_url": api.url, "api_key": KEY, "recordings": "replies"}
    for spec in ("groq:mock", "openai:mock", "local") * 2:
        model = get_model(spec, **hosted).with_structured_output(Town)
        assert model.invoke(QUESTION) == Town(name="Onhava")
    assert len(api.requests) == 3
