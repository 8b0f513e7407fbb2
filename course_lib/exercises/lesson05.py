"""Exercises of lesson 05: reasoning models."""

import copy
import re
from random import Random
from typing import Any

from course_lib.exercises import case, exercise, require
from course_lib.exercises.cases import Case, Function
from course_lib.exercises.samples import distinct, some

Json = dict[str, Any]


def named(name: str) -> Json:
    return {"function": {"name": name}}


def any_reply(random: Random) -> Case:
    forms: list[Json] = [
        {"content": None},
        {"content": " 5\n"},
        {"content": "5", "reasoning": None},
        {"content": " 5", "reasoning": " Hm. "},
        {"content": None, "reasoning_content": "Hm.\n"},
        {"content": "5", "reasoning": None, "reasoning_content": "Hm."},
        {"content": "<think>Hm.\nSo.</think> 5\n6"},
        {"content": "<think></think>5"},
        {"content": "Hm. </think>"},
        {"content": "<think> Hm.\nSo"},
    ]
    calls = [named(name) for name in some(random, ["search", "add"], 2)]
    endings: list[Json] = [{}, {"tool_calls": None}, {"tool_calls": calls}]
    return case(random.choice(forms) | random.choice(endings))


@exercise(
    hint="Use .get, since any field may be missing or None.\n"
    "If the content holds </think>, what stands before it is reasoning, with or "
    "without an opening tag.",
    cases=[
        case(
            {"reasoning": "Add them.", "content": "5"},
            expect=("Add them.", "5", []),
            why="Ollama puts the reasoning in a field of its own.",
        ),
        case(
            {"content": " 5\n"},
            expect=("", "5", []),
            why="A model may not think at all. Strip its text.",
        ),
        case(
            {
                "reasoning_content": "Look it up.",
                "content": None,
                "tool_calls": [named("search")],
            },
            expect=("Look it up.", "", ["search"]),
            why="DeepSeek has another name for the field, and a reply that only calls "
            "a tool may have None as its content.",
        ),
        case(
            {"content": "", "tool_calls": [named("search"), named("add")]},
            expect=("", "", ["search", "add"]),
            why="One reply may make several calls.",
        ),
        case(
            {"content": "5", "tool_calls": None},
            expect=("", "5", []),
            why="A field may be there and be None, and then the default of .get does "
            "not apply.",
        ),
        case(
            {"content": "<think>\nIs it 6? No.\n</think>\n5"},
            expect=("Is it 6? No.", "5", []),
            why="Some servers leave the tags in the text, where a rejected guess could "
            "be taken for the answer.",
        ),
        case(
            {"content": "Is it 6? No.</think>5"},
            expect=("Is it 6? No.", "5", []),
            why="When the chat template writes the opening tag, the reply holds only "
            "the closing one.",
        ),
        case(
            {"content": "<think>Is it 6?"},
            expect=("Is it 6?", "", []),
            why="This reply was cut off while thinking, so none of it is meant for the "
            "user.",
        ),
    ],
    generate=any_reply,
)
def split_reply(message: Json) -> tuple[str, str, list[str]]:
    reasoning = message.get("reasoning") or message.get("reasoning_content")
    reasoning = reasoning or ""
    text = message.get("content") or ""
    if "<think>" in text or "</think>" in text:
        text = text.replace("<think>", "")
        reasoning, _, text = text.partition("</think>")
    calls = message.get("tool_calls") or []
    names = [call["function"]["name"] for call in calls]
    return reasoning.strip(), text.strip(), names


def any_budgets(random: Random) -> Case:
    lengths = some(random, [50, 100, 200, 400], 4, least=1)
    replies = [(tokens, random.random() < 0.7) for tokens in lengths]
    budgets = distinct(random, [100, 200, 300, 500], 3, least=1)
    return case(replies, budgets, random.choice([0.25, 0.5, 1.0]))


@exercise(
    hint="Every question counts in the denominator. A reply that does not fit is a "
    "wrong answer, not a missing one.",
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
            why="A reply that is cut off earns nothing, although it would have been "
            "right.",
        ),
        case(
            [(100, True)],
            [1000, 250, 500],
            1.0,
            expect=250,
            why="The budgets come in any order.",
        ),
        case(
            [(250, True)],
            [250, 500],
            1.0,
            expect=250,
            why="A reply that uses exactly its budget fits.",
        ),
        case(
            [(100, False), (200, True)],
            [500],
            0.9,
            expect=None,
            why="No budget mends a wrong answer.",
        ),
    ],
    generate=any_budgets,
)
def smallest_budget(
    replies: list[tuple[int, bool]], budgets: list[int], target: float
) -> int | None:
    for budget in sorted(budgets):
        scores = [correct and tokens <= budget for tokens, correct in replies]
        if sum(scores) / len(scores) >= target:
            return budget
    return None


QUESTION = "When was Lorton founded?"
MAX_CALLS = 5  # as in the loop that the learner is given


def call(query: str, **extra: Any) -> Json:
    function = {"name": "search", "arguments": f'{{"query": "{query}"}}'}
    return {"id": f"call_{query}", "type": "function", "function": function, **extra}


def result_of(call: Json) -> Json:
    content = f"The page for {call['id']}."
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def check_echo(sent: Json, reply: Json) -> None:
    for field in reply:
        require(
            field in sent,
            f"got its reply back without the field {field!r}, "
            f"which held {reply[field]!r}.",
        )
        require(
            sent[field] == reply[field],
            f"got back {sent[field]!r} as {field!r}; expected {reply[field]!r}.",
        )
    for field in sent:
        require(
            field in reply,
            f"got its reply back with a field {field!r} that it never wrote.",
        )


def check_request(sent: list[Json], replies: list[Json]) -> None:
    """A request holds the question, and then each reply so far with its results."""
    expected = [{"role": "user", "content": QUESTION}]
    for reply in replies:
        expected += [reply, *map(result_of, reply["tool_calls"])]
    roles = [message.get("role") for message in sent]
    expected_roles = [message["role"] for message in expected]
    require(
        roles == expected_roles,
        f"was sent the roles {roles}; expected {expected_roles}: the question, "
        "then each reply, and a result for each of its calls.",
    )
    for message, wanted in zip(sent, expected, strict=True):
        if wanted["role"] == "assistant":
            check_echo(message, wanted)
        else:
            require(
                wanted.items() <= message.items(),
                f"was sent {message}; expected {wanted}. The question stays as it "
                "is, and a result is what use_tool(call) returned.",
            )


def server_case(label: str, *steps: Json, why: str) -> Case:
    """A server whose replies have these fields, until at last it answers."""
    fields: list[Json] = [*steps, {"content": "1402"}]
    replies = [{"role": "assistant", "content": ""} | step for step in fields]

    def play(loop: Function) -> Any:
        requests: list[list[Json]] = []

        def send(messages: list[Json]) -> Json:
            require(len(requests) < len(replies), "was asked again after its answer.")
            requests.append(copy.deepcopy(messages))
            return copy.deepcopy(replies[len(requests) - 1])

        answer = loop(send, lambda call: result_of(call)["content"], QUESTION)
        for number, request in enumerate(requests):
            check_request(request, replies[:number])
        wanted = min(len(replies), MAX_CALLS)
        require(
            len(requests) == wanted,
            f"was called {len(requests)} times; expected {wanted}.",
        )
        return answer

    expect = "1402" if len(replies) <= MAX_CALLS else None
    return Case(f"A scripted server that sends {label}", play, expect, why)


def any_server(random: Random) -> Case:
    count = random.randint(0, MAX_CALLS)
    steps = [
        {"content": "Wait.", "new_field": [n], "tool_calls": [call(f"Page{n}")]}
        for n in range(count)
    ]
    return server_case(
        f"{count} replies with a call and a field that is new to us",
        *steps,
        why=f"Send back every field, and keep the cap of {MAX_CALLS} calls.",
    )


def forgetful_loop(send: Function, use_tool: Function, question: Any) -> Any:
    messages = [{"role": "user", "content": question}]
    for _ in range(5):
        reply = send(messages)
        if not reply.get("tool_calls"):
            return reply["content"]
        calls = [
            {"id": c["id"], "type": "function", "function": c["function"]}
            for c in reply["tool_calls"]
        ]
        messages.append(
            {"role": "assistant", "content": reply["content"], "tool_calls": calls}
        )
        for call in calls:
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": use_tool(call)}
            )
    return None


SIGNED = call("Lorton", extra_content={"google": {"thought_signature": "c2ln"}})


@exercise(
    hint="The loop builds a new message from the fields that it knows. You cannot know "
    "every provider's fields.\n"
    "The repair makes the code shorter.",
    cases=[
        server_case(
            "`reasoning`",
            {"reasoning": "Open the page.", "tool_calls": [call("Lorton")]},
            why="Without its reasoning, the model has lost its plan.",
        ),
        server_case(
            "`reasoning_content`, in two steps",
            {"reasoning_content": " Both.\n", "tool_calls": [call("Elm"), call("Ash")]},
            {"reasoning_content": "One more.", "tool_calls": [call("Lorton")]},
            why="Every step goes back as it came, untrimmed and with no field added.",
        ),
        server_case(
            "a signature inside the call",
            {"tool_calls": [SIGNED]},
            why="Gemini refuses a history in which a call has lost its signature.",
        ),
    ],
    generate=any_server,
    starter=forgetful_loop,
)
def reasoning_loop(send: Function, use_tool: Function, question: str) -> str | None:
    messages = [{"role": "user", "content": question}]
    for _ in range(5):
        reply = send(messages)
        if not reply.get("tool_calls"):
            return reply["content"]
        messages.append(reply)  # whole, with whatever fields it has
        for call in reply["tool_calls"]:
            result = {
                "role": "tool",
                "tool_call_id": call["id"],
                "content": use_tool(call),
            }
            messages.append(result)
    return None


REQUEST = {"model": "m", "temperature": 0, "stop": ["Observation:"]}


def any_refusal(random: Random) -> Case:
    optional = distinct(random, ["temperature", "stop", "seed"], 3)
    request = {name: REQUEST.get(name, 1) for name in ["model", *optional]}
    words = ["'stop'", "stop.", "temperature", "nonstop", "temperatures", "seed"]
    return case(request, " ".join(["Bad", *some(random, words, 3)]))


@exercise(
    hint="Only temperature and stop are safe to lose. Look for each as a whole word, "
    "and only if the request has it.",
    cases=[
        case(
            REQUEST,
            "Unsupported parameter: 'stop'.",
            expect={"model": "m", "temperature": 0},
            why="Drop what was refused, and keep the rest.",
        ),
        case(
            REQUEST,
            "It takes neither temperature nor stop.",
            expect={"model": "m"},
            why="One error may name both, and without quotes.",
        ),
        case(
            REQUEST,
            "No such model.",
            expect=None,
            why="Only temperature and stop may go. Leaving out the model would mend "
            "nothing.",
        ),
        case(
            REQUEST,
            "The server has stopped.",
            expect=None,
            why="Look for the whole word: 'stopped' is not the name of a parameter.",
        ),
        case(
            {"model": "m"},
            "Unsupported parameter: 'stop'.",
            expect=None,
            why="There is nothing left to drop, and sending the same request again "
            "would loop for ever.",
        ),
    ],
    generate=any_refusal,
)
def without_refused(request: Json, error: str) -> Json | None:
    words = re.findall(r"\w+", error)
    smaller = dict(request)
    for name in ["temperature", "stop"]:
        if name in words and name in smaller:
            del smaller[name]
    return None if smaller == request else smaller
