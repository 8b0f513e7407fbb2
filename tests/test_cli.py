"""The `react-course` commands, against a loopback server."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from model_server import DATA, FACT, KEY, QUESTION, STALL, action, error, reply

from course_cli import checks, options
from course_cli.main import main
from course_lib.agents.kinds import KINDS
from course_lib.models.recordings import Store
from course_lib.settings import cache_dir

pytest_plugins = ["model_server"]


@pytest.fixture
def course(api, monkeypatch, tmp_path):
    """Runs a command beside documents, questions and a .env for the mock server."""
    settings = (
        "COURSE_MODEL=openai-compatible:mock\n"
        f"COURSE_BASE_URL={api.url}\nCOURSE_API_KEY={KEY}\n"
    )
    questions = (
        f"question;answer\r\n{QUESTION};Onhava\r\n"
        "Second?;Onhava\r\n=Third?;Kobaltana\r\n"
    )
    files = {
        ".env": settings,
        "docs/zembla.md": f"{FACT} \x1b[2J" + " It rains." * 20,
        "docs/a.zip": "",
        "questions.csv": questions,
    }
    lesson = nbformat.writes(nbformat.v4.new_notebook())
    files["source/00_a.ipynb"] = lesson
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text.encode())
    monkeypatch.setattr(checks, "LESSONS", tmp_path / "source")
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    return lambda *arguments, **options: CliRunner().invoke(
        main, arguments, catch_exceptions=False, **options
    )


def test_help_imports_nothing_heavy():
    code = "import sys, course_cli.main; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], encoding="utf-8"
    ).split()
    assert not {
        "langchain_core",
        "openai",
        "httpx2",
        "pydantic",
        "numpy",
        "dotenv",
    } & set(loaded)
    assert list(options.KINDS.choices) == list(KINDS)


@pytest.mark.parametrize("kind", ["text", "native", "two-node"])
def test_ask_shows_the_trace_and_the_model(api, course, kind):
    api.replies = [action(kind)]
    result = course("ask", QUESTION, "--docs", "docs", "--agent", kind)
    assert (
        result.exit_code == 0
        and "Skipped a.zip" in result.stderr
        and "\x1b" not in result.output
    )
    shown = [
        "Question:",
        "search[Zembla]",
        f"[zembla.md] {FACT} \\x1b",
        "Answer:      Onhava",
        "mock, live",
    ]
    assert sorted(shown, key=result.stdout.index) == shown


def test_ask_hides_thoughts(api, course):
    for flags in ([], ["--json"], ["--hide-thoughts"], ["--hide-thoughts", "--json"]):
        api.replies = [action("text", reasoning="Privately")]
        output = course("ask", QUESTION, "--docs", "docs", *flags).output
        assert (
            ("I need a page" in output)
            == ("Privately" in output)
            == ("--hide-thoughts" not in flags)
        )


def test_json_stays_clean_while_you_type(course):
    result = course(
        "ask",
        "What is 6 × 7?",
        "--model",
        "you",
        "--json",
        input="Action: calculator[6*7]\nFinal Answer: 42\n",
    )
    assert {"answer": "42", "source": "you, typed"}.items() <= json.loads(
        result.stdout
    ).items()


def test_exit_codes_are_honest(api, course):
    api.rule = lambda body: error(401, f"Bad key {KEY}")
    result = course("ask", QUESTION, "--json")
    assert (
        result.exit_code == 1
        and json.loads(result.stdout)["stop_reason"] == "model_error"
        and KEY not in result.output
    )
    for flags, cause in [
        (["--model", "replay"], "not recorded"),
        (["--model", "groq:x"], "GROQ_API_KEY"),
        (["--web"], "TAVILY_API_KEY"),
        (["--docs", "nowhere"], "not a folder"),
    ]:
        result = course("ask", QUESTION, "--json", *flags)
        assert result.exit_code == 2 and cause in json.loads(result.stdout)["error"]
        assert cause in result.stderr and len(result.stderr.splitlines()) <= 2


OWN = ["eval", "--questions", "questions.csv", "--docs", "docs"]


def test_eval_scores_and_writes_a_table(course):
    result = course(*OWN, "--csv", "out.csv", "--json")
    assert (
        result.exit_code == 0
        and json.loads(result.stdout)["accuracy"]["hits"] == 2
        and "3/3" in result.stderr
    )
    assert '"\'=Third?"' in Path("out.csv").read_text(encoding="utf-8-sig")
    assert (
        course(*OWN, "--csv", "./questions.csv").exit_code
        == course(*OWN, "--task", "words").exit_code
        == 2
    )
    assert "2/3" in course(*OWN).stdout


def test_eval_reuses_a_run_only_when_nothing_changed(api, course):
    def asks(*flags):
        api.requests.clear()
        assert course(*OWN, "-n", "1", *flags).exit_code == 0
        return bool(api.requests)

    assert asks() and not asks("--workers", "2")
    changes = [
        "--agent cot",
        "--thinking",
        "--max-steps 2",
        "--model openai-compatible:other",
        "--fresh",
    ]
    assert all(asks(*change.split()) for change in changes)
    Path("docs/zembla.md").write_bytes(b"Zembla has moved.")
    assert asks() and not asks()


@pytest.mark.parametrize("task", ["atlas", "words"])
def test_eval_runs_a_built_in_task_and_owns_up_to_model_errors(api, course, task):
    api.faults = [error(403, "Not today")]
    result = course("eval", "--task", task, "-n", "2", "--agent", "cot")
    assert (
        result.exit_code == 1
        and "Not today" in result.stderr
        and f"cot on {task}: 0/1" in result.stdout
        and "not counted: 1 model error" in result.stdout
    )
    assert (
        course("eval", "--task", task, "-n", "2", "--agent", "cot").exit_code == 0
        and len(api.requests) == 3
    )


@pytest.mark.parametrize(
    ("task", "told"),
    [("gsm8k", "calculator["), ("hotpotqa", "lookup["), ("fever", "REFUTES")],
)
def test_eval_gives_a_public_task_its_tools_and_instructions(
    api, course, monkeypatch, task, told
):
    if not (DATA / task).is_dir():
        pytest.skip(f"{task} is not in COURSE_DATA")
    monkeypatch.setenv("COURSE_DATA", str(DATA))
    score = "no score" if task == "fever" else "0/1"  # the mock's answer is no label
    printed = course("eval", "--task", task, "-n", "1").stdout
    assert f"text on {task}: {score}" in printed
    assert told in json.dumps(api.requests[0].body["messages"])


def test_fresh_keeps_the_runs_of_other_questions(api, course):
    Path("b.csv").write_bytes(b"question,answer\nAnother?,Onhava\n")
    course(*OWN)
    for _ in range(2):
        api.requests.clear()
        course("eval", "--questions", "b.csv", "--docs", "docs", "--fresh")
        assert api.requests
    api.requests.clear()
    assert "2/3" in course(*OWN).stdout and not api.requests


def test_a_judge_settles_the_undecided_and_is_named(api, course):
    Path("b.csv").write_bytes(b"question,answer\nWhich city?,the old capital\n")
    command = ["eval", "--questions", "b.csv", "--agent", "cot"]
    result = course(*command)
    assert "Undecided, question 1: expected 'the old capital'" in result.stdout
    assert "--judge" in result.stderr and result.exit_code == 0
    api.replies = [reply("RIGHT")]
    command += ["--judge", "openai-compatible:referee"]
    assert "1/1 = 100% (95% interval 21–100%) · 1 judged by referee" in (
        course(*command).stdout
    )
    api.requests.clear()
    report = json.loads(course(*command, "--json").stdout)
    assert report["judged"] == {"referee": 1} and not api.requests
    assert report["outcomes"][0]["judge"] == "referee"


def test_eval_resumes_the_log_that_the_first_release_left(course):
    """That version wrote this file, under this name, for the same command."""
    (old,) = Path(__file__).with_name("first_release").glob("????????????????.jsonl")
    (folder := cache_dir() / "evaluations").mkdir(parents=True)
    shutil.copy(old, folder)
    result = course("eval", "-n", "2", "--model", "replay")
    assert "2/2" in result.stdout and "2 runs with no mark" in result.stderr
    (log,) = folder.iterdir()
    assert log.read_bytes().startswith(old.read_bytes())
    assert log.read_bytes().count(b'{"messages"') == 2


def test_eval_gives_up_on_a_model_that_keeps_failing(api, course):
    api.rule = lambda body: error(401, "No")
    result = course("eval", "--workers", "1")
    assert (
        result.exit_code == 2
        and "COURSE_API_KEY" in result.stderr
        and len(api.requests) == 5
    )


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_eval_carries_on_after_a_signal(api, course, name, code):
    stuck, arguments = (
        threading.Barrier(3, timeout=60),
        [*OWN, "--agent", "cot", "--workers", "2"],
    )
    api.rule = lambda body: (
        QUESTION not in json.dumps(body) and (stuck.wait(), STALL)[1]
    )
    command = [sys.executable, "-m", "course_cli", *arguments]

    def heed_interrupts():  # tests started in the background inherit an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, preexec_fn=heed_interrupts
    ) as process:
        try:
            stuck.wait()  # one question is done, and both workers wait for the server
            process.send_signal(getattr(signal, name))
            assert process.wait(60) == code
        finally:
            process.kill()
    api.rule, api.requests = lambda body: None, []
    assert "2/3" in course(*arguments).stdout and len(api.requests) == 2


def test_doctor_fails_only_for_what_is_needed(
    api, course, monkeypatch, tmp_path, stopped
):
    def statuses(*flags):
        result = course("doctor", "--json", *flags)
        assert KEY not in result.output
        return result.exit_code, {
            check["name"]: check["status"]
            for check in json.loads(result.stdout)["checks"]
        }

    monkeypatch.setattr(checks, "SHIPPED", tmp_path / "shipped")
    monkeypatch.setenv("OLLAMA_HOST", stopped)
    assert statuses()[1]["recordings"] == "failed"
    Store(tmp_path / "shipped").add([{}], {"message": {}})
    code, found = statuses()
    assert (code, found["model"], found["local"], api.requests) == (0, "ok", "off", [])
    api.rule = lambda body: error(401, KEY)
    code, found = statuses("--call")
    assert (code, found["model"]) == (1, "failed")


def test_ask_cites_the_passage_that_holds_the_answer(api, course):
    api.replies = [action("text")]
    assert "Source: zembla.md: “" in course("ask", QUESTION, "--docs", "docs").stdout
    api.replies = [action("text")]
    assert (
        json.loads(course("ask", QUESTION, "--docs", "docs", "--json").stdout)[
            "citation"
        ]["source"]
        == "zembla.md"
    )
    assert (
        "no passage that was read" in course("ask", QUESTION, "--docs", "docs").stdout
    )
