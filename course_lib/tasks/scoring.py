"""Is an answer right? Every agent, ours or not, is scored here."""

import re
import string
from collections import Counter

from course_lib.tasks.question import Question

NUMBER = re.compile(r"(?:(?<![\w)])-)?\d+(?:,\d{3})*(?:\.\d+)?")
REFUSAL = re.compile(
    r"\bunknown\b|\bunable to\b|\bno (?:information|record|mention|data|page)\b|\b(?:insufficient|not enough) info"
    r"|(?:\bnot|n['’]t|\bcannot) (?:\w+ ){0,2}(?:know|known|find|found|determined?|mention(?:ed)?|specif(?:y|ied)"
    r"|provided?|available|recorded|stated?|listed|answer(?:ed)?|say|sure|given|have (?:\w+ ){0,2}information)\b",
    re.I,
)
RAW_CALL = re.compile(
    r'<tool_call>|"(?:arguments|parameters)"\s*:|^\W*Action(?: Input)?\s*:|\bsearch[\[(]',
    re.M,
)
LABELS = ("SUPPORTS", "REFUTES", "NOT ENOUGH INFO")


def normalise(text: str) -> str:
    """HotpotQA's rule: lower case, no punctuation, no articles, single spaces."""
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", bare).split())


def exact_match(answer: str, gold: str) -> bool:
    return normalise(answer) == normalise(gold)


def f1(answer: str, gold: str) -> float:
    """HotpotQA's word overlap, in which a yes or a no earns no partial credit."""
    given, wanted = normalise(answer), normalise(gold)
    if given != wanted and {given, wanted} & {"yes", "no", "noanswer"}:
        return 0.0
    shared = (Counter(given.split()) & Counter(wanted.split())).total()
    return 2 * shared / (len(given.split()) + len(wanted.split())) if shared else 0.0


def is_refusal(text: str) -> bool:
    return bool(REFUSAL.search(text))


def numbers(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in NUMBER.findall(text)]


def first_named(text: str, options: tuple[str, ...]) -> str | None:
    """Which option a text names first, as whole words."""

    def words(text: str) -> str:
        return " ".join(
            word
            for word in re.findall(r"\w+", text.casefold())
            if word not in ("a", "an", "the")
        )

    places = {
        option: f" {words(text)} ".find(f" {words(option) or option} ")
        for option in options
    }
    return min(
        (option for option in options if places[option] >= 0),
        key=places.__getitem__,
        default=None,
    )


def gives_up(answer: str) -> bool:
    """A refusal, unless it names a FEVER label: NOT ENOUGH INFO is a verdict."""
    return is_refusal(answer) and not first_named(answer, LABELS)


def label_of(answer: str) -> str | None:
    """FEVER's label. An agent that says "unknown" has chosen the third."""
    return first_named(answer, LABELS) or (LABELS[2] if is_refusal(answer) else None)


def final_part(reply: str) -> str:
    """Another loop may hand over its whole last reply, Thought and all."""
    return re.split(r"final answer\W*?:", reply, flags=re.I)[-1]


def is_correct(question: Question, answer: str | None) -> bool:
    """A right word inside a refusal or a raw tool call earns nothing. With no gold answer, only a refusal is right."""
    if not answer or RAW_CALL.search(answer):
        return False
    answer, gold = final_part(answer), question.answer
    if gold is None:
        return is_refusal(answer)
    if (
        question.metric == "exact"
        or exact_match(answer, gold)
        and not NUMBER.search(gold)
    ):
        return exact_match(answer, gold)
    if question.metric == "label":
        return label_of(answer) == gold.upper()
    if is_refusal(answer) and not is_refusal(gold):
        return False
    if NUMBER.fullmatch(gold):
        return numbers(gold)[0] in (
            numbers(answer)[-1:] if question.metric == "number" else numbers(answer)
        )
    if question.rivals:  # an answer that goes through both options is judged by the sentence that concludes
        verdicts = [
            part
            for part in re.split(r"(?<=[.!?])\s+", answer)
            if first_named(part, (gold, *question.rivals))
        ]
        answer = verdicts[-1] if verdicts else answer
    return first_named(answer, (gold, *question.rivals)) == gold
