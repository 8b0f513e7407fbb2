"""The aids hold an agent to its own Thoughts, and end a search that goes nowhere."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from course_lib import build_agent
from course_lib.agents import prompts
from course_lib.agents.aids import LOOK_UP
from course_lib.agents.plan import loose_end
from course_lib.models.scripted import ScriptedModel

PAGES = {
    "Wren Hall": "Max Dunn owns it. Built in 1850.",
    "Max Dunn": "Plays the oboe.",
    "Rook Farm": "Built in 1874.",
}
OPEN = (
    "Thought: Steps: Wren Hall, its owner, their instrument.\nAction: search[Wren Hall]"
)
HASTY = "Thought: Its owner is Max Dunn. Next: their instrument.\nFinal Answer: unknown"


def search(name: str) -> str:
    """Open a page."""
    return PAGES[name]


def play(replies, kind="text", **options):
    model = ScriptedModel(replies)
    agent = build_agent(kind, model, [search], aids=LOOK_UP, **options)
    run = agent.run("Wren Hall or Rook Farm?")
    return run, [event.text for event in run.events if event.kind == "correction"]


@pytest.mark.parametrize("kind", ["text", "native", "two-node"])
def test_an_answer_is_sent_back_while_a_name_that_was_found_is_unopened(kind):
    replies = [
        OPEN,
        HASTY,
        "Thought: Look.\nAction: search[Max Dunn]",
        "Thought: Done.\nFinal Answer: oboe",
    ]
    run, corrections = play(
        [half for reply in replies for half in reply.split("\n")]
        if kind == "two-node"
        else replies,
        kind,
    )
    assert (run.answer, corrections) == ("oboe", [prompts.LOOSE_END.format("Max Dunn")])


def test_a_planned_name_counts_too():
    plan = (
        "Thought: Steps: Wren Hall, Rook Farm, their years.\nAction: search[Wren Hall]"
    )
    _, corrections = play(
        [
            plan,
            "Final Answer: Wren Hall",
            "Action: search[Rook Farm]",
            "Final Answer: Wren Hall",
        ]
    )
    assert corrections == [prompts.LOOSE_END.format("Rook Farm")]


def test_a_name_is_queried_only_once():
    run, corrections = play([OPEN, HASTY, "Action: search[Rook Farm]", HASTY])
    assert (run.answer, len(corrections)) == ("unknown", 1)


def test_what_raises_no_doubt():
    assert (
        play(
            [
                OPEN,
                "Thought: Its owner is Max Dunn. No steps left.\n"
                "Final Answer: Max Dunn",
            ]
        )[1]
        == []
    )
    assert play([OPEN, HASTY], check_plan=False)[1] == []
    assert play([OPEN, HASTY], max_steps=2)[1] == []
    assert play([OPEN, OPEN, HASTY])[1] == []
    assert (
        play(
            [
                "Thought: Steps: Marmaduke Dunn, his age.\n"
                "Action: search[Marmaduke Dunm]",
                "Final Answer: no",
            ]
        )[1]
        == []
    )


def test_a_name_is_used_by_a_call_that_leaves_out_its_label():
    def replies(name):
        return [
            f"Thought: Steps: {name}, its age.\nAction: search[Max Dunn]",
            "Final Answer: no",
        ]

    assert play(replies("Customer Max Dunn"))[1] == []
    assert play(replies("Max Dunn Memorial Hall"))[1] == [
        prompts.LOOSE_END.format("Max Dunn Memorial Hall")
    ]


def test_a_call_that_keeps_failing_is_not_left_to_run_out():
    run, _ = play(["Action: search[Nowhere]"] * 3 + ["Final Answer: unknown"])
    last_lines = [
        event.text.splitlines()[-1]
        for event in run.events
        if event.kind == "tool_result"
    ]
    assert last_lines == [
        "Error: KeyError: 'Nowhere'",
        prompts.FAILED_AGAIN,
        prompts.STUCK,
    ]


def test_the_second_repeat_asks_for_an_answer():
    run, _ = play([OPEN, OPEN, OPEN, "Final Answer: unknown"])
    last_lines = [
        event.text.splitlines()[-1]
        for event in run.events
        if event.kind == "tool_result"
    ]
    assert (run.answer, last_lines) == (
        "unknown",
        [PAGES["Wren Hall"], prompts.REPEAT, prompts.STUCK],
    )


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.sampled_from(["Steps:", " is", " the", " Max", " Dunn", ",", ".", " Next:"])
        | st.text(max_size=3)
    )
)
def test_a_loose_end_is_a_name_from_the_thought(pieces):
    name = loose_end([HumanMessage("Who?")], thought := "".join(pieces))
    assert not name or name in thought and name[0].isupper()
