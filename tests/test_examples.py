"""Which aids and worked examples an agent gets, and with which tools."""

import re
from dataclasses import replace

import pytest
from langchain_core.tools import StructuredTool
from pydantic import create_model

from benchmarks.toolboxes import SEALED, TUNING
from course_lib import Aids, Atlas, CourseError, build_agent, get_model
from course_lib.agents.aids import AIDS, LOOK_UP
from course_lib.agents.errands import ERRANDS
from course_lib.agents.examples import EXAMPLES, Example, Step
from course_lib.agents.reading import READING
from course_lib.agents.records import RECORDS
from course_lib.models.scripted import ScriptedModel


def tool_taking(name, *arguments, **metadata):
    schema = create_model(name, **dict.fromkeys(arguments, (str, ...)))
    return StructuredTool(
        name=name,
        description="A tool.",
        args_schema=schema,
        func=lambda **_: "",
        metadata=metadata,
    )


def sent(tools, **options):
    """All that the model reads before its first reply."""
    model = ScriptedModel(["Final Answer: unknown"])
    build_agent("text", model, tools, **options).run("What?")
    return "\n".join(message.text for message in model.requests[0])


def test_the_model_says_which_aids_it_gets_and_the_options_override_it():
    def aids(model, **options):
        return build_agent("text", model, Atlas().tools, **options).aids

    reference, other = get_model("replay"), ScriptedModel([""])
    assert aids(other) == aids(reference, aids=False) == AIDS["none"]
    assert aids(other, aids=True) == LOOK_UP and not LOOK_UP.prefill
    assert aids(reference).prefill and aids(reference, aids=True).prefill
    assert aids(other, remind=True) == Aids(remind=True)
    assert aids(reference, aids=LOOK_UP, examples=[]) == replace(LOOK_UP, examples=[])
    with pytest.raises(CourseError, match="aids must be"):
        aids(other, aids="yes")


def test_a_tool_may_bring_its_own_aids_but_its_name_decides_nothing():
    def examples(name, argument, **metadata):
        tools = [tool_taking(name, argument, **metadata)]
        return build_agent("text", ScriptedModel([""]), tools, aids=True).aids.examples

    assert examples("get_order", "order_id") == examples("search", "query")
    assert examples("find", "words", aids="reading") == tuple(READING)
    assert examples("get", "id", aids=Aids(examples=RECORDS)) == RECORDS


def test_a_step_calls_the_tool_that_it_names_or_one_that_stands_for_it():
    prompt = sent([tool_taking("find_page", "title")], examples=EXAMPLES)
    assert "Action: search[Salt Lanterns]" in prompt and "calculator" not in prompt
    assert "Use only these: find_page." in prompt
    prompt = sent([tool_taking("web", "words", stands_for="search")], examples=EXAMPLES)
    assert "Action: web[Salt Lanterns]" in prompt and "Use only" not in prompt


def test_an_example_may_use_any_of_the_agents_tools():
    steps = [
        Step("A slot.", "saw", "Sunday", "next_slot"),
        Step("Book.", {"machine": "saw", "day": "Sun"}, "", "book"),
    ]
    tools = [tool_taking("next_slot", "machine"), tool_taking("book", "machine", "day")]
    prompt = sent(tools, examples=[Example("When?", steps, "Found.", "Sunday")])
    assert "Action: next_slot[saw]" in prompt
    assert 'Action: book[{"machine": "saw", "day": "Sun"}]' in prompt
    assert "The examples are over" not in prompt


def test_the_general_examples_use_no_toolbox_s_tool_and_give_away_no_answer():
    shown = str(ERRANDS)
    for box in (make_box() for make_box in (*TUNING, *SEALED)):
        assert not {tool.name for tool in box.tools} & set(re.findall(r"\w+", shown))
        golds = [task.gold for task in box.tasks if len(task.gold) > 5]
        assert not [gold for gold in golds if gold in shown]
