"""Each provider: a strict mock, and published replies where they are at hand."""

import asyncio
import json
import os
import sys
import threading
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import StructuredTool
from model_server import (
    ACTING,
    CALLING,
    DATA,
    FACT,
    KEY,
    KINDS,
    QUESTION,
    action,
    call,
    error,
    reply,
)
from provider_mocks import MOCKS, DeepSeek, Groq, Mistral, OlderAnthropic, OpenAI

from course_lib import CourseError, build_agent, get_model
from course_lib.models.failures import TooLong
from course_lib.models.providers import PROVIDERS, resolve

pytest_plugins = ["model_server"]
HOSTED = [name for name, row in PROVIDERS.items() if row.url]


def solve(api, provider, kind, tools=None, thinking=False):
    model = get_model(
        f"{provider}:mock", thinking=thinking, base_url=api.url, api_key=KEY
    )
    return build_agent(kind, model, tools or api.tools, check_support=False).run(
        QUESTION
    )


def published(name):
    if not (path := DATA / f"provider_replies/{name}.json").exists():
        pytest.skip("the published provider replies are not in COURSE_DATA")
    return [
        (each["status"], each["response"])
        for each in json.loads(path.read_text(encoding="utf-8"))["exchanges"]
    ]


def connect(api, mock, **options):
    api.rule = mock
    if mock.provider == "ollama":
        options["context_tokens"] = 8192
    return get_model(mock.spec, base_url=api.url, api_key=KEY, **options)


@pytest.mark.parametrize("mock", MOCKS)
def test_every_kind_works_on_every_provider_and_none_objects(api, mock):
    model = connect(api, mock := mock())
    for kind in KINDS:
        run = build_agent(kind, model, api.tools).run(QUESTION)
        assert (run.answer, run.source) == ("Onhava", "mock, live"), (kind, run.error)
    assert api.searched == ["Zembla"] * len(ACTING)
    # DeepSeek wants reasoning on the turns that two-node writes, and says so once.
    assert len(mock.refusals) <= isinstance(mock, DeepSeek), mock.refusals
    assert not Path("cache").exists()


@pytest.mark.parametrize("mock", MOCKS)
def test_only_what_was_asked_for_is_sent(api, mock):
    connect(api, mock()).invoke("Hello")
    needed = {"input", "store", "include"} if mock is OpenAI else {"messages"}
    assert api.requests[0].body.keys() == {"model", "stream", *needed}


@pytest.mark.parametrize("thinking", [True, False])
@pytest.mark.parametrize("mock", MOCKS)
def test_what_is_asked_for_is_sent_or_its_refusal_is_told(api, caplog, mock, thinking):
    model = connect(api, mock(), thinking=thinking, max_tokens=2000, temperature=0.5)
    assert model.invoke("Hello").text and model.invoke("Again").text
    body = api.requests[-1].body
    assert 2000 in (body.get("max_tokens"), body.get("max_output_tokens"))
    is_switched = any(way.items() <= body.items() for way in model.switches)
    assert is_switched or not thinking
    assert caplog.text.count("refused the thinking switch") == (not is_switched)
    assert caplog.text.count("refused temperature") == ("temperature" not in body)


@pytest.mark.parametrize(("cap", "budget"), [(None, 1024), (1600, 1024), (9000, 4500)])
def test_an_older_anthropic_model_gets_a_budget_under_the_cap(api, cap, budget):
    connect(api, OlderAnthropic(), thinking=True, max_tokens=cap).invoke("Hello")
    assert api.requests[-1].body["thinking"]["budget_tokens"] == budget


@pytest.mark.parametrize("mock", MOCKS)
def test_a_history_that_the_model_did_not_write_is_taken(api, mock):
    """Worked examples, another server's reasoning, and reminders after results."""
    made = {"name": "search", "args": {"query": "Osprey"}, "id": "example_1"}
    history = [
        HumanMessage("Who commands the Osprey?"),
        AIMessage("Thought: Look."),
        AIMessage("", tool_calls=[made]),
        ToolMessage("Ida Roe", tool_call_id="example_1"),
        HumanMessage("Now answer."),
        AIMessage("Ida Roe", additional_kwargs={"reasoning_content": "Easy."}),
        HumanMessage(QUESTION),
        HumanMessage("Be brief."),
    ]
    model = connect(api, mock := mock()).bind_tools(api.tools)
    assert model.invoke(history).tool_calls
    refusals = len(mock.refusals)
    assert model.invoke(history).tool_calls and len(mock.refusals) == refusals
    sent = json.dumps(api.requests[-1].body)
    assert all(message.text in sent for message in history)


@pytest.mark.parametrize("mock", MOCKS)
def test_stop_and_a_cut_off_reply_look_the_same_everywhere(api, mock):
    model, prompt = connect(api, mock()), "Write an Action."
    assert "Invented" in model.invoke(prompt).text
    assert model.invoke(prompt, stop=["Observation:"]).text.endswith("[Zembla]\n")
    cut_off = model.invoke(prompt, max_tokens=100)
    assert cut_off.response_metadata["finish_reason"] == "length"


def test_a_cap_that_does_not_fit_gives_way_to_the_context(api):
    model = connect(api, Mistral(), max_tokens=4096)
    assert model.invoke("word " * 4000).text and model.invoke("Hello").text
    assert [r.body.get("max_tokens") for r in api.requests] == [4096, None, 4096]
    with pytest.raises(TooLong, match="maximum context length is 8192"):
        model.invoke("word " * 8000)


def test_a_run_on_a_hosted_model_passes_through_two_files_of_models(api):
    agent = build_agent("native", connect(api, Groq()), api.tools)
    agent.run(QUESTION)  # which imports all that a run needs
    files = set()

    def note(frame, *_):
        files.add(frame.f_code.co_filename)

    threading.setprofile(note)
    sys.setprofile(note)
    try:
        agent.run(QUESTION)
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    ours = [Path(f) for f in files if Path(f).match("course_lib/models/*")]
    assert {path.name for path in ours} == {"chat.py", "failures.py"}


@pytest.mark.parametrize("kind", CALLING)
@pytest.mark.parametrize("calls", [1, 2])
def test_a_reasoning_item_goes_back_just_before_its_call(api, kind, calls):
    api.replies = [reply("", *[call(id=f"c{n}") for n in range(calls)])]
    assert solve(api, "openai", kind, thinking=True).answer == "Onhava"
    types = [item["type"] for item in api.last]
    first = types.index("function_call")
    assert api.last[first - 1].get("encrypted_content", "").startswith("sealed-")
    assert (
        types.count("function_call")
        == types.count("function_call_output")
        == (calls if kind == "native" else 1)
    )


def test_an_invented_observation_does_not_travel_with_a_reasoning_item(api):
    api.replies = [reply("Thought: Look.\nObservation: It is Kobaltana.", call())]
    assert solve(api, "openai", "native").answer == "Onhava"
    assert "Kobaltana" not in json.dumps(api.last) and "sealed" in json.dumps(api.last)


def test_an_incomplete_response_is_not_acted_on(api):
    api.replies = [action("native", finish="length")]
    assert solve(api, "openai", "native").answer == "Onhava" and not api.searched


@pytest.mark.parametrize("kind", CALLING)
def test_geminis_signature_goes_back_on_its_call(api, kind):
    signature = {"google": {"thought_signature": "sealed"}}
    api.replies = [reply("", call(extra_content=signature))]
    solve(api, "gemini", kind)
    assert api.last[1]["tool_calls"][0]["extra_content"] == signature


BODIES = {
    "openai_chat_tool_call": "openai-compatible",
    "openai_chat_parallel_tool_calls": "openai-compatible",
    "openai_responses_reasoning_tool_call": "openai",
    "openai_responses_reasoning_summary_400": "openai",
    "deepseek_reasoning": "deepseek",
    "deepseek_reasoning_tool_calls": "deepseek",
    "gemini_compat_thought_signature": "gemini",
    "groq_reasoning": "groq",
    "groq_tool_use_failed": "groq",
    "groq_tool_use_failed_text": "groq",
    "ollama_cloud_tool_call": "ollama",
    "ollama_local_json_schema": "ollama",
    "openrouter_reasoning_details": "openrouter",
    "openrouter_tool_call": "openrouter",
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", BODIES)
def test_published_replies_are_read_and_their_reasoning_returned(api, name, kind):
    """They answer other prompts, so each is served once, before our own reply."""
    for status, body in published(name):
        if status != 200 and "groq" not in name:
            continue
        message = body.get("choices", [{}])[0].get("message", {})
        calls = [each["function"] for each in message.get("tool_calls") or []]
        calls += [
            item for item in body.get("output", []) if item["type"] == "function_call"
        ]
        names = [name for c in calls for name in json.loads(c["arguments"] or "{}")]
        schema = {"type": "object", "properties": dict.fromkeys(names, {})}
        tools = [
            StructuredTool(
                name=c["name"],
                description="x",
                args_schema=schema,
                func=lambda **_: FACT,
            )
            for c in calls
        ]
        api.replies = [(status, body)]
        run = solve(api, BODIES[name], kind, tools, thinking=True)
        assert run.stop_reason == "answered" and "<think>" not in run.answer, run.error
        if calls and kind in CALLING:
            results = [
                event.text for event in run.events if event.kind == "tool_result"
            ]
            assert results == [FACT] * (len(calls) if kind == "native" else 1)
            fields = (
                "reasoning",
                "reasoning_content",
                "reasoning_details",
                "extra_content",
            )
            assert all(
                api.last[1][field] == message[field]
                for field in fields
                if message.get(field)
            )
            assert all(
                item in api.last
                for item in body.get("output", [])
                if item["type"] == "reasoning"
            )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("error_404_openai_model", "no model named"),
        ("error_404_groq_model", "no model named"),
        ("error_404_anthropic_model", "no model named"),
        ("error_429_openrouter", "rate"),
        ("error_400_openai_system_role", "does not support 'system'"),
    ],
)
def test_published_errors_are_explained(api, name, cause):
    fault = published(name)[0]
    api.rule = lambda body: fault
    run = solve(api, "openai-compatible", "native")
    assert cause in run.error and len(run.error.splitlines()) == 2


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_server_gets_its_own_key_and_nothing_else(api, monkeypatch, provider):
    for row in PROVIDERS.values():
        monkeypatch.setenv(row.key_name or "OLLAMA_API_KEY", f"secret-{row.key_name}")
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "openai-only")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: openai-only")
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_PROXY"):
        monkeypatch.setenv(name, f"{api.root}/elsewhere")
    monkeypatch.setenv("COURSE_BASE_URL", api.url)
    model = get_model(
        f"{provider}:mock", base_url=api.url if provider in HOSTED else None
    )
    model.invoke("Hello")
    sent = {
        value.removeprefix("Bearer ")
        for value in api.requests[0].headers.values()
        if "secret" in value
    }
    assert sent == (
        {f"secret-{PROVIDERS[provider].key_name}"} if provider != "ollama" else set()
    )
    assert ("openai-only" in str(api.requests[0].headers)) == (provider == "openai")
    assert (
        "secret" not in repr(model)
        and model.openai_api_base == api.url
        and not model.paid
    )


def test_course_api_key_stays_with_course_base_url(api, monkeypatch, stopped):
    monkeypatch.setenv("COURSE_API_KEY", KEY)
    monkeypatch.setenv("COURSE_BASE_URL", stopped)
    get_model("openai-compatible:mock", base_url=api.url).invoke("Hello")
    assert KEY not in str(api.requests[0].headers)


@pytest.mark.parametrize("provider", HOSTED)
def test_a_hosted_provider_is_paid_and_needs_its_key(api, provider):
    with pytest.raises(CourseError, match=PROVIDERS[provider].key_name):
        get_model(f"{provider}:name")
    model = get_model(f"{provider}:name", api_key=KEY)  # it is built, and never called
    assert model.paid and model.openai_api_base == PROVIDERS[provider].url


def test_a_model_used_directly_drops_what_is_refused_and_keeps_its_cap(api, caplog):
    complaints = {
        "reasoning_effort": "Only works in thinking mode",
        "seed": 'Unknown "seed"',
        "max_tokens": "Use 'max_completion_tokens' instead.",
    }
    api.rule = lambda body: next(
        (error(400, text) for name, text in complaints.items() if name in body), None
    )
    model = get_model(
        "gemini:mock", base_url=api.url, api_key=KEY, max_tokens=77, thinking=False
    ).bind(seed=1, extra_body={"top_k": 2})
    model.invoke("Hello")
    asyncio.run(model.ainvoke("Hello"))
    assert (
        len(api.requests) == 5 and caplog.text.count("refused the thinking switch") == 1
    )
    assert {"max_completion_tokens": 77, "top_k": 2}.items() <= api.requests[
        -1
    ].body.items()


def test_ollama_says_when_it_is_stopped_or_lacks_the_model(api, stopped):
    assert (
        "ollama serve"
        in build_agent("cot", get_model("ollama:mock", base_url=f"{stopped}/v1"))
        .run("Why?")
        .error
    )
    assert (
        "ollama pull qwen3:8b"
        in build_agent("cot", get_model("ollama:qwen3:8b")).run("Why?").error
    )


@pytest.mark.parametrize(("spec", "limit"), [("ollama:mock", 3000), ("local", 8192)])
def test_a_prompt_past_ollamas_context_is_never_sent(api, spec, limit):
    model = get_model(spec)
    with pytest.raises(TooLong, match=f"context of {limit}"):
        model.invoke("abc" * limit)
    assert not api.requests and model.invoke("ab" * limit).text


@pytest.mark.parametrize(
    "form",
    [
        "{}={}\n",
        '\ufeff{}="{}"\r\n',
        "export {}='{}'\n",
        "  {} = {}  # a remark\r\n\r\n",
    ],
)
def test_dotenv_as_people_save_it(api, form):
    values = {
        "COURSE_MODEL": "OpenAI-Compatible: Owner/Name:8b",
        "course_base_url": api.url,
        "COURSE_API_KEY": KEY,
    }
    lines = [form.format(*pair) for pair in values.items()]
    Path(".env").write_bytes(
        (lines[0] + "".join(lines[1:]).replace("\ufeff", "")).encode()
    )
    get_model().invoke("Hello")
    assert (
        api.requests[0].body["model"],
        api.requests[0].headers["Authorization"],
    ) == (
        "Owner/Name:8b",
        f"Bearer {KEY}",
    )


def test_reference_is_never_a_paid_provider(api, monkeypatch):
    for chosen, provider in [
        ("groq:name", "replay"),
        ("you", "replay"),
        ("Local", "local"),
    ]:
        monkeypatch.setenv("COURSE_MODEL", chosen)
        assert resolve("reference") == (provider, "")


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("gpt-5", "PROVIDER:NAME"),
        ("groq", "groq:NAME"),
        ("local:x", "names no"),
        ("openai-compatible:x", "BASE_URL"),
    ],
)
def test_a_bad_spec_says_how_to_write_one(api, spec, advice):
    with pytest.raises(CourseError, match=advice):
        get_model(spec)


def test_langsmith_is_off_until_dotenv_switches_it_on(api, monkeypatch):
    from langsmith import utils

    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", dict(os.environ))
        get_model()
        assert not utils.tracing_is_enabled()
        Path(".env").write_text(
            f"LANGSMITH_TRACING=True\nLANGSMITH_ENDPOINT={api.root}\nA_KEY=1\n",
            encoding="utf-8",
        )
        get_model()
        enabled, exported = utils.tracing_is_enabled(), "A_KEY" in os.environ
    utils.get_env_var.cache_clear()
    assert enabled and not exported


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ({"query": "é"}, {"query": "é"}),
        (json.dumps('{"query": "a"}'), {"query": "a"}),
        ('[{"query": "a"}]', {"query": "a"}),
        ([{"query": "a"}], {"query": "a"}),
        *[(nothing, {}) for nothing in (None, "", "null", "[]")],
    ],
)
def test_arguments_are_read_however_the_server_encodes_them(api, sent, read):
    api.replies = [reply("", call(arguments=sent))]
    model = get_model("groq:mock", base_url=api.url, api_key=KEY, recordings="replies")
    assert model.invoke("Hello").tool_calls[0]["args"] == read
    assert [c["args"] for part in model.stream("Hello") for c in part.tool_calls] == [
        read
    ]
