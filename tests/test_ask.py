"""`react-course ask`: aids, approval at the terminal, and the streamed answer."""

import json

import pytest
from click.testing import CliRunner
from langchain_core.tools import tool
from model_server import QUESTION, action, reply

from course_cli.main import main

pytest_plugins = ["model_server"]


@pytest.fixture
def ask(api, monkeypatch):
    monkeypatch.setenv("COURSE_BASE_URL", api.url)
    command = ["ask", QUESTION, "--model", "openai-compatible:mock"]
    return lambda *more, typed="": CliRunner().invoke(main, [*command, *more], typed)


def test_aids_are_off_for_a_hosted_model_until_asked_for(api, ask):
    ask()
    assert len(api.requests[-1].body["messages"]) == 2
    ask("--aids")
    assert len(api.requests[-1].body["messages"]) > 10


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize("typed", ["y\n", "n\n", "\n", ""])
def test_a_web_query_waits_for_a_yes_when_files_are_open(
    api, ask, tmp_path, monkeypatch, typed, form
):
    searched = []

    @tool
    def web_search(query: str) -> str:
        """Search the web."""
        searched.append(query)
        return "Onhava"

    monkeypatch.setattr("course_cli.jobs.web_search_tool", lambda: web_search)
    (tmp_path / "pay.txt").write_text("Ida earns 90.", encoding="utf-8")
    api.replies = [action("text", "web_search", "Ida earns 90")]
    result = ask("--docs", str(tmp_path), "--web", *form, typed=typed)
    assert "Allow web_search[Ida earns 90]?" in result.stderr
    assert result.exit_code == 0 and len(searched) == (typed == "y\n")
    assert not form or json.loads(result.stdout)["answer"] == "Onhava"


def test_the_answer_is_streamed_once_and_safely_after_its_thought(api, ask):
    api.replies = [reply("Thought: Easy.\nFinal Answer: It is \x1b[2JOnhava,\na city.")]
    assert ask().stdout.splitlines()[1:5] == [
        "Thought:     Easy.",
        r"Answer:      It is \x1b[2JOnhava,",
        "             a city.",
        "",
    ]
    assert api.requests[-1].body["stream"]
