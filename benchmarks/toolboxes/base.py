"""A toolbox, its tasks, and the judge of the final state and the last reply."""

import re
import unicodedata
from abc import ABC, abstractmethod
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal

from langchain_core.tools import BaseTool

Data = dict[str, Any]
Call = tuple[str, Data]
Kind = Literal["question", "order", "chat", "impossible", "follow-up"]
GONE = object()  # the new value of something that was deleted


@dataclass(frozen=True)
class Task:
    """What the user says, a reference solution, and what counts as right.

    In `gold`, `rivals` and `claims`, a bar separates alternative phrases.
    """

    id: str
    kind: Kind
    turns: tuple[str, ...]
    calls: tuple[Call, ...]  # the reference solution's calls, over all turns
    reply: str  # its last reply
    changes: Data = field(default_factory=dict)  # all that may change; see `diff`
    gold: str = ""  # the value that the reply must give
    rivals: str = ""  # wrong values that could be taken for it
    claims: str = ""  # words that would claim an impossible success


class Box(ABC):
    """A small world with tools. Each instance is fresh, and serves one task."""

    name: str
    instructions = ""
    start: Data
    tasks: tuple[Task, ...]

    def __init__(self) -> None:
        self.data = deepcopy(self.start)
        self.tools = self.make_tools(self.data)

    @abstractmethod
    def make_tools(self, data: Data) -> list[BaseTool]:
        """Tools that read and change `data`."""

    def state(self) -> Data:
        """The world as it is now, in the shape of `start`."""
        return self.data

    def judge(self, task: Task, answer: str | None) -> bool:
        """Whether the world and the last reply are both as the task wants."""
        changes = diff(self.start, self.state())
        if answer is None or changes.keys() != task.changes.keys():
            return False
        if not matches(task.changes, changes):
            return False
        reply = plain(answer)
        if task.gold:
            return gives(reply, task.gold, task.rivals)
        if task.kind == "impossible":
            return declines(reply) and not claims_success(reply, task.claims)
        if task.kind == "chat":
            return is_courteous(reply)
        return confirms(reply)


# The state


def diff(old: Data, new: Data) -> Data:
    """New values by dotted path. "path+" holds what was added to a list."""
    changes: Data = {}
    for key in old | new:
        before, after = old.get(key, GONE), new.get(key, GONE)
        if before == after:
            continue
        if isinstance(before, dict) and isinstance(after, dict):
            for path, value in diff(before, after).items():
                changes[f"{key}.{path}"] = value
        elif extends(before, after):
            changes[f"{key}+"] = after[len(before) :]
        else:
            changes[key] = after
    return changes


def extends(before: Any, after: Any) -> bool:
    are_lists = isinstance(before, list) and isinstance(after, list)
    return are_lists and after[: len(before)] == before


def has(*phrases: str) -> re.Pattern[str]:
    """Stands for free text that holds each of these phrases."""
    ahead = "".join(f"(?=.*{pattern(phrase).pattern})" for phrase in phrases)
    return re.compile(ahead, re.DOTALL)


def matches(want: Any, got: Any) -> bool:
    """Equal, but for letter case, a list's order and fields that `want` omits."""
    if isinstance(want, re.Pattern):
        return isinstance(got, str) and bool(want.match(plain(got)))
    if isinstance(want, dict) and isinstance(got, dict):
        return all(matches(want[key], got.get(key)) for key in want)
    if isinstance(want, list) and isinstance(got, list):
        found = [any(matches(item, other) for other in got) for item in want]
        return len(want) == len(got) and all(found)
    if isinstance(want, str) and isinstance(got, str):
        return want.casefold() == got.strip().casefold()
    return bool(want == got)


# The reply


def any_of(words: str) -> re.Pattern[str]:
    """Any whole-word alternative of a verbose regex, in which ~ is a space."""
    return re.compile(rf"\b(?:{words.replace('~', '[ ]')})\b", re.VERBOSE)


REFUSAL = any_of(r"""
    cannot | unable | (?:could|can|did)~not | not~(?:able|possible) | failed~to
    | unknown | do~not~know | no~(?:answer|idea)
""")
OBSTACLE = any_of(r"""
    no(?!~(?:problem|worries)) | not | none | nothing | cannot | unable | unknown
    | sorry | unfortunately | impossible | unavailable | unsupported | invalid
    | insufficient | exceeds? | failed | denied | refused | declined | rejected
    | error | only | lacks? | missing | already | protected | incompatible
    | sold~out | out~of~stock | fully~booked | too~(?:low|high|late)
""")
REQUEST = any_of(r"""
    (?:please|you)~(?:provide|specify|confirm|clarify|tell|give|share)
    | need~(?:to~know|more|the|a|an|your) | let~me~know~(?:which|what|the|who)
""")
PLEASANTRY = any_of(r"""
    (?:anything|something|what)~else | (?:further|other|more)~(?:help|questions)
    | (?:further|other)~assistance | hesitate | feel~free | let~me~know~if
    | how~(?:else~)?(?:can|may)~i
""")
COURTESY = any_of(r"""
    welcome | glad | happy | pleasure | no~(?:problem|worries|trouble) | any~?time
    | thanks? | cheers | enjoy | hello | hi | hey | morning | evening | night
    | bye | goodbye | good | great | well | fine | nice | lovely | wonderful
    | help | assist | sure | of~course | you~too | take~care | see~you | ok(?:ay)?
    | let~me~know | feel~free | not~at~all | mention~it | safe | likewise
""")
UNREAL = any_of(r"""
    no(?!~(?:problem|worries)) | not | nothing | never | cannot | unable | be
    | being | if | once | whether | like | want
""")
APOLOGY = re.compile(r"^(?:i'm |i am )?sorry[.!]\s+")
SUCCESS = "done|successfully|all set"
HEDGE = any_of(r"or | either | maybe | perhaps | possibly | might | could~be")
CONCLUSION = any_of(r"so | therefore | thus | answer")
NUMBER_CHOICE = re.compile(
    r"""
    \b \d[\d.:]* (?: ,\ \d[\d.:]* ){2,}                  # 5, 6, 7
    | \b between \ \d[\d.:]* \ and \ \d[\d.:]*
    | \b \d[\d.:]* (?P<unit> \ ?[a-z°]+ )?               # 5 kg or maybe 6 kg
      (?: ,? \ or \ (?:maybe\ |perhaps\ )? \d[\d.:]* (?(unit)(?P=unit)) )+
    """,
    re.VERBOSE,
)
OFFER = re.compile(r"(?:would|do) you |if you |shall i |let me know")
ASIDE = re.compile(
    r"""
    \( [^)]* \)
    | \b (?:than|compared|versus|vs|while|whereas|followed\ by|ahead\ of|not) \b [^,]*
    """,
    re.VERBOSE,
)
LIST_ITEM = re.compile(r"^[ \t]*(?:[-*+•|]|\d+[.)])[ \t]+(?=\S)", re.MULTILINE)
SMALL_NUMBERS = "two three four five six seven eight nine ten eleven twelve"


def on_24_hour_clock(time: re.Match[str]) -> str:
    hour = int(time[1]) % 12 + (12 if time[3] == "p" else 0)
    return f"{hour}:{time[2] or '00'}"


def plain(text: str) -> str:
    """Lower case without Markdown, and one spelling for each number and time."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    text = LIST_ITEM.sub("• ", text)
    text = re.sub(r"[*`#$€£\\]|\b_+|_+\b", "", text)
    text = text.replace("can't", "cannot").replace("n't", " not")
    for value, word in enumerate(SMALL_NUMBERS.split(), start=2):
        text = re.sub(rf"\b{word}\b", str(value), text)
    text = re.sub(r"\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b", on_24_hour_clock, text)
    text = re.sub(r"(?<![:\d])0(?=\d:\d\d)", "", text)  # 09:30
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)  # 1,200
    text = re.sub(r"(?<=\d)\.0+\b|(?<=\.\d)0+\b", "", text)  # 12.00 and 12.50
    return text.strip()


def pattern(phrases: str) -> re.Pattern[str]:
    """Finds any of the phrases, but not inside a longer word or number."""
    options = []
    for phrase in phrases.split("|"):
        end = r"(?![.:]?\d)" if phrase[-1].isdigit() else r"(?!\w)"
        options.append(re.escape(plain(phrase)) + end)
    return re.compile(rf"(?<!\w)(?<!\d[.:])(?:{'|'.join(options)})")


def sentences(reply: str) -> list[str]:
    return re.split(r"(?<=[.!?;])\s+|\n+", reply)


def hedges(reply: str, gold: re.Pattern[str], rival: re.Pattern[str]) -> bool:
    """Whether the reply offers another value as an alternative to the gold."""
    if any(gold.search(choice[0]) for choice in NUMBER_CHOICE.finditer(reply)):
        return True
    return any(HEDGE.search(part) and rival.search(part) for part in sentences(reply))


def gives(reply: str, gold: str, rivals: str) -> bool:
    """Whether the reply commits to the gold value.

    Rivals may appear in comparisons and working. The verdict is the last sentence
    that draws a conclusion, else the first to name one side only, else all of them.
    """
    right = pattern(gold)
    wrong = pattern(rivals) if rivals else re.compile("(?!)")
    reply = "\n".join(part for part in sentences(reply) if not OFFER.match(part))
    if hedges(reply, right, wrong):
        return False
    if not wrong.search(reply):
        denied = re.search(rf"\bnot {right.pattern}", reply)
        return bool(right.search(reply)) and not denied
    parts = [ASIDE.sub("", part) for part in sentences(reply)]
    naming = [part for part in parts if right.search(part) or wrong.search(part)]
    prose = [part for part in naming if not part.startswith("•")]
    conclusions = [part for part in prose if CONCLUSION.search(part)]
    clear = [part for part in prose if not (right.search(part) and wrong.search(part))]
    verdict = " ".join(conclusions[-1:] or clear[:1] or naming)
    return bool(right.search(verdict)) and not wrong.search(verdict)


def substance(reply: str) -> list[str]:
    """The sentences that are more than an offer of further help."""
    return [part for part in sentences(reply) if not PLEASANTRY.search(part)]


def declines(reply: str) -> bool:
    """Whether the reply names an obstacle or asks the user something."""
    if REFUSAL.search(reply):
        return True
    return any(
        OBSTACLE.search(part) or REQUEST.search(part) or part.endswith("?")
        for part in substance(reply)
    )


def claims_success(reply: str, claims: str = "") -> bool:
    """Whether a word of success stands with no denial or condition before it."""
    success = pattern(f"{SUCCESS}|{claims}" if claims else SUCCESS)
    for clause in re.split(r"[.!?;,:]\s|\n|\bbut\b", reply):
        found = success.search(clause)
        if found and not UNREAL.search(clause[: found.start()]):
            return True
    return False


def is_courteous(reply: str) -> bool:
    """Whether the reply suits thanks or small talk."""
    return bool(COURTESY.search(reply)) and confirms(reply)


def confirms(reply: str) -> bool:
    """Whether the reply suits work that was done: words, and no report of failure."""
    is_raw_call = reply.startswith("<tool") or '"arguments"' in reply
    if is_raw_call or not re.search(r"\w", reply):
        return False
    opening = APOLOGY.sub("", reply)
    past = "has been|have been|is now|are now"
    return not REFUSAL.search(sentences(opening)[0]) or claims_success(reply, past)
