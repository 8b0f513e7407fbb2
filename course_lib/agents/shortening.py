"""Fitting a request into the model's context. The run's own record stays whole."""

from collections.abc import Iterator
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

from course_lib.agents.run import Messages

STUB = 200  # characters that a shortened result keeps
STEP = 0.75  # of a refused request's size, to aim at next


@dataclass
class Room:
    """How much of a request the model takes, as its refusals have shown."""

    characters: float = float("inf")

    def shrink(self, request: Messages) -> bool:
        """Note that the request, as fitted, was too long. Can it be made shorter?"""
        refused = size(self.fit(request))
        self.characters = STEP * refused
        return size(self.fit(request)) < refused

    def fit(self, request: Messages) -> Messages:
        turns = list(request)
        for _ in self.cuts(turns):
            if size(turns) <= self.characters:
                break
        return turns

    def cuts(self, turns: Messages) -> Iterator[None]:
        """Make one cut after another, from the least harmful to the most."""
        yield
        results = [place for place, turn in enumerate(turns) if is_result(turn)]
        for place in results[:-1]:
            turns[place] = shortened(turns[place], STUB)
            yield
        # Whole exchanges go next: the worked examples, then the oldest questions.
        while len(starts := [n for n, t in enumerate(turns) if is_start(t)]) > 1:
            turns[starts[1]] = with_preface(turns[starts[1]], of=turns[starts[0]])
            del turns[starts[0] : starts[1]]
            yield
        if results := [place for place, turn in enumerate(turns) if is_result(turn)]:
            newest = turns[results[-1]]
            spare = self.characters - size(turns) + len(newest.text) - STUB
            turns[results[-1]] = shortened(newest, max(STUB, int(spare)))
            yield


def is_result(turn: BaseMessage) -> bool:
    return turn.type == "tool" or turn.response_metadata.get("is") == "result"


def is_start(turn: BaseMessage) -> bool:
    return turn.response_metadata.get("is") == "question"


def with_preface(question: BaseMessage, of: BaseMessage) -> BaseMessage:
    """A preface may list the tools, so it outlives the question that it came with."""
    if question.response_metadata.get("preface"):
        return question
    text = of.response_metadata.get("preface", "") + question.text
    return of.model_copy(update={"content": text})


def size(turns: Messages) -> int:
    return sum(len(f"{turn.text}{getattr(turn, 'tool_calls', '')}") for turn in turns)


def shortened(result: BaseMessage, keep: int) -> BaseMessage:
    """The end stays too, since a reminder or an instruction may be there."""
    text, tail = result.text, STUB // 2
    if (cut := len(text) - keep - tail) < STUB // 2:
        return result
    content = f"{text[:keep]} [{cut} characters were cut to save room] {text[-tail:]}"
    return result.model_copy(update={"content": content})
