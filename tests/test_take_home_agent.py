"""Lesson 10's agent.py, run as a learner runs it, against a loopback server."""

import runpy
import sys
from pathlib import Path

import pytest
from isolation import ROOT
from model_server import KEY, error, reply
from provider_mocks import MOCKS, OpenAI

pytest_plugins = ["model_server"]


@pytest.fixture
def agent(api, monkeypatch, capsys):
    """Runs the script, with the course out of its reach."""

    def run(folder=ROOT / "notebooks/sample_docs", model="mock"):
        with monkeypatch.context() as patch:
            for name in [name for name in sys.modules if name.startswith("course_")]:
                patch.setitem(sys.modules, name, None)
            patch.setenv("AGENT_BASE_URL", api.url)
            patch.setenv("AGENT_MODEL", model)
            patch.setenv("AGENT_API_KEY", KEY)
            patch.setattr(sys, "argv", ["agent.py", str(folder), "How many guests?"])
            try:
                runpy.run_path(str(ROOT / "notebooks/agent.py"), run_name="__main__")
            except SystemExit as stop:
                return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def test_it_recovers_searches_and_answers(api, agent):
    api.replies = [
        reply("Hmm."),
        reply("Final Answer: 9", finish="length"),
        reply("Action: browse[guests]"),
        reply("Action: search[guests]\r\nObservation: 99\nFinal Answer: 99"),
        reply("<think>Final Answer: 7</think>Final Answer: 2, with no </think>"),
    ]
    code, out, err = agent()
    assert (code, out) == (0, "2, with no </think>\n"), err
    assert "The tools are: search." in err and "may bring 2 guests" in err
    assert "99" not in err


@pytest.mark.parametrize("mock", [mock for mock in MOCKS if mock is not OpenAI])
def test_no_provider_objects_to_its_requests(api, agent, mock):
    api.rule = mock()
    assert agent()[:2] == (0, "Onhava\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_it_reads_any_usual_encoding_and_names_what_it_skips(api, agent, encoding):
    Path("fees.txt").write_bytes("Room 7 costs £5 at the café.\r\n".encode(encoding))
    Path("photo.txt").write_bytes(bytes(range(256)) * 4)
    Path("empty.md").touch()
    api.replies = [reply("Action: search[7]")]
    code, _, err = agent(".")
    assert code == 0 and "[fees.txt] Room 7 costs £5 at the café." in err
    assert "Skipped photo.txt" in err and "empty.md" not in err


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ((200, {"choices": []}), "no reply"),
        ((200, {"error": {"message": f"No credit on {KEY}"}}), "No credit"),
        ((200, "<html>Log in</html>"), "Log in"),
        (error(401, f"Wrong key: {KEY}"), "Wrong key"),
        (error(401, f"Wrong key: {KEY[:12]}****{KEY[-4:]}"), "Wrong key"),
    ],
)
def test_a_failure_is_one_line_without_the_key(api, agent, fault, words):
    api.faults = [fault]
    code, out, err = agent()
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert words in err and KEY[:12] not in err
