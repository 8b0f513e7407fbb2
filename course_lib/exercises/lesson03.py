"""Exercises of lesson 03: native tool calling."""

import json
from typing import Any

from jsonschema import Draft202012Validator
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool

from course_lib.exercises import case, exercise, scenario
from course_lib.exercises.registry import Case


def judged(arguments: dict[str, Any], verdict: str, why: str) -> Case:
    def validate(write_schema: Any) -> str:
        schema = write_schema()
        assert isinstance(schema, dict), f"returned {schema!r}; expected a dict."
        Draft202012Validator.check_schema(schema)
        return (
            "accepted"
            if Draft202012Validator(schema).is_valid(arguments)
            else "refused"
        )

    return scenario(
        f"Validating {json.dumps(arguments)} with your schema",
        validate,
        expect=verdict,
        why=why,
    )


LOOSE = {
    "type": "object",
    "properties": {"amount": {"type": "number"}, "currency": {"type": "string"}},
}


@exercise(
    hint="Start from the parameters that were printed for search.\n"
    "minimum (a number) and enum (a list) go inside a property. additionalProperties goes beside required.",
    cases=[
        judged(
            {"amount": 250, "currency": "Orot"},
            "accepted",
            "This is the call that the model made above.",
        ),
        judged(
            {"amount": 0.5, "currency": "Malot"},
            "accepted",
            "An amount need not be a whole number.",
        ),
        judged(
            {"amount": "250 Orot", "currency": "Orot"},
            "refused",
            "Text cannot be multiplied by a rate.",
        ),
        judged(
            {"amount": 250},
            "refused",
            "In JSON Schema, a property is optional until you require it.",
        ),
        judged({"currency": "Orot"}, "refused", "The amount is required too."),
        judged(
            {"amount": -5, "currency": "Orot"},
            "refused",
            "A schema can bound a value as well as its type.",
        ),
        judged(
            {"amount": 250, "currency": "Euro"},
            "refused",
            "A list of choices also tells the model what exists.",
        ),
        judged(
            {"amount": 250, "currency": "Orot", "to": "Malot"},
            "refused",
            "If an invented argument is ignored, the model takes dollars for Malot and nobody notices.",
        ),
    ],
    wrong=[lambda: LOOSE, lambda: LOOSE | {"required": ["amount", "currency"]}],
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


def call(id: str, name: str = "divide", **args: int) -> dict[str, Any]:
    return {"name": name, "args": args, "id": id}


def dispatched(
    calls: list[dict[str, Any]], expect: list[tuple[str, str]], why: str
) -> Case:
    def play(dispatch: Any) -> Any:
        results = dispatch(calls, {"divide": divide})
        valid = isinstance(results, list) and all(
            isinstance(result, ToolMessage) for result in results
        )
        assert valid, f"returned {results!r}; expected a list of ToolMessage objects."
        assert all(result.text for result in results), (
            "returned an empty message; expected a result or a reason."
        )
        return [
            (r.tool_call_id, "error" if r.status == "error" else r.text)
            for r in results
        ]

    label = f"{{name}}({calls}, tools), as pairs of id and text, or id and 'error' if that is the status"
    return scenario(label, play, expect=expect, why=why)


@exercise(
    hint="Put the try inside the loop, so that one failure does not lose the other results.\n"
    "Looking the tool up by its name can fail too.",
    cases=[
        dispatched(
            [call("x", a=6, b=3)], [("x", "2")], "The id ties a result to its call."
        ),
        dispatched(
            [call("x", a=6, b=3), call("y", a=8, b=2)],
            [("x", "2"), ("y", "4")],
            "Both calls use one tool, so only the ids tell the results apart.",
        ),
        dispatched(
            [call("x", a=6, b=0), call("y", a=8, b=2)],
            [("x", "error"), ("y", "4")],
            "A call that fails still needs its result, and the next call still needs to run.",
        ),
        dispatched(
            [call("x", "weather"), call("y", a=8)],
            [("x", "error"), ("y", "error")],
            "An invented tool and a missing argument are mistakes that the model can mend, once it is told.",
        ),
    ],
    wrong=[
        lambda calls, tools: [
            ToolMessage(tools[c["name"]].invoke(c["args"]), tool_call_id=c["id"])
            for c in calls
        ],
        lambda calls, tools: [
            ToolMessage(
                tools["divide"].invoke(calls[0]["args"]), tool_call_id=calls[0]["id"]
            )
        ],
    ],
)
def dispatch(calls: list[Any], tools: dict[str, Any]) -> list[ToolMessage]:
    results = []
    for call in calls:
        try:
            text, status = tools[call["name"]].invoke(call["args"]), "success"
        except Exception as error:
            text, status = f"{type(error).__name__}: {error}", "error"
        results.append(ToolMessage(text, tool_call_id=call["id"], status=status))
    return results


def history(label: str, *turns: str | list[str], expect: list[str], why: str) -> Case:
    """A list of ids stands for a reply that makes those calls, and one id for its result."""
    messages = [
        ToolMessage("2", tool_call_id=turn)
        if isinstance(turn, str)
        else AIMessage("", tool_calls=[*map(call, turn)])
        for turn in turns
    ]
    return scenario(
        label,
        lambda function: function([HumanMessage("Divide."), *messages]),
        expect=expect,
        why=why,
    )


@exercise(
    hint="Walk through the messages with a list of the ids that are still waiting.\n"
    "An AI message adds to it, and a tool message takes one away.",
    cases=[
        history(
            "Call a, then its result",
            ["a"],
            "a",
            expect=[],
            why="This history is complete.",
        ),
        history(
            "Calls a and b, then a's result",
            ["a", "b"],
            "a",
            expect=["b"],
            why="Each call needs its own result.",
        ),
        history(
            "Calls a and b, then results b and a",
            ["a", "b"],
            "b",
            "a",
            expect=[],
            why="Order does not matter.",
        ),
        history(
            "Call a, its result, then another call a",
            ["a"],
            "a",
            ["a"],
            expect=["a"],
            why="Some servers use an id again. An earlier result does not answer a later call.",
        ),
    ],
    wrong=[
        lambda messages: [
            call["id"]
            for message in messages
            for call in getattr(message, "tool_calls", [])
            if call["id"] not in {m.tool_call_id for m in messages if m.type == "tool"}
        ]
    ],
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


@exercise(
    hint="raw_decode returns the value and where it ends, or raises ValueError if no JSON starts there.\n"
    "Try it at each opening brace, and look at the keys of what you get.",
    cases=[
        case(
            WRITTEN,
            expect=("search", {"query": "Tarn"}),
            why="Without its tags, the server passes this on as text.",
        ),
        case(
            "The mayor is Ida Merrow.",
            expect=None,
            why="An ordinary answer is not a call.",
        ),
        case(
            f"I will search.\n```json\n{WRITTEN}\n```\nThen I will know {{the mayor}}.",
            expect=("search", {"query": "Tarn"}),
            why="Models wrap calls in prose and code fences.",
        ),
        case(
            '{"name": "Ida Merrow"}',
            expect=None,
            why="An answer may be JSON too. A call has arguments.",
        ),
        case(
            WRITTEN[:-5],
            expect=None,
            why="A call that was cut off must not be guessed at.",
        ),
    ],
    wrong=[
        lambda text: tuple(json.loads(text).values()) if text.startswith("{") else None
    ],
)
def recover_call(text: str) -> tuple[str, Any] | None:
    for position in [i for i, character in enumerate(text) if character == "{"]:
        try:
            found, _ = json.JSONDecoder().raw_decode(text, position)
            return found["name"], found["arguments"]
        except (ValueError, KeyError):
            continue
    return None
