"""Record and replay, in temporary stores that a mock server fills, and the model "you"."""

import io
import os
from pathlib import Path

import pytest
from model_server import KINDS, QUESTION, action, call, error, reply

from course_lib import CourseError, build_agent, get_model
from course_lib.models import transports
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
