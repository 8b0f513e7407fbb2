"""Each rule of the diagnosis, on runs of the real loop with a scripted model."""

import random

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from course_lib import (
    Atlas,
    CourseError,
    Question,
    Run,
    build_agent,
    calculator,
    diagnose,
    get_model,
)
from course_lib.agents.examples import Example
from course_lib.display import explain
from course_lib.evaluation.diagnosis import CAUSES
from course_lib.evaluation.labelled import Labelled, agreement, labelled_runs
from course_lib.evaluation.steps import steps_of
from course_lib.models.scripted import ScriptedModel
from course_lib.tools.pages import Pages

PAGES = Pages(
    {
        "Fell Race": "The Fell Race starts in Tarn. It was won by Ida Roe.",
        "Ida Roe": "Ida Roe lives in Hythe. She was born in 1950. She married in 1975.",
        "Tarn": "Tarn was founded in 1400.",
    }
)
QUESTION = Question(
    "q",
    "When was the winner of the Fell Race born?",
    "1950",
    2,
    ("Fell Race", "Ida Roe"),
)
RACE = "Thought: Steps: Fell Race, its winner.\nAction: search[Fell Race]"
WINNER = "Thought: Its winner is Ida Roe. Next: her birth.\nAction: search[Ida Roe]"
TOWN = "Thought: It starts in Tarn.\nAction: search[Tarn]"
SUM = "Action: calculator[1 + 2]"
RIGHT = "Thought: She was born in 1950. No steps left.\nFinal Answer: 1950"


def play(*replies, tools=(PAGES.search, PAGES.lookup, calculator)):
    return build_agent("text", ScriptedModel(replies), tools, check_support=False).run(
        QUESTION.text
    )


def found(run, question=QUESTION):
    return [(finding.cause, finding.step) for finding in diagnose(run, question)]


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([RACE, WINNER, RIGHT], []),
        ([RACE, TOWN, WINNER, RIGHT], []),  # a detour that comes back
        ([RACE, TOWN, "Final Answer: 1400"], [("left the path", 2)]),
        (
            [RACE, "Action: search[birth year]", "Final Answer: unknown"],
            [("left the path", 2)],
        ),
        (
            ["Action: search[zzz]", RACE, "Final Answer: Ida Roe"],
            [("answered too early", 3)],
        ),
        (
            [RACE, "Final Answer: 1961"],
            [("answered too early", 2), ("unsupported answer", 2)],
        ),
        ([RACE, WINNER, "Final Answer: 1975"], [("ignored Observation", 3)]),
        (
            [RACE, "Action: search[the fell race winner]", WINNER, RIGHT],
            [("repeated query", 2)],
        ),
        ([RACE, WINNER, "Action: lookup[in 19]", "Action: lookup[in 19]", RIGHT], []),
        (
            [
                "Thought: I need to use a tool.\nAction: search[Fell Race]",
                WINNER,
                RIGHT,
            ],
            [("hollow Thought", 1)],
        ),
        (
            [RACE, WINNER, "Thought: 1950\nAction: search[Tarn]", RIGHT],
            [("hollow Thought", 3)],
        ),
        ([RACE, "Thought: Next: her age.\nAction: search[Ida Roe]", RIGHT], []),
        (
            [RACE, "Thought: I need Tarn.\nAction: search[Ida Roe]", RIGHT],
            [("mismatched Thought", 2)],
        ),
        (
            [
                RACE,
                "Thought: Ida Roe won. No steps left.\nAction: search[Ida Roe]",
                RIGHT,
            ],
            [("mismatched Thought", 2)],
        ),
        (
            [RACE, WINNER, "Thought: Next: her birth.\nFinal Answer: 1950"],
            [("mismatched Thought", 3)],
        ),
        (
            [RACE, RACE.replace("[Fell Race]", "[Ida Roe]"), RIGHT],
            [("repeated Thought", 2)],
        ),
        (
            [RACE, "Thought: Ida Roe is from Oslo.\nAction: search[Ida Roe]", RIGHT],
            [("unsupported Thought", 2)],
        ),
    ],
)
def test_each_cause_is_found_at_its_step(replies, expected):
    assert found(play(*replies)) == expected


def test_a_wrong_turn_quotes_the_sentence_that_showed_the_way():
    message = diagnose(play(RACE, TOWN, "Final Answer: 1400"), QUESTION)[0].message
    assert (
        "Hop 2 of 2" in message
        and "It was won by Ida Roe." in message
        and "opened Tarn" in message
    )


def test_an_invented_name_is_quoted_whole():
    [finding] = diagnose(play(RACE, "Final Answer: Zed Marsh, in 1961"))
    assert finding.message.endswith("holds Zed Marsh, 1961.")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            "Thought: Its winner is Max Dunn.\nAction: search[Tarn]",
            "copied its example",
        ),
        ("Final Answer: Osprey", "copied its example"),
        ("Final Answer: 1874", "copied its example"),
        ("Final Answer: 64", "unsupported answer"),  # too short to be more than chance
        ("Final Answer: Lake Zed", "unsupported answer"),  # one word in common
    ],
)
def test_a_name_from_a_worked_example_is_copied_and_not_invented(reply, cause):
    findings = found(play(RACE, reply, "Final Answer: unknown"), None)
    assert findings == [(cause, 2)]


def test_your_own_examples_replace_the_librarys():
    run = play(RACE, "Final Answer: It was Zed Marsh or Max Dunn")
    mine = [Example("Who won?", [], "He did.", "Zed Marsh")]
    copied, invented = diagnose(run, examples=mine)
    assert copied.message.endswith("only a worked example holds Zed Marsh.")
    assert invented.message.endswith("no Observation holds Max Dunn.")


@pytest.mark.parametrize(
    "call",
    [
        '{"name": "search", "arguments": {"query": "Ida Roe"}}',
        '[TOOL_CALLS]search[ARGS]{"query": "Ida Roe"}',
    ],
)
def test_a_call_that_a_loop_took_for_its_answer_is_not_an_ignored_observation(call):
    messages = play(RACE, WINNER, RIGHT).messages[:-1]
    run = Run.from_messages([*messages, AIMessage(call)])
    assert found(run) == [("call written as text", 3)]


@pytest.mark.parametrize(
    ("replies", "where"),
    [
        ([RACE, WINNER, "Final Answer: 1975"], "at step 3"),
        ([RACE, WINNER, TOWN, "Final Answer: 1400"], "somewhere in steps 3 to 4"),
        ([RACE, SUM, "Final Answer: 3"], "somewhere in steps 2 to 3"),
        ([RACE, TOWN, SUM, "Final Answer: 3"], "at step 2"),
    ],
)
def test_a_rule_that_cannot_know_the_step_says_so(replies, where):
    run = play(*replies)
    finding = diagnose(run, QUESTION)[0]
    assert finding.where == where
    assert finding.sure == where.startswith("at")
    assert where in explain(run, QUESTION).text


def test_the_real_run_that_adds_the_wrong_number_is_doubted_from_that_step():
    atlas = Atlas()
    question = atlas.questions(30)[6]
    run = build_agent("text", get_model("replay"), atlas.tools).run(question.text)
    assert str(diagnose(run, question)[0]).startswith("Somewhere in steps 3 to 7, ")


def test_a_loop_is_blamed_before_the_stop_that_it_caused():
    causes = [cause for cause, _ in found(play(RACE))]
    assert list(dict.fromkeys(causes)) == [
        "repeated query",
        "no answer",
        "repeated Thought",
    ]


def test_a_retry_after_a_tool_error_is_no_repeat():
    results = iter([None, "1950"])

    @tool
    def search(query: str) -> str:
        """Fails once."""
        return next(results).strip()

    run = play(
        "Action: search[Ida]",
        "Action: search[Ida]",
        "Final Answer: 1950",
        tools=[search],
    )
    assert run.events[2].error and found(run, None) == []


def test_a_wrong_sum_from_the_right_pages_is_a_wrong_conclusion():
    age = Question("q", "At what age did Ida Roe marry?", "25", 1, ("Ida Roe",))
    run = play(
        "Action: search[Ida Roe]",
        "Action: calculator[1975 + 1950]",
        "Final Answer: 3925",
    )
    assert found(run, age) == [("wrong conclusion", 3)]


def test_a_second_attempt_repeats_nothing_and_a_failed_server_is_not_the_agents_fault():
    run = play(RACE, WINNER, RIGHT)
    assert found(Run.combine([run, run], "1950")) == []
    assert found(Run(run.messages[:3], None, "model_error", "401")) == [
        ("model error", 1)
    ]
    assert found(Run([], None, "bad_output")) == [("no answer", 1)]


def test_parallel_calls_of_another_loop_are_one_step():
    calls = [{"name": "search", "args": {"query": "Tarn"}, "id": name} for name in "ab"]
    results = [ToolMessage("Founded in 1400.", tool_call_id=name) for name in "ab"]
    run = Run.from_messages(
        [
            HumanMessage("When?"),
            AIMessage("", tool_calls=calls),
            *results,
            AIMessage("1400"),
        ]
    )
    assert found(run, None) == [("repeated query", 1)]


def test_any_run_gets_findings_about_its_own_steps_and_a_wrong_one_gets_some():
    rng = random.Random(0)
    replies = [
        RACE,
        WINNER,
        TOWN,
        RIGHT,
        "",
        "?",
        "Action: calculator[1/0]",
        "Final Answer: unknown",
        "Action: x[]",
    ]
    for _ in range(30):
        run = play(*rng.choices(replies, k=6))
        steps, findings = steps_of(run), diagnose(run, QUESTION)
        assert [event for step in steps for event in step.events] == run.events
        assert all(1 <= finding.step <= len(steps) for finding in findings)
        assert findings or run.answer == "1950"


def test_the_view_marks_the_step_and_keeps_text_as_text():
    view = explain(play(RACE, "Final Answer: <b>Zed</b>"), QUESTION)
    assert view.text.startswith("Diagnosis: answered too early, at step 2.")
    assert view.text.index("-- step 2") < view.text.index("▲ answered too early")
    assert "<b>Zed" not in view.html and "&lt;b&gt;Zed" in view.html


def test_the_wrong_arguments_get_a_clear_error():
    with pytest.raises(CourseError, match="takes a Run"):
        diagnose(play(RIGHT), QUESTION.text)


def test_agreement_counts_a_finding_only_at_its_labelled_step():
    run = play(RACE, RACE, RACE, WINNER, RIGHT)  # the rule fires at steps 2 and 3
    rows = agreement(
        [
            Labelled(
                "text", QUESTION, run, {("repeated query", step) for step in (3, 4, 5)}
            )
        ]
    )
    row = next(row for row in rows if row["Finding"] == "repeated query")
    assert (row["Runs"], row["Precision"].value, row["Recall"].value) == (
        1,
        1 / 2,
        1 / 3,
    )


def test_every_stored_label_names_a_cause_and_a_step_of_its_run():
    runs = labelled_runs()
    assert len(runs) == 210 and sum(len(steps_of(one.run)) for one in runs) == 871
    assert all(
        cause in CAUSES and step <= len(steps_of(one.run))
        for one in runs
        for cause, step in one.labels
    )
