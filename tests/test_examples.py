"""Which worked examples an agent is shown, and with which tools."""

import pytest
from langchain_core.tools import StructuredTool
from pydantic import create_model

from benchmarks.worlds.college import College
from benchmarks.worlds.helpdesk import Helpdesk
from benchmarks.worlds.shop import Shop
from course_lib import build_agent
from course_lib.agents.examples import EXAMPLES, Example, Step
from course_lib.agents.records import RECORDS
from course_lib.models.scripted import ScriptedModel


def tool_taking(name, *arguments):
    schema = create_model(name, **dict.fromkeys(arguments, (str, ...)))
    return StructuredTool(
        name=name, description="A tool.", args_schema=schema, func=lambda **_: ""
    )


def sent(tools, **options):
    """All that the model reads before its first reply."""
    model = ScriptedModel(["Final Answer: unknown"])
    build_agent("text", model, tools, **options).run("What?")
    return "\n".join(message.text for message in model.requests[0])


@pytest.mark.parametrize("argument", ["id", "ID", "order_id", "orderId", "orderID"])
def test_a_tool_that_takes_an_id_gets_examples_with_records(argument):
    prompt = sent([tool_taking("fetch_order", argument)])
    assert RECORDS[0].question in prompt and EXAMPLES[0].question not in prompt
    assert 'Action: fetch_fee[{"boat_id": "BOAT-31", "port": "PORT-8"}]' in prompt
    assert "Use only these: fetch_order." in prompt and "calculator" not in prompt


@pytest.mark.parametrize("argument", ["name", "query", "grid", "idea"])
def test_other_tools_get_examples_with_pages(argument):
    assert "Action: fetch_book[Salt Lanterns]" in sent(
        [tool_taking("fetch_order", argument)]
    )


@pytest.mark.parametrize(
    ("names", "example"),
    [
        ("get_order get_user count_stock", "get_voyage"),
        ("find_user user_details order_details", "voyage_details"),
        ("find_user count_stock", "voyage"),
    ],
)
def test_the_examples_copy_only_a_style_that_most_tools_share(names, example):
    assert f"Action: {example}[V-204]" in sent(
        [tool_taking(name, "id") for name in names.split()]
    )


def test_examples_that_are_given_are_kept():
    tools = [tool_taking("fetch_order", "order_id")]
    assert RECORDS[0].question not in sent(tools, examples=EXAMPLES) + sent(
        tools, examples=[]
    )


def test_an_example_may_use_any_of_the_agents_tools():
    steps = [
        Step("A slot.", "saw", "Sunday", "next_slot"),
        Step("Book.", {"machine": "saw", "day": "Sun"}, "", "book"),
    ]
    tools = [tool_taking("next_slot", "machine"), tool_taking("book", "machine", "day")]
    prompt = sent(tools, examples=[Example("When?", steps, "Found.", "Sunday")])
    assert (
        "Action: next_slot[saw]" in prompt
        and 'Action: book[{"machine": "saw", "day": "Sun"}]' in prompt
    )
    assert "The examples are over" not in prompt


@pytest.mark.parametrize("world", [Shop, College, Helpdesk])
def test_a_world_repeats_no_question_and_the_examples_give_away_no_answer(world):
    prompt, questions = sent(world().tools), world().questions()
    assert len({q.text for q in questions}) == len(questions)
    assert [
        q.answer
        for q in questions
        if q.answer and not q.answer.isdigit() and q.answer in prompt
    ] == []
