"""Lesson 10's agent.py, run as a learner runs it, against a loopback server."""

import subprocess
import sys

from isolation import ROOT, isolated
from model_server import reply

pytest_plugins = ["model_server"]
WITHOUT_COURSE = "import runpy, sys; sys.modules['course_lib'] = None; runpy.run_path('agent.py', run_name='__main__')"


def test_it_recovers_searches_and_answers_without_the_course(api):
    texts = [
        "Hmm.",
        "Action: browse[guests]",
        "Thought: Guests.\nAction: search[guests]\nObservation: 99\nFinal Answer: 99",
        "Thought: Two.\nFinal Answer: 2 (handbook.md)",
    ]
    api.replies = [reply(text) for text in texts]
    command = [sys.executable, "-c", WITHOUT_COURSE, "sample_docs", "How many guests?"]
    env = isolated(AGENT_BASE_URL=api.url)
    result = subprocess.run(
        command, cwd=ROOT / "notebooks", env=env, capture_output=True, encoding="utf-8"
    )
    assert (result.returncode, result.stdout) == (0, "2 (handbook.md)\n"), result.stderr
    assert (
        "The tools are: search." in result.stderr
        and "may bring 2 guests" in result.stderr
    )
    assert "99" not in result.stderr
