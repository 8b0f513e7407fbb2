"""What a failed model call says, how often it is sent, and that it shows no key."""

import asyncio
import logging
import traceback
from types import SimpleNamespace

import pytest
from langchain_core.load import dumps
from langchain_openai import ChatOpenAI
from model_server import KEY, call, error, reply

from course_lib import CourseError, get_model
from course_lib.models import failures
from course_lib.models.failures import MalformedCall, ModelFailure, TooLong, persist

pytest_plugins = ["model_server"]
OTHER = "hidden-9876543210"


def connect(api, **options):
    return get_model("groq:mock", **{"base_url": api.url, "api_key": KEY} | options)


def gemini(status, message, *details):
    fault = {"code": status, "message": message, "details": list(details)}
    return status, [{"error": fault}]


def wait_for(delay):
    detail = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
    return gemini(429, "You exceeded your current quota", detail)


@pytest.fixture
def waits(api, monkeypatch):
    waits = []
    monkeypatch.setattr(failures, "time", SimpleNamespace(sleep=waits.append))
    return waits


@pytest.mark.parametrize(
    ("status", "words", "kind", "advice"),
    [
        (404, "No endpoints found that support tool use.", ModelFailure, '"text"'),
        (400, "library/gemma3:4b does not support tools", ModelFailure, '"text"'),
        (400, "tool choice requires --enable-auto-tool-choice", ModelFailure, '"text"'),
        (400, "`tool calling` is not supported with it", ModelFailure, '"text"'),
        (400, "The model `x` has been decommissioned", ModelFailure, "COURSE_MODEL"),
        (404, "This model is no longer available", ModelFailure, "COURSE_MODEL"),
        (410, "Gone", ModelFailure, "COURSE_MODEL"),
        (400, "Please pass a valid API key", ModelFailure, "GROQ_API_KEY"),
        (429, "insufficient_quota", ModelFailure, "credit"),
        (400, "Your credit balance is too low", ModelFailure, "credit"),
        (403, "Not in your region", ModelFailure, "failed"),
        (500, "error parsing tool call: raw='{seed'", MalformedCall, "tool call"),
        (502, "Tool choice is none, but model called a tool", MalformedCall, "call"),
        (413, "Limit 8000, Requested 9000", TooLong, "max_tokens"),
        (429, "Request too large for x on tokens per min", TooLong, "Shorten"),
        (400, "prompt is too long: 210000 tokens > 200000", TooLong, "Shorten"),
        (400, "Your input exceeds the context window", TooLong, "Shorten"),
        (400, "The count exceeds the maximum number of tokens", TooLong, "Shorten"),
        (500, "the request exceeds the available context size", TooLong, "Shorten"),
    ],
)
@pytest.mark.parametrize("shape", [error, gemini])
def test_a_lasting_error_is_sent_once_and_keeps_its_words(
    api, shape, status, words, kind, advice
):
    api.rule = lambda body: shape(status, words)
    with pytest.raises(ModelFailure) as caught:
        connect(api, seed=1).invoke("Hello")
    cause, said = str(caught.value).splitlines()
    assert (caught.type, said, len(api.requests)) == (kind, f"{status}: {words}", 1)
    assert advice in cause


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ((400, {"error": "A bare string"}), "A bare string"),
        ((422, {"detail": [{"msg": "Field required"}]}), "Field required"),
        ((400, {"error": None, "message": "Beside it"}), "Beside it"),
        ((400, []), "400"),
        (error(400, "Provider error", metadata={"raw": "The host's"}), "The host's"),
        ((200, {"error": {"code": 403, "message": "Flagged"}}), "Flagged"),
        ((200, "<html><title>Hotel log-in</title></html>"), "Hotel log-in"),
        ((502, "<html><h1>Bad gateway</h1></html>"), "Bad gateway"),
        ((307, "", {"Location": "/login"}), "Wi-Fi"),
    ],
)
@pytest.mark.parametrize("folder", [None, "replies"])
def test_any_shape_of_error_keeps_its_words(api, waits, fault, words, folder):
    api.rule = lambda body: fault
    with pytest.raises(ModelFailure, match=words):
        connect(api, recordings=folder).invoke("Hello")


def test_a_lost_connection_says_why(api, waits, stopped):
    with pytest.raises(ModelFailure, match=r"(?is)connection to 127.*refused"):
        connect(api, base_url=stopped).invoke("Hello")


def test_the_wait_that_a_server_asks_for_is_kept(api, waits):
    api.faults = [wait_for("37.5s"), error(429, "Slow", {"Retry-After": "12"})]
    assert connect(api).invoke("Hello").text and waits == [37.5, 12]
    api.faults = [wait_for("40000s")]
    with pytest.raises(ModelFailure, match="exceeded your current quota"):
        connect(api).invoke("Hello")
    assert len(waits) == 2


@pytest.mark.parametrize("retries", [0, 3])
@pytest.mark.parametrize("fault", [error(503, "Busy"), (200, {"choices": []})])
def test_there_is_one_layer_of_retries(api, waits, fault, retries):
    api.rule = lambda body: fault
    with pytest.raises(ModelFailure):
        connect(api, max_retries=retries).invoke("Hello")
    assert len(api.requests) == retries + 1


@pytest.mark.parametrize("folder", [None, "replies"])
@pytest.mark.parametrize("finish", ["insufficient_system_resource", "error"])
def test_a_reply_that_the_server_broke_off_is_asked_for_again(api, finish, folder):
    api.faults = [reply("Final Answer: Onh", finish=finish)]
    assert connect(api, recordings=folder).invoke("Hi").text.endswith("Onhava")


@pytest.mark.parametrize("folder", [None, "replies"])
@pytest.mark.parametrize("finish", [None, "tool_calls"])
def test_a_hosted_server_need_not_say_how_a_reply_ended(api, finish, folder):
    api.rule = lambda body: reply("", call(), finish=finish)
    assert connect(api, recordings=folder).invoke("Hi").tool_calls


def test_async_calls_work_in_one_event_loop_after_another(api):
    model = connect(api, max_retries=0)
    assert all(asyncio.run(model.ainvoke("Hello")).text for _ in range(3))


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": OTHER},
        {"api_key": f"{OTHER}\nmore"},
        {"api_key": f"“{OTHER}”"},
        {"default_headers": {"X-Api-Key": OTHER}},
        {"default_headers": {"Authorization": f"Basic {OTHER}"}},
        {"default_headers": {"X-Api-Key": f"{OTHER}\nmore"}},
        {"default_query": {"key": OTHER}},
        {"base_url": f"URL?key={OTHER}"},
        {"base_url": f"http://me:{OTHER}@127.0.0.1/v1"},
        {"api_key": OTHER, "temperature": "warm"},
        {"api_key": OTHER, "n": 0},
    ],
)
def test_a_key_is_shown_nowhere(api, caplog, options):
    caplog.set_level(logging.WARNING)
    api.rule = lambda body: error(401, f"Incorrect key: {OTHER}")
    if "base_url" in options:
        options = {"base_url": options["base_url"].replace("URL", api.url)}
    shown = []
    with pytest.raises((CourseError, ValueError)) as caught:
        model = connect(api, **options)
        shown += [repr(model), str(model), repr(model.bind(seed=1)), dumps(model)]
        model.invoke("Hello")
    shown += [*traceback.format_exception(caught.value), caplog.text]
    assert OTHER not in "".join(shown)


def test_hidden_headers_and_queries_are_still_sent(api):
    model = connect(api, default_headers={"authorization": OTHER, "X-Team": "a"})
    asyncio.run(model.ainvoke("Hello"))
    sent = api.requests[0].headers
    assert (sent.get_all("Authorization"), sent["X-Team"]) == ([OTHER], "a")
    model = connect(api, base_url=f"{api.url}?key={OTHER}")
    assert model.root_client.default_query["key"] == OTHER


def test_another_langchain_model_leaks_no_header(api):
    api.rule = lambda body: error(401, f"Incorrect key: {OTHER}")
    model = ChatOpenAI(base_url=api.url, api_key=KEY, default_headers={"K": OTHER})
    with pytest.raises(ModelFailure, match=r"Incorrect key: \[key\]"):
        persist(lambda left_out: model.invoke("Hello"), model, [], set())


def test_a_key_given_as_the_model_is_not_echoed(api):
    with pytest.raises(CourseError) as caught:
        get_model(f"sk-proj-{OTHER * 2}")
    assert "hidden" not in str(caught.value)
