"""Real calls through the course's server, on the smallest model that it can serve."""

import json
import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from pydantic import BaseModel
from verify import verify

from course_engine import for_engine, set_up, weights
from course_lib import CourseError, build_agent, get_model
from course_lib.models import engine, local
from course_lib.models.recordings import Store, parts_of

SMALL = weights.Weights(
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    272_000_000,
    {
        "config.json": (
            "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"
        ),
        "tokenizer.json": (
            "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"
        ),
        "tokenizer_config.json": (
            "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df"
        ),
        "model.safetensors": (
            "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"
        ),
    },
)
FRANCE = [
    {"role": "user", "content": "What is the capital of France?"},
    {"role": "assistant", "content": "The capital of France is"},
]
COUNTING = [
    {"role": "user", "content": "Count to 900."},
    {"role": "assistant", "content": "1, 2, 3, 4, 5, 6,"},
]
pytestmark = pytest.mark.skipif(
    not os.environ.get("COURSE_TEST_ENGINE"),
    reason="set COURSE_TEST_ENGINE=1 to install the engine and a model of 270 MB",
)


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_CACHE", str(tmp_path_factory.mktemp("cache é")))
        patch.delenv("COURSE_MODEL", raising=False)
        for_engine.install(model=SMALL)
        yield
        engine.stop()


def body(messages=FRANCE, **fields):
    return {"messages": messages, "temperature": 0, "max_tokens": 12} | fields


def send(*args, **fields):
    response = local.send(body(*args, **fields), httpx2.Timeout(120))
    response.read()
    return response


def said(*args, **fields):
    return send(*args, **fields).json()["choices"][0]["message"]["content"]


def server():
    engine.base_url()
    (process,) = servers()
    return process


def servers():
    processes = psutil.process_iter(["cmdline"])
    return [p for p in processes if str(engine.home()) in (p.info["cmdline"] or [])]


def until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_many_callers_start_one_server_and_each_gets_its_own_reply():
    def after(n):
        start = ", ".join(map(str, range(n, n + 5))) + ","
        messages = [COUNTING[0], {"role": "assistant", "content": start}]
        return said(messages, stop=",")

    engine.stop()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(after, range(11, 19))) == [f" {n}" for n in range(16, 24)]
    assert len(servers()) == 1


def test_prefill_stops_caps_and_token_counts():
    reply = send(COUNTING, stop=[", 9"]).json()
    assert reply["choices"][0]["message"]["content"] == " 7, 8"
    assert reply["choices"][0]["finish_reason"] == "stop"
    assert reply["usage"]["completion_tokens"] == len(" 7, 8, 9")  # one for each here
    reply = send(COUNTING, max_tokens=5).json()
    assert reply["choices"][0]["finish_reason"] == "length"
    assert reply["usage"]["completion_tokens"] == 5


def test_a_prompt_that_was_read_is_cached():
    messages = [{"role": "system", "content": "Be kind to owls. " * 40}, *FRANCE]
    first, second = (send(messages).json()["usage"] for _ in range(2))
    assert first["prompt_tokens_details"]["cached_tokens"] <= 32
    cached = second["prompt_tokens_details"]["cached_tokens"]
    assert 0 < second["prompt_tokens"] - cached <= 32


def test_a_seed_repeats_a_sample():
    story = [{"role": "user", "content": "Tell a story."}]
    samples = [said(story, temperature=1.5, seed=seed) for seed in (1, 2, 1)]
    assert samples[0] == samples[2] != samples[1]


def test_a_stream_adds_up_to_the_whole_reply():
    model = get_model("openai-compatible:small", base_url=f"{engine.base_url()}/v1")
    model = model.bind(temperature=0, max_tokens=20, stop=[", 11"])
    chunks = list(model.stream(COUNTING))
    assert sum(bool(chunk.text) for chunk in chunks) > 2
    assert "".join(chunk.text for chunk in chunks) == " 7, 8, 9, 10"


class City(BaseModel):
    is_capital: bool
    country: str


def test_a_reply_is_held_to_a_schema_and_a_bad_schema_hurts_nobody_else():
    def held_to(schema):
        shape = {"type": "json_schema", "json_schema": {"schema": schema}}
        return send(FRANCE[:1], response_format=shape, max_tokens=60)

    with ThreadPoolExecutor() as pool:
        bystander = pool.submit(said, COUNTING, max_tokens=60)
        assert "nope" in held_to({"type": "nope"}).json()["error"]["message"]
        assert bystander.result().startswith(" 7, 8, 9, 10, 11, 12")
    process = server()
    assert held_to({"$ref": "#/$defs/nowhere"}).status_code == 400  # found in a step
    assert "Paris" in said() and server() == process
    reply = held_to(City.model_json_schema()).json()["choices"][0]["message"]
    City.model_validate_json(reply["content"])


def test_a_required_call_is_a_valid_call():
    model = get_model("local", max_tokens=80).bind_tools([City], tool_choice="required")
    (call,) = model.invoke("Is Paris the capital of France?").tool_calls
    assert call["name"] == "City" and City(**call["args"])


def test_a_miss_goes_live_once_the_model_is_chosen_and_then_replays():
    model = get_model(max_tokens=3)
    with pytest.raises(CourseError, match="react-course local"):
        model.invoke(FRANCE)
    local.choice_file().write_text("engine", encoding="ascii")
    replies = [model.invoke(FRANCE) for _ in range(2)]
    assert "Paris" in replies[0].text and replies[0].text == replies[1].text
    origins = [reply.response_metadata["system_fingerprint"] for reply in replies]
    assert origins == ["live", "replayed"]
    set_up.try_model()


def test_an_agent_runs_on_it():
    run = build_agent("cot", get_model("local", max_tokens=40), max_steps=1).run("2+2?")
    assert run.stop_reason != "model_error" and run.source.endswith("live")
    assert run.usage.output_tokens > 0


def test_verify_counts_the_recordings_that_the_model_repeats(tmp_path):
    store = Store(tmp_path)
    store.add(parts_of(body()), {"message": {"content": said()}})
    store.add(parts_of(body(COUNTING)), {"message": {"content": "something else"}})
    assert "1/2" in verify(5, store)


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://page.test"}, {"Origin": "null"}, {"Host": "a.test:1"}],
)
def test_web_pages_are_refused(headers):
    url = f"{engine.base_url()}/v1/chat/completions"
    reply = httpx2.post(url, json=body(), headers=headers, trust_env=False)
    assert reply.status_code == 403 and "web pages" in reply.text


@pytest.mark.parametrize("words", [9_000, 3_000_000])
def test_a_long_prompt_is_refused(words):
    reply = send([{"role": "user", "content": "owl " * words}])
    assert reply.json()["error"]["code"] == "context_length_exceeded"


@pytest.mark.parametrize(
    "fields",
    [
        {"messages": []},
        {"messages": [{"content": "no role"}]},
        {"messages": [{"role": "user", "content": [{"type": "image_url"}]}]},
        {"tools": [{}]},
        {"n": 2},
    ],
)
def test_a_bad_request_is_named(fields):
    reply = send(**fields)
    assert reply.status_code == 400 and "not valid: " in reply.text


def test_a_client_that_hangs_up_stops_costing_anything():
    process = server()
    data = json.dumps(body(COUNTING, max_tokens=8000)).encode()
    head = "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost:1\r\n"
    head += f"Content-Length: {len(data)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", engine.running_port())) as client:
        client.sendall(head.encode() + data)
        until(lambda: process.cpu_percent(0.2) > 10)
    before = process.cpu_times().user
    until(lambda: process.cpu_percent(0.5) < 5)
    assert process.cpu_times().user - before < 5
    assert "Paris" in said() and server() == process


def test_it_listens_on_loopback_and_connects_to_nothing():
    said()
    for connection in server().net_connections():
        assert connection.laddr.ip == "127.0.0.1"
        assert connection.laddr.port == engine.running_port()


SPY = """
import sys
def spy(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request", "os.fork"):
        print(event, flush=True)
        raise OSError("not in this test")
sys.addaudithook(spy)
import course_engine.convert, course_engine.server, course_engine.trial
print([name for name, m in sys.modules.items() if m and "openvino_telemetry" in name])
"""


def test_importing_the_engine_reports_to_nobody(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "CI"}
    env |= {"HOME": str(tmp_path), "LOCALAPPDATA": str(tmp_path)}
    spied = subprocess.run([sys.executable, "-c", SPY], env=env, capture_output=True)
    assert spied.stdout.split() == [b"[]"]
    assert not (tmp_path / "intel").exists()  # where it would keep an id


def test_after_a_kill_the_next_call_starts_it_again_and_idle_it_stops(monkeypatch):
    old = server()
    assert old.children() == []
    old.kill()
    old.wait()
    monkeypatch.setenv("COURSE_ENGINE_IDLE", "1")
    assert "Paris" in said()
    until(lambda: not servers())
    assert engine.running_port() is None


def test_a_hub_s_learners_share_one_server(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = str(spare.getsockname()[1])
    env = os.environ | {"COURSE_ENGINE_PORT": port}
    command = [sys.executable, "-m", "course_cli", "local"]
    engine.stop()
    shared = subprocess.Popen([*command, "--serve"], env=env)
    try:
        until(engine.running_port)
        monkeypatch.setenv("COURSE_CACHE", str(tmp_path))  # a learner's, with no model
        monkeypatch.setenv("COURSE_ENGINE_PORT", port)
        assert "Paris" in get_model(max_tokens=3).invoke(FRANCE).text
    finally:
        subprocess.check_call([*command, "--stop"], env=env)
        shared.wait(60)
    with pytest.raises(CourseError, match="local --serve"):
        said()


def test_a_stick_carries_the_model_and_damage_is_found(monkeypatch, tmp_path):
    file = set_up.export(tmp_path)
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "learner"))
    monkeypatch.setenv("COURSE_ENGINE_IDLE", "5")
    assert set_up.install(tmp_path, None, pytest.fail) == "engine"
    assert "Paris" in said()
    engine.stop()
    with file.open("r+b") as opened:
        opened.seek(file.stat().st_size // 2)
        opened.write(b"damage")
    zipfile.ZipFile(other := tmp_path / "other.zip", "w").close()
    for bad in (file, other):
        with pytest.raises(CourseError, match="damaged"):
            for_engine.unpack(bad, tmp_path)
    assert for_engine.is_whole(engine.model_folder())


def test_a_learner_goes_live_from_a_cell_with_no_restart(tmp_path):
    """The step that the miss names is run as it is written."""
    local.choice_file().unlink(missing_ok=True)
    ask = "model.invoke('Name a colour.').response_metadata['system_fingerprint']"
    step = re.search(r"`(%.+?)`", local.NEXT_STEP)[1]
    cells = ["from course_lib import get_model; model = get_model(max_tokens=3)"]
    notebook = new_notebook(cells=list(map(new_code_cell, [*cells, ask, step, ask])))
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
    _, miss, installing, again = (str(cell.outputs) for cell in notebook.cells)
    assert "ReplayMiss" in miss and step in miss
    assert "it answers" in installing and "'error'" not in installing
    assert "'live'" in again
