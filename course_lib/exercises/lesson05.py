"""Exercises of lesson 05: reasoning models."""

import copy
from collections.abc import Callable
from typing import Any

from course_lib.exercises import case, exercise, scenario
from course_lib.exercises.registry import Case

Json = dict[str, Any]


def call(query: str, **extra: Any) -> Json:
    function = {"name": "search", "arguments": f'{{"query": "{query}"}}'}
    return {"id": f"call_{query}", "type": "function", "function": function, **extra}


@exercise(
    hint="Use .get, since any field may be missing or None.\n"
    "If the content holds </think>, what stands before it is reasoning, with or without an opening tag.",
    cases=[
        case(
            {"reasoning": "Add them.", "content": "5"},
            expect=("Add them.", "5", []),
            why="Ollama puts the reasoning in a field of its own.",
        ),
        case(
            {"content": "5"}, expect=("", "5", []), why="A model may not think at all."
        ),
        case(
            {
                "reasoning_content": "Look it up.",
                "content": None,
                "tool_calls": [call("Lorton")],
            },
            expect=("Look it up.", "", ["search"]),
            why="DeepSeek has another name for the field, and a reply that only calls a tool may have null content.",
        ),
        case(
            {"content": "<think>\nIs it 6? No.\n</think>\n5", "tool_calls": None},
            expect=("Is it 6? No.", "5", []),
            why="Some servers leave the tags in the text, where a rejected guess could be taken for the answer.",
        ),
        case(
            {"content": "Is it 6? No.</think>5"},
            expect=("Is it 6? No.", "5", []),
            why="When the chat template writes the opening tag, the reply holds only the closing one.",
        ),
        case(
            {"content": "<think>Is it 6?"},
            expect=("Is it 6?", "", []),
            why="This reply was cut off while thinking, so none of it is meant for the user.",
        ),
    ],
    wrong=[lambda message: (message.get("reasoning", ""), message["content"], [])],
)
def split_reply(message: Json) -> tuple[str, str, list[str]]:
    reasoning = message.get("reasoning") or message.get("reasoning_content") or ""
    text = message.get("content") or ""
    if "<think>" in text or "</think>" in text:
        reasoning, _, text = text.replace("<think>", "").partition("</think>")
    tools = [call["function"]["name"] for call in message.get("tool_calls") or []]
    return reasoning.strip(), text.strip(), tools


@exercise(
    hint="Every question counts in the denominator. A reply that does not fit is a wrong answer, not a missing one.",
    cases=[
        case(
            [(100, True), (200, False)],
            [1000],
            0.5,
            expect=1000,
            why="Half are right, and half is enough.",
        ),
        case(
            [(100, True), (900, True)],
            [250, 500, 1000],
            1.0,
            expect=1000,
            why="A reply that is cut off earns nothing, although it would have been right.",
        ),
        case(
            [(100, True), (250, True)],
            [1000, 250, 500],
            1.0,
            expect=250,
            why="A reply may use its whole budget, and the budgets come in any order.",
        ),
        case(
            [(100, False), (200, True)],
            [500],
            0.9,
            expect=None,
            why="No budget mends a wrong answer.",
        ),
    ],
    wrong=[
        lambda replies, budgets, target: next(
            (
                b
                for b in budgets
                if sum(right and n < b for n, right in replies) >= target * len(replies)
            ),
            None,
        ),
        lambda replies, budgets, target: min(budgets),
    ],
)
def smallest_budget(
    replies: list[tuple[int, bool]], budgets: list[int], target: float
) -> int | None:
    def accuracy(budget: int) -> float:
        return sum(right and tokens <= budget for tokens, right in replies) / len(
            replies
        )

    return min(
        (budget for budget in budgets if accuracy(budget) >= target), default=None
    )


def echo_case(label: str, first: Json, why: str) -> Case:
    def play(loop: Callable[..., str]) -> str:
        reply, requests = {"role": "assistant", "content": "", **first}, []

        def send(messages: list[Json]) -> Json:
            requests.append(copy.deepcopy(messages))
            return (
                copy.deepcopy(reply)
                if len(requests) == 1
                else {"role": "assistant", "content": "1402"}
            )

        answer = loop(
            send, lambda call: "Lorton was founded in 1402.", "When was Lorton founded?"
        )
        assert [m["role"] for m in requests[-1]] == ["user", "assistant", "tool"], (
            "must send the call and its result."
        )
        sent = requests[-1][1]
        for field in sent | reply:
            assert field in sent, (
                f"got its reply back without the field {field!r}, which held {reply[field]!r}."
            )
            assert field in reply, (
                f"got its reply back with a field {field!r} that it never wrote."
            )
            assert sent[field] == reply[field], (
                f"got back {sent[field]!r} as {field!r}; expected {reply[field]!r}."
            )
        return answer

    return scenario(
        f"A scripted server that sends {label}", play, expect="1402", why=why
    )


def renames_reasoning(
    send: Callable[..., Json], use_tool: Callable[[Json], str], question: str
) -> str:
    user = {"role": "user", "content": question}
    reply = send([user])
    kept = {
        "role": "assistant",
        "content": "",
        "reasoning": reply.get("reasoning"),
        "tool_calls": reply["tool_calls"],
    }
    return send(
        [user, kept, {"role": "tool", "content": use_tool(reply["tool_calls"][0])}]
    )["content"]


@exercise(
    hint="The loop builds a new message from the fields that it knows. You cannot know every provider's fields.\n"
    "The repair makes the code shorter.",
    cases=[
        echo_case(
            "`reasoning`",
            {"reasoning": "Open the page.", "tool_calls": [call("Lorton")]},
            why="Without its reasoning, the model has lost its plan.",
        ),
        echo_case(
            "`reasoning_content`",
            {"reasoning_content": " Open the page.\n", "tool_calls": [call("Lorton")]},
            why="Reasoning must go back in the field that it came in, untrimmed, and with no field added.",
        ),
        echo_case(
            "a signature inside the call",
            {
                "tool_calls": [
                    call(
                        "Lorton",
                        extra_content={"google": {"thought_signature": "c2ln"}},
                    )
                ]
            },
            why="Gemini refuses a history in which a call has lost its signature.",
        ),
    ],
    wrong=[renames_reasoning],
)
def reasoning_loop(
    send: Callable[..., Json], use_tool: Callable[[Json], str], question: str
) -> str | None:
    messages = [{"role": "user", "content": question}]
    for _ in range(5):
        reply = send(messages)
        if not reply.get("tool_calls"):
            return reply["content"]
        messages.append(reply)
        for call in reply["tool_calls"]:
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": use_tool(call)}
            )
    return None


REQUEST = {"model": "m", "temperature": 0, "stop": ["Observation:"]}


@exercise(
    hint="Only temperature and stop are safe to lose. Look for each as a whole word, and only if the request has it.",
    cases=[
        case(
            REQUEST,
            "Unsupported parameter: 'stop'.",
            expect={"model": "m", "temperature": 0},
            why="Drop what was refused, and keep the rest.",
        ),
        case(
            REQUEST,
            "This model takes neither temperature nor stop.",
            expect={"model": "m"},
            why="One error may name both, and without quotes.",
        ),
        case(
            REQUEST,
            "No such model.",
            expect=None,
            why="Leaving out the model would mend nothing.",
        ),
        case(
            REQUEST,
            "The server has stopped.",
            expect=None,
            why="'stopped' is not the name of a parameter.",
        ),
        case(
            {"model": "m"},
            "Unsupported parameter: 'stop'.",
            expect=None,
            why="There is nothing left to drop, and sending the same request again would loop for ever.",
        ),
    ],
    wrong=[
        lambda request, error: {
            name: value for name, value in request.items() if name not in error
        }
    ],
)
def without_refused(request: Json, error: str) -> Json | None:
    import re

    refused = {"temperature", "stop"} & set(request) & set(re.findall(r"\w+", error))
    return (
        {name: value for name, value in request.items() if name not in refused}
        if refused
        else None
    )
