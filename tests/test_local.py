"""Installing and exporting the model, against stand-ins for the hub and Ollama."""

import hashlib
import json
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from course_cli.main import main
from course_engine import for_engine, for_ollama, packages, set_up, weights
from course_lib.models import engine, local, ollama
from course_lib.settings import CourseError

DATA = b"GGUF" + bytes(range(256)) * 40
SHA256 = hashlib.sha256(DATA).hexdigest()
MODEL = weights.Weights("owner/name", "1", len(DATA), {"model": SHA256})


@pytest.fixture
def server(tmp_path, monkeypatch):
    blob = tmp_path / f"sha256-{SHA256}"
    blob.write_bytes(DATA)
    state = SimpleNamespace(
        models=[], body=DATA, cut=None, ranges=True, starts=[], created=[], blob=blob
    )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            api = {
                "version": "0.24.0",
                "models": state.models,
                "modelfile": f"# FROM x\nFROM {blob}\n",
            }
            status, body = 200, json.dumps(api).encode()
            if "/resolve/" in self.path:
                start = int(self.headers["Range"][6:-1]) if state.ranges else 0
                state.starts.append(start)
                status, body = (
                    416 if start >= len(state.body) else 206 if state.ranges else 200,
                    state.body[start:],
                )
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: state.cut])

        do_POST = do_GET

        def log_message(self, *args):
            pass

    def create(*args, cwd):
        state.created.append((cwd / for_ollama.GGUF_NAME).read_bytes())
        return SimpleNamespace(wait=lambda: 0)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("COURSE_MODEL", raising=False)
        monkeypatch.setattr(for_ollama, "GGUF_BYTES", len(DATA))
        monkeypatch.setattr(ollama, "command", create)
        yield state
        httpd.shutdown()


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("127.0.0.1", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("localhost:9000", "http://localhost:9000"),
        ("http://[::1]:9000/", "http://[::1]:9000"),
        ("https://example.test/ollama", "https://example.test:443/ollama"),
    ],
)
def test_host_is_read_as_ollama_reads_it(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert ollama.base_url() == url


def test_a_bad_host_is_named(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "localhost:port")
    with pytest.raises(CourseError, match="HOST:PORT"):
        ollama.base_url()


def test_without_ollama_it_says_where_to_get_it(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
        with pytest.raises(CourseError, match="ollama.com/download"):
            local.base_url()


def test_workers_that_find_ollama_stopped_start_it_once(server, monkeypatch):
    server.models, started = [{"name": f"{ollama.NAME}:latest"}], []

    def serve(*args, **options):
        time.sleep(0.05)
        started.append(args)

    monkeypatch.setattr(ollama, "command", serve)
    monkeypatch.setattr(ollama, "server_version", lambda: "0.24.0" if started else None)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: ollama.start(), range(4)))
    assert started == [("serve",)]


def test_without_the_model_it_names_the_command(server):
    with pytest.raises(CourseError, match="react-course local"):
        local.base_url()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_download_resumes(server, tmp_path, ranges):
    server.cut, server.ranges = 4000, ranges
    with pytest.raises(CourseError, match="again to resume"):
        weights.download(MODEL, tmp_path / "w")
    server.cut = None
    weights.download(MODEL, tmp_path / "w")
    weights.download(MODEL, tmp_path / "w")
    assert server.starts == [0, 4000 if ranges else 0]
    assert {path.name: path.read_bytes() for path in (tmp_path / "w").iterdir()} == {
        "model": DATA
    }


def test_a_portal_page_is_not_taken_for_the_weights(server, tmp_path):
    server.body = b"<html>Log in</html>"
    with pytest.raises(CourseError, match="wrong SHA-256"):
        weights.download(MODEL, tmp_path / "w")
    assert list((tmp_path / "w").iterdir()) == []


def test_a_portal_page_does_not_replace_half_a_download(server, tmp_path):
    (tmp_path / "w").mkdir()
    (tmp_path / "w/model.part").write_bytes(DATA[:4000])
    server.body, server.ranges = b"<html>Log in</html>", False
    with pytest.raises(CourseError, match="Wi-Fi"):
        weights.download(MODEL, tmp_path / "w")
    assert (tmp_path / "w/model.part").read_bytes() == DATA[:4000]


def test_a_full_disk_is_refused_before_downloading(server, tmp_path):
    with pytest.raises(CourseError, match="GB free"):
        weights.download(MODEL, tmp_path / "w", spare=10**18)
    assert server.starts == []


def test_export_then_install_from_a_stick(server, tmp_path):
    server.models = [{"name": f"{ollama.NAME}:latest"}]
    stick = tmp_path / "clé USB"
    stick.mkdir()
    file = set_up.export(stick)
    with pytest.raises(CourseError, match="it exists"):
        set_up.export(stick)
    for_ollama.install(file)
    assert server.created == [DATA]
    assert file.read_bytes() == DATA
    assert list((tmp_path / "cache").iterdir()) == []

    file.write_bytes(DATA[:-1])
    with pytest.raises(CourseError, match="wrong SHA-256"):
        for_ollama.install(file)
    assert server.created == [DATA]


def test_a_damaged_model_is_not_exported(server, tmp_path):
    server.models = [{"name": f"{ollama.NAME}:latest"}]
    server.blob.write_bytes(DATA[1:])
    with pytest.raises(CourseError, match="wrong SHA-256"):
        set_up.export(tmp_path / "model.gguf")
    assert list(tmp_path.glob("model.gguf*")) == []


def test_ollama_gets_room_for_three_more_copies(server, tmp_path, monkeypatch):
    free = SimpleNamespace(free=4 * len(DATA) - 1)
    monkeypatch.setattr("shutil.disk_usage", lambda folder: free)
    with pytest.raises(CourseError, match="GB free"):
        for_ollama.install(server.blob)
    assert server.created == []


def command(*flags):
    return CliRunner().invoke(main, ["local", *flags])


@pytest.fixture
def installed(server, monkeypatch):
    """The servers that the command installs a model for."""
    done = []
    monkeypatch.setattr(for_engine, "install", lambda file: done.append("engine"))
    monkeypatch.setattr(for_ollama, "install", lambda file: done.append("ollama"))
    monkeypatch.setattr(set_up, "try_model", lambda: None)
    return done


@pytest.mark.parametrize(
    ("system", "flags", "expected"),
    [
        ("linux", [], "engine"),
        ("win32", [], "engine"),
        ("darwin", [], "ollama"),
        ("linux", ["--ollama"], "ollama"),
        ("darwin", ["--engine"], "engine"),
    ],
)
def test_the_command_installs_and_chooses(
    installed, monkeypatch, system, flags, expected
):
    monkeypatch.setattr(set_up, "sys", SimpleNamespace(platform=system))
    assert not local.is_chosen()
    assert command(*flags).exit_code == 0
    assert installed == [expected] and local.is_chosen()
    engine.model_folder().mkdir(parents=True)
    assert local.uses_engine() == (expected == "engine")


def test_the_setting_outranks_the_choice(installed, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "replay")
    assert "COURSE_MODEL names another model" in command().output
    assert not local.is_chosen()


def test_a_stick_is_installed_for_the_server_that_wrote_it(installed, server):
    assert command("--from", str(server.blob)).exit_code == 0
    assert installed == ["ollama"]
    assert (
        "not exported for --engine" in command("--engine", "--from", server.blob).output
    )
    assert "holds neither" in command("--from", str(server.blob.parent)).output


def test_a_processor_that_the_engine_cannot_use_gets_ollama(server, monkeypatch):
    server.models = [{"name": f"{ollama.NAME}:latest"}]
    crash = [sys.executable, "-c", "import os; os._exit(132)"]
    monkeypatch.setattr(engine, "python_module", lambda name: crash)
    monkeypatch.setattr(packages, "install", lambda: None)
    monkeypatch.setattr("course_engine.files.need_space", lambda *_: None)
    told = []
    assert set_up.install(None, "engine", told.append) == "ollama"
    assert "does not run on this processor" in told[0] and "Using Ollama" in told[0]
    assert server.starts == [] and local.base_url() == ollama.base_url()


@pytest.mark.parametrize(
    ("what", "answer", "cause"),
    [
        ("psutil.virtual_memory", SimpleNamespace(total=4e9), "GB of memory"),
        ("shutil.disk_usage", SimpleNamespace(free=9e9), "GB free"),
    ],
)
def test_a_small_computer_is_refused_first(server, monkeypatch, what, answer, cause):
    monkeypatch.setattr(what, lambda *_: answer)
    monkeypatch.setattr(packages, "install", pytest.fail)
    result = command("--engine")
    assert result.exit_code == 2 and cause in result.output
    assert server.starts == [] and not local.is_chosen()
