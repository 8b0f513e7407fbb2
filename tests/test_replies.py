"""Any valid answer comes back whole, and no tool runs unless the reply was a call."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage
from toolbox import ACTING, results, scripted

from course_lib import build_agent
from course_lib.models.scripted import ScriptedModel

seeded = settings(max_examples=120, deadline=None, derandomize=True, database=None)
CALL = json.dumps({"name": "send", "arguments": {"to": "all"}})
NO_CHECKS = {"check_support": False, "check_plan": False}


def play(kind, *replies, **options):
    """The run, and who was written to."""
    sent = []

    def send(to: str) -> str:
        """Send an email."""
        sent.append(to)
        return "Sent."

    return scripted(kind, [send], *replies, **options).run("Well?"), sent


LINES = [
    "Summary",
    "",
    "**Observation:** the pump leaked.",
    "Observation: the pump leaked.",
    "**Action:** replace the seal.",
    "Action: replace the seal.",
    "- Thought: none",
    "## Question: why?",
    "Answer: because",
    "Models reason between <think> and </think> tags.",
    "It ends with `</think>`.",
    "Qwen ends a turn with <|im_end|> and calls in <tool_call> tags.",
    "```\n<think>\nhm\n</think>\nAction: send[all]\nFinal Answer: 3\n```",
    f"```json\n{CALL}\n```",
    "call `send(to)`",
    "send(to) takes one argument.",
    'the config is {"parameters": {"a": 1}}',
    ">=",
    "---",
    "**bold** and *starred*",
    "    indented",
    "Sie haben 25 Tage Urlaub.",
    "首都は東京です。",
    "a ] b [ c",
    'a 5" nail',
]
answers = st.lists(st.sampled_from(LINES), max_size=5).map(
    lambda lines: "\n".join(["It is so.", *lines]).strip()
)


@seeded
@given(st.sampled_from([*ACTING, "cot"]), answers, st.booleans())
def test_a_labelled_answer_comes_back_whole(kind, answer, aids):
    run, sent = play(kind, f"Final Answer: {answer}", aids=aids, **NO_CHECKS)
    assert (run.answer, sent) == (answer, [])


@seeded
@given(st.sampled_from([*ACTING, "cot"]), answers)
def test_so_does_one_with_no_label(kind, answer):
    if kind != "cot" or "Answer:" not in answer:  # which is a label, to `cot`
        run, sent = play(kind, answer)
        assert (run.answer, sent) == (answer, [])


@pytest.mark.parametrize("kind", ACTING)
@pytest.mark.parametrize(
    "answer",
    [
        ">=",
        "call `send(to)`",
        'the config is {"parameters": {"a": 1}}',
        '{"name": "Ida", "parameters": {"age": 3}}',
        "<think> opens the reasoning, and </think> closes it.",
        "</think> is the closing tag.",
        "<tool_call> is the tag that Qwen uses.",
        "**Observation:** it leaked.\n**Action:** replace the seal.",
        "Which order do you mean?",
    ],
)
def test_an_answer_may_open_like_anything(kind, answer):
    assert play(kind, answer)[0].answer == answer


@seeded
@given(
    st.sampled_from(ACTING),
    st.sampled_from(["Not sent. If you confirm, I would call", "Final Answer: Try"]),
    st.sampled_from([" {}", "\n{}\n", " `{}`", "\n```\n{}\n```\n", "\n> {}\n"]),
    st.sampled_from(
        [CALL, f"<tool_call>{CALL}</tool_call>", "Action: send[all]", 'send(to="all")']
    ),
    st.booleans(),
)
def test_a_quoted_call_is_an_answer(kind, opening, form, call, aids):
    text = f"{opening}:{form.format(call)} Shall I?"
    run, sent = play(kind, text, aids=aids, **NO_CHECKS)
    assert not sent and run.answer.endswith("Shall I?") and call in run.answer


@pytest.mark.parametrize("kind", ACTING)
@pytest.mark.parametrize("aids", [False, True])
@pytest.mark.parametrize("call", [CALL, "Action: send[all]"])
def test_an_offer_that_ends_with_its_call_runs_nothing(kind, aids, call):
    assert not play(kind, f"If you confirm, I would run:\n{call}", aids=aids)[1]


@pytest.mark.parametrize("kind", ["text", "native"])
@pytest.mark.parametrize("form", ["{}\n", "> {}\n", "```\n{}\n```\n", "{} - "])
@pytest.mark.parametrize("call", [CALL, "Action: send[all]"])
def test_nor_does_a_call_that_ends_by_asking_leave(kind, form, call):
    run, sent = play(kind, text := f"{form.format(call)}Shall I?")
    assert (run.answer, sent) == (text, [])


LEAKS = [
    '<|channel|>commentary<|message|>{"to": "all"}<|end|>',
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>commentary "
    'to=functions.send <|constrain|>json<|message|>{"to": "all"}<|call|>',
    'analysisHm.assistantcommentary to=functions.send json{"to": "all"}',
    f"<tool_call>\n{CALL}\n</tool_call>",
    f"Let me send it.<tool_call>{CALL}</tool_call>",
    "<tool_call>\n<function=send>\n<parameter=to>\nall\n</parameter>\n</function>",
    "<tool_call>send<arg_key>to</arg_key><arg_value>all</arg_value></tool_call>",
    '<|python_tag|>{"name": "send", "parameters": {"to": "all"}}<|eom_id|>',
    '<|python_tag|>send.call(to="all")',
    '<function=send>{"to": "all"}</function>',
    '[send(to="all")]',
    'send(to="all")',
    f"[TOOL_CALLS][{CALL}]",
    '[TOOL_CALLS]send[ARGS]{"to": "all"}',
    'send{"to": "all"}',
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>send\n```json\n"
    '{"to": "all"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
    '<｜DSML｜function_calls>\n<｜DSML｜invoke name="send">',
    '```tool_code\nprint(send(to="all"))\n```',
    'I will send it.\n```tool_code\nsend(to="all")\n```',
    "<start_function_call>call:send{to:<escape>all<escape>}<end_function_call>",
    '<|tool_call>call:send{to:<|"|>all<|"|>}<tool_call|>',
    "<|tool_calls_section_begin|><|tool_call_begin|>functions.send:0",
    f"```json\n{CALL}\n```",
    '{"to": "all"}',
]


@pytest.mark.parametrize("kind", ["text", "native"])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_leaked_call_is_recovered_or_asked_for_again(kind, leak):
    run, sent = play(kind, leak)
    assert run.answer == "done" and sent in ([], ["all"])


@pytest.mark.parametrize(
    "text",
    [
        "Answer: Odile",
        "Thought: I know.\nAnswer: Odile",
        "Thought: I know. Final Answer: Odile",
        "Action: FINISH[Odile]",
        'Action: finish(answer="Odile")',
        "Action: final_answer[Odile]",
        "Action: Final Answer [Odile]",
        "Action: `finish[Odile]`",
        "Action: finish: Odile",
        "Finish[Odile]",
        "Hm, so.\n</think>\n\nOdile",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant"
        "<|channel|>final<|message|>Odile<|return|>",
        "Final Answer: Odile\n\nQuestion: 2+2?\nFinal Answer: 4",
    ],
)
def test_other_ways_to_answer(text):
    assert play("text", text)[0].answer == "Odile"


def test_a_chain_of_thought_may_correct_itself_but_not_ask_itself_more():
    again = "Final Answer: Odile\n\nQuestion: 2+2?\nFinal Answer: 4"
    assert play("cot", again)[0].answer == "Odile"
    assert play("cot", "Final Answer: 3\nNo, wait.\nFinal Answer: 4")[0].answer == "4"


def test_a_question_after_a_thought_goes_to_the_user():
    run, _ = play("text", "Thought: Two orders fit.\nWhich do you mean?")
    assert run.answer == "Which do you mean?"


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ("now[]", "noon"),
        ("now", "noon"),
        ("now[{}]", "noon"),
        ("town[12345]", "'12345' 5"),
        ("town[]", "None 5"),
        ("find[cats]", "'cats' 5"),
        ('find[{"query": "cats", "limit": 2}]', "'cats' 2"),
        ("total[[1, 2]]", "3"),
        ('town[{"zip": "1"}]', "Error: There is no argument named zip."),
        ('town(zip="1")', "Error: There is no argument named zip."),
    ],
)
def test_an_input_becomes_the_right_arguments(action, result):
    def now() -> str:
        """The time."""
        return "noon"

    def town(code: str | None = None) -> str:
        """A town."""
        return f"{code!r} 5"

    def find(query: str, limit: int = 5) -> str:
        """Find."""
        return f"{query!r} {limit}"

    def total(numbers: list[int]) -> int:
        """Add."""
        return sum(numbers)

    run = scripted("text", [now, town, find, total], f"Action: {action}").run("Well?")
    assert results(run)[0].startswith(result)


@pytest.mark.parametrize(
    "arguments",
    ["{'to': 'all'}", '```json\n{"to": "all"}\n```', json.dumps('{"to": "all"}')],
)
def test_oddly_encoded_arguments_are_read(arguments):
    def send(to: str) -> str:
        """Send an email."""
        return to

    call = {"name": "send", "args": arguments, "id": "a"}
    model = ScriptedModel([AIMessage("", invalid_tool_calls=[call]), "done"])
    assert results(build_agent("native", model, [send]).run("Well?")) == ["all"]


@pytest.mark.parametrize(
    "ending",
    [
        {"finish_reason": "insufficient_system_resource"},
        {"finish_reason": "SAFETY"},
        {"stop_reason": "pause_turn"},
        {"status": "incomplete"},
    ],
)
def test_an_ending_that_is_not_known_to_be_complete_is_not_trusted(ending):
    model = ScriptedModel([AIMessage("Onh", response_metadata=ending), "Onhava"])
    assert build_agent("native", model).run("Well?").answer == "Onhava"


@pytest.mark.parametrize(
    ("answer", "stands"),
    [
        ("Hello! How can I help?", True),
        ("Sie haben 25 Tage Urlaub.", True),
        ("There are 3 files.", True),
        ("Sie haben 30 Tage Urlaub.", False),
        ("Max Dunn", False),
    ],
)
def test_the_support_check_queries_only_what_could_be_invented(answer, stands):
    def look(name: str) -> list[str]:
        """Look."""
        return ["leave: 25 days", "a.txt", "b.txt"]

    steps = ["Action: look[x]", f"Final Answer: {answer}"]
    run = scripted("text", [look], *steps, check_support=True).run("Well?")
    assert (run.answer == answer) == stands
