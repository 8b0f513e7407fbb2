"""Exercises of lesson 03: native tool calling."""

import json
from random import Random
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from course_lib.exercises import case, exercise, require, scenario
from course_lib.exercises.cases import OURS, Case, Function, Mistake, call_on_copies
from course_lib.exercises.samples import some

WHAT_A_KEYWORD_TAKES = {
    "type": 'JSON has its own names for types: "number", "integer", "string", '
    '"boolean", "array" and "object".',
    "required": "It takes a list of names, and goes beside properties.",
    "additionalProperties": "It takes True or False, without quotes.",
    "enum": "It takes a list of the values allowed.",
}


def validator_for(schema: Any) -> Draft202012Validator:
    require(isinstance(schema, dict), f"gave {schema!r}; expected a dict.")
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        path = list(error.absolute_path)
        place = "".join(f"[{key!r}]" for key in path)
        keyword = path[-1] if path else ""
        raise Mistake(
            f"could not start, because schema{place} cannot be {error.instance!r}.\n"
            + WHAT_A_KEYWORD_TAKES.get(keyword, error.message)
        ) from None
    return Draft202012Validator(schema)


def judged(arguments: Any, verdict: str, why: str) -> Case:
    def validate(write_schema: Function) -> None:
        valid = validator_for(write_schema()).is_valid(arguments)
        got = "accepted" if valid else "refused"
        require(got == verdict, f"{got} it; expected it to be {verdict}.")

    label = f"Validating {json.dumps(arguments)} with your schema"
    return scenario(label, validate, why=why)


@exercise(
    hint="Start from the parameters that were printed for search.\n"
    "minimum (a number) and enum (a list) go inside a property. additionalProperties "
    "goes beside required.",
    cases=[
        judged(
            {"amount": 250, "currency": "Orot"},
            "accepted",
            "This is the call that the model made above.",
        ),
        judged(
            {"amount": 0.5, "currency": "Malot"},
            "accepted",
            "An amount need not be a whole number, and there are two currencies.",
        ),
        judged({"amount": 0, "currency": "Orot"}, "accepted", "Zero is not negative."),
        judged(
            {"amount": "250 Orot", "currency": "Orot"},
            "refused",
            "Text cannot be multiplied by a rate, so give the amount a type.",
        ),
        judged(
            {"amount": 250},
            "refused",
            "In JSON Schema, a property is optional until it is listed as required.",
        ),
        judged({"currency": "Orot"}, "refused", "The amount is required too."),
        judged(
            {"amount": -0.01, "currency": "Orot"},
            "refused",
            "A schema can set a minimum as well as a type.",
        ),
        judged(
            {"amount": 250, "currency": "Euro"},
            "refused",
            "An enum limits the choices, and also tells the model what exists.",
        ),
        judged(
            {"amount": 250, "currency": "Orot", "to": "Malot"},
            "refused",
            "Without additionalProperties, an invented argument is ignored, and the "
            "model takes dollars for Malot.",
        ),
        judged(
            [250, "Orot"], "refused", 'The arguments as a whole have the type "object".'
        ),
    ],
)
def convert_schema() -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {
            "amount": {"type": "number", "minimum": 0},
            "currency": {"type": "string", "enum": ["Orot", "Malot"]},
        },
        "required": ["amount", "currency"],
        "additionalProperties": False,
    }


@tool
def divide(a: int, b: int) -> str:
    """Divide a by b."""
    return str(a // b)


@tool
def add(a: int, b: int) -> str:
    """Add a to b."""
    return str(a + b)


def call(id: str, name: str = "divide", **args: int) -> dict[str, Any]:
    return {"name": name, "args": args, "id": id, "type": "tool_call"}


def check_result(result: ToolMessage, status: str, text: str) -> None:
    """A success is its tool's result. A failure gives a reason that holds `text`."""
    got = (
        f"answered call {result.tool_call_id} with status={result.status!r} "
        f"and the text {result.text!r}"
    )
    if status == "success":
        worked = (result.status, result.text) == (status, text)
        require(worked, f"{got}; expected the tool's result, {text!r}.")
    else:
        require(result.status == status, f"{got}; expected status='error'.")
        says_why = result.text and text in result.text.lower()
        require(says_why, f"{got}; expected it to say why, as the exception does.")


def dispatched(*steps: tuple[dict[str, Any], str, str], why: str) -> Case:
    """Each step is a call, and the status and text that it should get."""
    calls = [step[0] for step in steps]
    ids = [call["id"] for call in calls]

    def play(dispatch: Function) -> None:
        tools = {"divide": divide, "add": add}
        results = call_on_copies(lambda calls: dispatch(calls, tools), calls)
        require(
            isinstance(results, list | tuple)
            and all(isinstance(result, ToolMessage) for result in results),
            f"returned {results!r}; expected a list of ToolMessage objects.",
        )
        answered = [result.tool_call_id for result in results]
        require(answered == ids, f"answered the ids {answered}; expected {ids}.")
        for result, (_, status, text) in zip(results, steps, strict=True):
            check_result(result, status, text)

    lines = [f"  {call['id']}: {call['name']} with {call['args']}" for call in calls]
    label = "\n".join(
        ["Given the tools divide and add, and the calls", *lines, "{name}"]
    )
    return scenario(label, play, why=why)


@exercise(
    hint="Put the try inside the loop, so that one failure does not lose the other "
    "results.\n"
    "Looking the tool up by its name can fail too.",
    cases=[
        dispatched(
            (call("x", a=6, b=3), "success", "2"),
            why="This call is sound, so any error is in the code that runs it.",
        ),
        dispatched(
            (call("y", a=6, b=3), "success", "2"),
            (call("x", a=8, b=2), "success", "4"),
            (call("z", "add", a=8, b=2), "success", "10"),
            why="Each call gets the tool that it names. Only the ids tell the results "
            "apart.",
        ),
        dispatched(
            (call("x", a=6, b=0), "error", "zero"),
            (call("y", a=8, b=2), "success", "4"),
            why="A call that fails still needs its result, and the other calls still "
            "need to run.",
        ),
        dispatched(
            (call("x", "weather"), "error", ""),
            (call("y", a=8), "error", ""),
            why="An invented tool and a missing argument are mistakes that the model "
            "can mend, once it is told.",
        ),
    ],
)
def dispatch(calls: list[Any], tools: dict[str, Any]) -> list[ToolMessage]:
    results = []
    for call in calls:
        try:
            text = tools[call["name"]].invoke(call["args"])
            status = "success"
        except Exception as error:
            text = repr(error)
            status = "error"
        result = ToolMessage(text, tool_call_id=call["id"], status=status)
        results.append(result)
    return results


def history(*turns: str | list[str], expect: Any = OURS, why: str = "") -> Case:
    """A list of ids stands for a reply that makes those calls, an id for a result."""
    messages: list[BaseMessage] = [HumanMessage("Divide.")]
    words = ["a question"]
    for turn in turns:
        if isinstance(turn, str):
            messages.append(ToolMessage("2", tool_call_id=turn))
            words.append(f"the result of {turn}")
        else:
            messages.append(AIMessage("", tool_calls=[call(id) for id in turn]))
            words.append(f"a reply that calls {' and '.join(turn) or 'nothing'}")
    return Case(
        f"Given {', then '.join(words)}, {{name}}",
        lambda function: call_on_copies(function, messages),
        expect,
        why,
    )


def any_history(random: Random) -> Case:
    """No id is used again while it waits: the statement does not cover that."""
    turns: list[str | list[str]] = []
    waiting: list[str] = []
    for _ in range(random.randint(0, 4)):
        free = [id for id in "abc" if id not in waiting]
        if random.random() < 0.5:
            calls = random.sample(free, random.randint(0, len(free)))
            turns.append(calls)
            waiting += calls
        else:
            answered = random.choice("abc")
            turns.append(answered)
            waiting = [id for id in waiting if id != answered]
    return history(*turns)


@exercise(
    hint="Walk through the messages with a list of the ids that are still waiting.\n"
    "An AI message adds to it, and a tool message takes one away.",
    cases=[
        history(["a"], "a", expect=[], why="This history is complete."),
        history(["a", "b"], "a", expect=["b"], why="Each call needs its own result."),
        history(["a", "b"], "b", "a", expect=[], why="Results may come in any order."),
        history(
            ["a"],
            ["b"],
            "b",
            expect=["a"],
            why="A server reads every message, not only the last reply.",
        ),
        history(
            ["b", "a"], expect=["b", "a"], why="List the ids in order of their calls."
        ),
        history(
            ["a"],
            "a",
            ["a"],
            expect=["a"],
            why="Some servers use an id again. A result answers only a call that came "
            "before it.",
        ),
        history(
            "a",
            ["a"],
            expect=["a"],
            why="A result with no call before it answers nothing.",
        ),
    ],
    generate=any_history,
)
def unanswered_calls(messages: list[Any]) -> list[str]:
    waiting = []
    for message in messages:
        if message.type == "ai":
            waiting += [call["id"] for call in message.tool_calls]
        elif message.type == "tool" and message.tool_call_id in waiting:
            waiting.remove(message.tool_call_id)
    return waiting


WRITTEN = '{"name": "search", "arguments": {"query": "Tarn"}}'
RECOVERED = ("search", {"query": "Tarn"})
BARE = '{"arguments": {}, "name": "now"}'


def any_text(random: Random) -> Case:
    parts = [WRITTEN, BARE, '{"name": "Ida"}', '{"arguments": 1}', "{so}", "Well,", "7"]
    return case(" ".join(some(random, parts, 3)))


@exercise(
    hint="raw_decode returns the value and where it ends, or raises ValueError if no "
    "JSON starts there.\n"
    "Try it at each opening brace, and look at the keys of what you get.",
    cases=[
        case(
            WRITTEN,
            expect=RECOVERED,
            why="Without its tags, the server passes this on as text.",
        ),
        case(
            "The mayor is Ida Merrow.",
            expect=None,
            why="An ordinary answer is not a call.",
        ),
        case(
            f"I will search.\n```json\n{WRITTEN}\n```\nThen I know {{the mayor}}.",
            expect=RECOVERED,
            why="Models wrap calls in prose and code fences.",
        ),
        case(
            '{"name": "Ida Merrow"}',
            expect=None,
            why="An answer may be JSON too. A call has both keys.",
        ),
        case(
            f'I know {{this}} and {{"age": 51}}. {WRITTEN}',
            expect=RECOVERED,
            why="After a brace that starts no call, keep looking.",
        ),
        case(
            BARE,
            expect=("now", {}),
            why="A tool may take no arguments, and the keys come in any order.",
        ),
        case(
            WRITTEN[:-5],
            expect=None,
            why="A call that was cut off must not be guessed at.",
        ),
    ],
    generate=any_text,
)
def recover_call(text: str) -> tuple[str, Any] | None:
    for position, character in enumerate(text):
        if character != "{":
            continue
        try:
            found, _ = json.JSONDecoder().raw_decode(text, position)
        except ValueError:
            continue
        if "name" in found and "arguments" in found:
            return found["name"], found["arguments"]
    return None
