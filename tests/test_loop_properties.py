"""What holds whatever a model does."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from course_lib import build_agent
from course_lib.agents import prompts
from course_lib.agents.aids import AIDS
from course_lib.agents.deciders import END_OF_THOUGHT
from course_lib.models.scripted import ScriptedModel

INSTRUCTIONS = "Mind the gap."
PIECES = [
    *[
        "Thought: ",
        "Thought: I need a page.",
        "Action: ",
        "Action: search[a]",
        "Action Input: b",
        "search(a)",
        "\n",
        " ",
    ],
    *[
        "Final Answer: ",
        "Final Answer: 42",
        "Observation: made up",
        "<think>",
        "</think>",
        "<tool_call>",
        "```",
    ],
    *[
        '{"name": "search", "arguments": {"query": "c"}}',
        '{"answer": 1}',
        '{"answer": ""}',
        "Action: finish[]",
    ],
]
names, ids = (
    st.sampled_from(["search", "search", "teleport", ""]),
    st.sampled_from(["a", "b", "call_0", "", None]),
)
arguments = st.sampled_from(
    [{"query": "a"}, {"query": "b"}, {"query": "fail"}, {"query": [1]}, {"x": None}, {}]
)
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=4).map(
    "\n".join
)
replies = st.builds(
    AIMessage,
    content=texts | texts.map(lambda text: [{"type": "text", "text": text}]),
    tool_calls=st.lists(
        st.fixed_dictionaries({"name": names, "args": arguments, "id": ids}), max_size=3
    )
    | st.just([]),
    invalid_tool_calls=st.lists(
        st.fixed_dictionaries({"name": names, "args": st.just("{"), "id": ids}),
        max_size=1,
    ),
    response_metadata=st.sampled_from(["stop"] * 5 + ["length"]).map(
        lambda why: {"finish_reason": why}
    ),
)
scripts, limits = st.lists(replies, min_size=1, max_size=8), st.integers(1, 4)
seeded = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def play(kind, script, max_steps, aids="none"):
    """The run, the model, and the number of model calls before each use of the tool."""
    model, used = ScriptedModel(script), []

    @tool
    def search(query: str) -> str:
        """Find a page."""
        used.append(len(model.requests))
        if query == "fail":
            raise RuntimeError("no")
        return f"page {query}: 42"

    options = {"instructions": INSTRUCTIONS, "aids": AIDS[aids]}
    agent = build_agent(kind, model, [search], max_steps, **options)
    return agent.run("What?"), model, used


@seeded
@given(
    st.sampled_from(["direct", "cot", "text", "native", "two-node"]), scripts, limits
)
def test_the_loop_ends_by_name_and_gives_every_call_one_result(kind, script, max_steps):
    run, model, _ = play(kind, script, max_steps)
    assert run.stop_reason in ("answered", "max_steps", "repeating", "bad_output")
    assert (run.answer is not None) == (run.stop_reason == "answered")
    if run.answer is not None:
        assert run.answer.strip() and not run.answer.startswith("<tool_call>\n{")
    assert (
        run.usage.model_calls
        == len(model.requests)
        <= max_steps * (2 if kind == "two-node" else 1)
    )
    for messages in [run.messages, *model.requests]:
        asked = [
            call["id"]
            for message in messages
            for call in getattr(message, "tool_calls", [])
        ]
        assert asked == [
            message.tool_call_id for message in messages if message.type == "tool"
        ]
        assert all(asked) and len(set(asked)) == len(asked)
        assert not any(
            getattr(message, "invalid_tool_calls", None) for message in messages
        )


@seeded
@given(scripts, limits, st.sampled_from(list(AIDS)))
def test_the_two_node_guarantee(script, max_steps, aids):
    """The scripted model ignores `tool_choice`, as Ollama does."""
    run, model, used = play("two-node", script, max_steps, aids)
    thought = ""
    for event in run.events:
        if event.kind == "thought":
            thought = event.text
        elif event.kind == "tool_call":
            assert thought.strip(), "an action had no Thought of its own"
            thought = ""
    assert len(used) == len(set(used)), "one reply ran two tools"
    thinking = [options["stop"] == END_OF_THOUGHT for options in model.options]
    assert thinking[0] and not any(thinking[calls - 1] for calls in used), (
        "think ran a tool"
    )
    earlier = [message for request in model.requests for message in request[1:-1]]
    history = json.dumps([message.text for message in run.messages + earlier])
    assert prompts.THINK not in history and prompts.ACT not in history
    assert not any(INSTRUCTIONS in message.text for message in run.messages)


def test_a_signed_thinking_block_stays_first_in_its_turn():
    thinking, call = (
        {"type": "thinking", "thinking": "Hm.", "signature": "s"},
        {"id": "a", "name": "search"},
    )
    acting = AIMessage(
        [thinking, {"type": "tool_use", **call}],
        tool_calls=[{**call, "args": {"query": "a"}}],
    )
    _, model, _ = play("two-node", ["Look.", acting, "Found.", "Final Answer: 42"], 3)
    turn = next(
        message for message in model.requests[-1] if isinstance(message.content, list)
    )
    assert turn.content[0] == thinking and [
        block["type"] for block in turn.content[1:]
    ] == ["text", "tool_use"]
