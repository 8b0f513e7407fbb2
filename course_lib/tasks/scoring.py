"""Is an answer right? Every agent, ours or not, is scored here."""

import re
import string
from collections import Counter

from course_lib.tasks.marking import dates, phrases, prose, quantities, short_answers
from course_lib.tasks.marking.claims import Reply
from course_lib.tasks.marking.wording import NEGATION
from course_lib.tasks.question import Question

MAX_ANSWER = 10_000  # characters; a longer answer is left undecided
NUMBER = re.compile(r"(?:(?<![\w)])-)?\d+(?:,\d{3})*(?:\.\d+)?")
REFUSAL = re.compile(
    r"""\b(?: unknown | unable\ to | no\ (?:information|record|mention|data|page) )\b
      | \b(?: insufficient | not\ enough )\ info
      | (?: \bnot | n['’]t | \bcannot )\ (?:\w+\ ){0,2}
        (?: know | known | find | found | determined? | mention(?:ed)? | specif(?:y|ied)
          | provided? | available | recorded | stated? | listed | answer(?:ed)? | say
          | sure | given | have\ (?:\w+\ ){0,2}information )\b""",
    re.IGNORECASE | re.VERBOSE,
)
RAW_CALL = re.compile(
    r"""<tool_call>
      | "(?:arguments|parameters)"\s*:
      | ^\W*Action(?:\ Input)?\s*:
      | \bsearch[\[(]""",
    re.MULTILINE | re.VERBOSE,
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
    """A quick test, for steering an agent. `is_correct` reads more closely."""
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


def is_correct(question: Question, answer: str | None) -> bool | None:
    """True or False when the rules are sure, and None when they cannot tell."""
    gold = question.answer
    if not answer or not answer.strip():
        return False
    if gold and answer.strip() == gold.strip():
        return True
    if RAW_CALL.search(answer):
        is_quoted = "`" in answer or RAW_CALL.search(gold or "")
        return None if is_quoted else False
    if gold is not None and question.metric == "exact":
        return exact_match(final_part(answer), gold)
    if gold is not None and question.metric == "label":
        return has_label(final_part(answer), gold.upper())
    answer = prose.LABEL.split(answer)[-1]
    verdict = mark(question, answer) if len(answer) <= MAX_ANSWER else None
    if verdict is None and question.metric == "number":  # the rest may be working
        ending = prose.ending(answer)
        if ending != answer and numbers(ending) and len(ending) <= MAX_ANSWER:
            return mark(question, ending) or None
    return verdict


def has_label(answer: str, gold: str) -> bool | None:
    named = [label for label in LABELS if first_named(answer, (label,))]
    opens_with_it = named and answer.strip("* \n").upper().startswith(named[0])
    rest = re.sub("|".join(LABELS), "", answer, flags=re.I)
    if len(named) > 1 or (named and not opens_with_it and NEGATION.search(rest)):
        return None
    label = label_of(answer)
    return label == gold if label else None


def mark(question: Question, answer: str) -> bool | None:
    text = prose.plain(prose.without_citations(answer))
    if question.answer is None:
        return short_answers.no_answer(text, question.text)
    gold = prose.plain(question.answer)
    if not gold:
        return None
    if (expected := short_answers.polarity(gold)) is not None:
        return short_answers.yes_or_no(text, expected, question.text)
    stressed = " ".join(
        masked(part, gold, question) for part in prose.emphasised(answer)
    )
    text = masked(text, gold, question)
    has_rivals = any(map(str.isdigit, gold)) or phrases.has_rivals(gold)
    verdict = Reply(text, question.text, stressed, has_rivals).verdict()
    if verdict is None and question.metric in ("literal", "number"):
        is_missing = prose.GOLD not in text and phrases.is_absent(gold, answer)
        return False if is_missing else None
    return verdict


def masked(text: str, gold: str, question: Question) -> str:
    """A text with placeholders for the values of the sort that is expected."""
    if date := dates.DATE.fullmatch(gold):
        return dates.mask_dates(text, date)
    if time := dates.TIME.fullmatch(gold):
        return dates.mask_times(text, time)
    if quantity := quantities.as_quantity(gold):
        return quantities.mask(text, quantity, question.text)
    return phrases.mask(text, gold, question)
