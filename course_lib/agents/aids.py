"""Aids: all that helps a small model, as data. The defaults are no help at all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from course_lib.agents.errands import ERRANDS
from course_lib.agents.examples import EXAMPLES, Example
from course_lib.agents.reading import READING

ACTIONS = (
    "Write an action as Action: tool[input], then stop and wait for its Observation. "
    "Give several arguments as one JSON object. The actions are:"
)


@dataclass(frozen=True)
class Aids:
    # The system prompt: the rules, and then one format, by the kind of agent.
    rules: str = (
        "Use your tools when they help. Never guess a fact that they could give you. "
        "If one cannot be found, say that it is unknown."
    )
    native_format: str = ""
    text_format: str = (
        'Reply with a "Thought:" line, then one "Action:" line or a "Final Answer:". '
        + ACTIONS
    )
    act_format: str = 'Reply with one "Action:" line or a "Final Answer:". ' + ACTIONS

    # The conversation.
    examples: Sequence[Example] = ()
    own_tools: str = (  # said if an example uses a tool that the agent lacks
        "The examples are over, and their tools are gone. Use only these: {}."
    )
    # List the tools and the instructions after the examples, just before the first
    # question. Actions are then text, for `two-node` too, and so is finish[answer].
    briefing: bool = False
    preface: str = ""  # said just before the first question
    question_label: str = ""
    remind: bool = False  # repeat a short question after each tool result

    # The reply.
    stop_at_observation: bool = False  # saves time, but can cut an answer short
    lenient: bool = False  # expect labels, and drop what runs on after an answer
    check_support: bool = False  # query a name or number that no result held
    check_plan: bool = False  # query an answer that leaves a noted name unopened
    rethink: bool = False  # sample a doubtful step again; see rethinking.py
    mind_repeats: bool = False  # do not run a call twice in a row, and say so

    native: "Aids | None" = None  # what `native` gets in place of these

    # The server and its chat template. A task's aids leave these as they are.
    prefill: bool = False  # it goes on with a reply that we begin
    any_order: bool = False  # a user's turn may follow any other
    example_reasoning: bool = False  # when thinking, it takes Thoughts as reasoning


# For following a chain of names from page to page. The lessons are recorded with these.
LOOK_UP = Aids(
    rules=(
        "Answer the question with your tools, one fact at a time, "
        "from the inside of the question out.\n"
        "Never guess a fact. "
        'If the tools cannot supply one, the Final Answer is "unknown".'
    ),
    native_format=(
        'Reply with a "Thought:" line, then a tool call or a "Final Answer:" line.'
    ),
    text_format=(
        'Reply with a "Thought:" line, then one "Action:" line '
        'or a "Final Answer:" line. The actions are:'
    ),
    act_format=(
        'Reply with one "Action:" line or a "Final Answer:" line. The actions are:'
    ),
    examples=tuple(EXAMPLES),
    question_label="Question: ",
    remind=True,
    stop_at_observation=True,
    lenient=True,
    check_support=True,
    check_plan=True,
    mind_repeats=True,
)

# A tool asks for one of these with `metadata={"aids": NAME}`, or gives its own value.
TASKS = {"look-up": LOOK_UP, "reading": replace(LOOK_UP, examples=tuple(READING))}

# For a small model with any other tools.
SMALL = Aids(
    rules=(
        "You carry out the user's request with tools. "
        "Never invent an id, an address or a fact: use what the request says, "
        "or get it with a tool. For a question, change nothing."
    ),
    native_format=(
        'Each reply is one "Thought:" line, and then one tool call or '
        '"Final Answer:" and your reply to the user.'
    ),
    text_format=(
        'Each reply is one "Thought:" line and then one "Action:" line, which calls '
        "one tool. The last action is finish[your reply to the user]."
    ),
    act_format=(
        'Each reply is one "Action:" line, which calls one tool. '
        "The last action is finish[your reply to the user]."
    ),
    examples=tuple(ERRANDS),
    briefing=True,
    question_label="Request: ",
    stop_at_observation=True,
    lenient=True,
    rethink=True,
    mind_repeats=True,
    # Shown these examples as tool calls, the reference model reports work undone.
    native=Aids(
        rules="You are a helpful assistant. Use the tools when they are needed.",
        lenient=True,
        mind_repeats=True,
    ),
)

# A model names its default in its field `aids`.
AIDS = {
    "none": Aids(),
    "small": SMALL,
    "reference": replace(SMALL, prefill=True, any_order=True, example_reasoning=True),
}
