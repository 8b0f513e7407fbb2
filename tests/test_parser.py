import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib.agents.parser import (
    Action,
    Final,
    ParseError,
    parse_step,
    split_reasoning,
)

HERE = Path(__file__).parent
CASES = [
    json.loads(line)
    for line in (HERE / "parser_cases.jsonl").read_text(encoding="utf-8").splitlines()
]
REAL = HERE.parents[1] / "shared/data/react_fever/react_fever_trajectories.jsonl"
TOOLS = ["search", "lookup", "python", "Ferry_Fare"]
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_one_case_of_each_kind(case):
    expect = case["expect"]
    if "error" in expect:
        with pytest.raises(ParseError):
            parse_step(case["text"], case["tools"])
    else:
        step = (
            Final(expect["final"])
            if "final" in expect
            else Action(expect["action"], expect["input"])
        )
        assert parse_step(case["text"], case["tools"]) == step


@pytest.mark.parametrize(
    "text",
    [
        "Action 3: \n\nSearch[Vael]",
        "Action 1: search\nAction 1 Input: Vael",
        "Action #1: search\nAction Input 1: Vael",
        "**Action**: search\n**Action Input**: Vael\n**",
        "**Action: search**\n**Action Input: Vael**",
        "__Action:__ **search**[Vael]",
        "### Action:\nsearch\n### Action Input:\nVael\n### Observation:\nA river.",
        "1. Thought: Go.\n2. Action: search\n3. Action Input: Vael\n4. Thought: Wait.",
        "  action : SEARCH\n  action_input : 'Vael'",
        "Action: search\n  Action Input: Vael",
        "Action: search Action Input: Vael",
        "\ufeffAction: search\rAction Input: “Vael”\r",
        "Action：search\nAction Input：Vael",
        "Action：search（Vael）",
        "Here:\n```text\nAction: search\nAction Input: Vael\n```\nThat is my step.",
        "Action:\n```\nsearch[Vael]\n```",
        "Action: search\nAction Input:\n```\nVael\n```\nDone.",
        "```\nAction: search\nAction Input:\n```\nVael\n```\n```",
        "Action: search\nAction Input: Vael\n```",
        "Action: `search[Vael]`",
        "Action: [search]\nAction Input: `Vael`",
        "Action: Use the Search tool.\nAction Input: Vael",
        "Action: search (for the river)\nAction Input: Vael",
        "Action: search()\nAction Input: Vael",
        "Action: search[Vael]\nAction Input: Vael",
        "Action: functions.search(query='Vael')",
        "Action: search(Vael)",
        "Action: search [ Vael ], and then lookup[length].",
        "Action: search\nAction Input: Vael\n\nThis should give me its length.",
        "Action: search\nAction Input: Vael\nOnce I have it I can answer.",
        'Action: search\nAction Input: "Vael"\nRivers have pages.',
        "Action: search\nAction Input: Vael\nObservation 1",
        "Action: search\nAction Input: Vael\n Observation: A river.",
        "Action: search\nAction Input: Vael\nAction: lookup[x]",
        "Action: search[Vael]\nAction: lookup\nAction Input: x",
        "Action: search[Vael]\nFinal Answer: 3",
        "Final Answer: no\n</think>Action: search[Vael]",
        "<think>a</think><think>\nAction: lookup[x]\n</think>Action: search[Vael]",
        "<think>a</think>Action: search[Vael]\nObservation: 3\n"
        "<think>b</think>Final Answer: 3",
        "Thought: No Final Answer: yet.\n`Action: lookup[x]` would fail.\n"
        "Action: search[Vael]",
        "<|im_start|>assistant\nAction: search\nAction Input: Vael<|im_end|>\n"
        "<|im_start|>user\nThanks",
        "<s>Action: search\nAction Input: Vael </s>",
        "Action: search\nAction Input: Vael<｜end▁of▁sentence｜>",
    ],
)
def test_other_ways_to_write_one_action(text):
    assert parse_step(text, TOOLS) == Action("search", "Vael")


@pytest.mark.parametrize(
    "value",
    [
        '"Grey Heron" or "Blue Heron"',
        '"Grey Heron" owner',
        '12" records',
        "'Tis the season",
        "*.txt",
        '"""Add."""\nprint(1 + 1)',
        "a[b[0]] (c)",
        'print("]")',
        '{\n  "action": "a ] }",\n  "n": [1, 2]\n}',
        "{'not': json}",
        "class Step:\n    action: str\n\n# Thought: none\nprint(Step)",
        "Dear Ann,\n\nI will come on Monday.\nThis should suit you.",
    ],
)
@pytest.mark.parametrize(
    "form", ["Action: ferry fare[{}]", "Action: ferry-fare\nAction Input: {}\n"]
)
def test_input_comes_back_as_written(form, value):
    assert parse_step(form.format(value), TOOLS) == Action("Ferry_Fare", value)


@pytest.mark.parametrize(
    ("text", "step"),
    [
        (
            'Action: search("ships named \\"Heron\\" :)")',
            Action("search", 'ships named "Heron" :)'),
        ),
        ("Action: search['Winter's Tale']", Action("search", "Winter's Tale")),
        (
            'Action: search\nAction Input: {"a": 1}\nThe fare comes next.',
            Action("search", '{"a": 1}'),
        ),
        (
            "Action: python\nAction Input: ```python\nif a:\n    b()\n```",
            Action("python", "if a:\n    b()"),
        ),
        ("Action: Finish\nAction Input: 42", Final("42")),
        ("Action: Final Answer: 42", Final("42")),
        ("Action: None\nFinal Answer: 42", Final("42")),
        ("Action: finish\nFinal Answer: 42", Final("42")),
        ("Final Answer: The Old\nObservatory", Final("The Old\nObservatory")),
        ("**Final Answer: 42**", Final("42")),
        ("Final Answer:\n42\n\n---\nQuestion: Next?", Final("42")),
        ("```\nFinal Answer: 42\n```\nAnything else?", Final("42")),
        (
            "Final Answer: Run\n```\nls\n```\nand wait.",
            Final("Run\n```\nls\n```\nand wait."),
        ),
        (
            "Final Answer: Two genres:\n- Action: 3\n- Drama: 4",
            Final("Two genres:\n- Action: 3\n- Drama: 4"),
        ),
    ],
)
def test_other_steps(text, step):
    assert parse_step(text, TOOLS) == step


@pytest.mark.parametrize(
    "text",
    [
        " \n<|im_end|>",
        "Action:",
        "Action: N/A\nAction Input: N/A",
        "Action: search",
        "Action: search[Vael [town]",
        "Action: search[Vael\nObservation: [1]]",
        "Action: search[a] b]",
        "Action: python(2 + 3) * 4",
        'Action: search[" "]',
        "Action: search\nAction Input:\nObservation: A river.",
        'Action: search\nAction Input: "Fen Wa',
        'Action: search\nAction Input: {"origin": "Ald',
        "Action: python\nAction Input:\n```python\nx = 1",
        "Action: search[query]\nAction Input: Vael",
        "Action: search\nAction: lookup\nAction Input: x",
        "Action: research[Vael]\nAction: search[Vael]",
        "Action: search or lookup\nAction Input: Vael",
        "Action: finish[]",
        "Final Answer:\nQuestion: Next?",
        "Thought: I could write Action: search[Vael] here.",
        "Thought: Look.\nObservation: It is 3.\nFinal Answer: 3",
        "<think>\nFinal Answer: 3\n</think>",
        "<think>a</think>\n<think>\nFinal Answer: 3",
    ],
)
def test_doubtful_steps_are_refused(text):
    with pytest.raises(ParseError, match="Write"):
        parse_step(text, TOOLS)


def test_thought_and_reasoning_are_kept_apart():
    text = "<think>\nHmm.\n</think>\n**Thought 1:** Open it.\n"
    text += "Action: search[Vael]<|im_end|>"
    assert parse_step(text, TOOLS).thought == "Open it."
    assert split_reasoning(text) == (
        "Hmm.",
        "**Thought 1:** Open it.\nAction: search[Vael]",
    )
    assert split_reasoning("<think>Hmm") == ("Hmm", "")


@quick
@given(
    value=st.lists(
        st.sampled_from(["Vael", "é", "[town]", "(1)", "it's", 'a "b"', "Action:"]),
        max_size=5,
    ),
    label=st.sampled_from(["{}: ", "**{}:** ", "**{} 2**: ", "{}：", "- {}: "]),
    case=st.sampled_from([str, str.upper, str.lower]),
    form=st.sampled_from(
        ["{action}Search[{value}]", "{action}`search`\n{input}{value}"]
    ),
    before=st.sampled_from(
        ["", "Thought: Go.\n", "<think>\nAction: lookup[x]\n</think>\n"]
    ),
    fence=st.sampled_from(["{}", "```\n{}\n```"]),
    after=st.sampled_from(
        ["", "<|eot_id|>", "\nObservation: 3\nFinal Answer: 3", "\nAction: lookup[x]"]
    ),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_kinds_combine(value, label, case, form, before, fence, after, newline):
    value = " ".join(["the", *value])
    step = form.format(
        action=label.format(case("Action")),
        input=label.format(case("Action Input")),
        value=value,
    )
    assert parse_step(
        (before + fence.format(step) + after).replace("\n", newline), TOOLS
    ) == Action("search", value)


PIECES = [
    "\nAction: ",
    "\nAction Input:",
    "\nFinal Answer:",
    "search",
    "finish",
    "<think>",
    "</think>",
    "```",
    "**",
]


@quick
@given(
    st.lists(st.sampled_from([*PIECES, *"[](){}\"'\\\n x"]) | st.text(max_size=3)).map(
        "".join
    )
)
def test_any_text_gives_a_usable_step_or_a_parse_error(text):
    with suppress(ParseError):
        step = parse_step(text, TOOLS)
        assert (
            step.answer.strip()
            if isinstance(step, Final)
            else step.tool in TOOLS and step.input.strip()
        )


@pytest.mark.skipif(
    not REAL.exists(), reason="the ReAct authors' FEVER trajectories are not here"
)
def test_real_steps():
    rows = map(json.loads, REAL.read_text(encoding="utf-8").splitlines())
    steps = [step for row in rows for step in row["steps"] if step["tool"]]
    right = sum(
        parse_step(step["text"], TOOLS)
        == (
            Final(step["tool_input"])
            if step["tool"] == "finish"
            else Action(step["tool"], step["tool_input"])
        )
        for step in steps
    )
    assert right / len(steps) >= 0.995
