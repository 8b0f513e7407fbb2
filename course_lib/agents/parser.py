"""Read one ReAct step from a model's text, in either dialect:

    Action: search[Aldmere]         Action: search
                                    Action Input: Aldmere

The first step wins, and a doubtful one is refused. No pattern backtracks far, so time is linear in the text.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import dedent


@dataclass(frozen=True)
class Action:
    tool: str
    input: str
    thought: str = field(default="", compare=False)


@dataclass(frozen=True)
class Final:
    answer: str
    thought: str = field(default="", compare=False)


class ParseError(ValueError):
    """The text holds no usable step. The message tells the model what to do instead."""


FORM = "Write one line 'Action: tool[input]', or 'Final Answer: ...' if you know the answer."
UNCLOSED = "The brackets or quotes round your input do not match. Write the whole Action again."
LABEL = re.compile(
    r"^(?P<lead>[ \t]*+(?:(?:[-*+•>]|#++|\d++[.)])[ \t]++|```)?)(?P<bold>[*_]{0,3}+)"
    r"(?:(?P<input>action[ \d_-]*+input)|(?P<action>action)|(?P<final>final[ _-]?answer)|(?P<thought>thought)"
    r"|(?P<observation>observation)|question|human)[ \t#\d]*+(?P<shut>(?P=bold)[ \t]*+[:：]|[:：](?P=bold))?"
    r"(?(shut)|[:：])",
    re.IGNORECASE | re.MULTILINE,
)
THINK, END_THINK = (
    re.compile(r"<think(?:ing)?>", re.I),
    re.compile(r"</think(?:ing)?>", re.I),
)
START_TOKEN = re.compile(
    r"\A(?:\s|\ufeff|<s>|<bos>|(?:<\|\w++\|>|<start_of_turn>)(?:assistant\b|model\b)?)++"
)
TOKEN = re.compile(
    r"<[|｜][\w▁]++[|｜]>|<(?:eos|pad|end_of_turn|start_of_turn)>|\[/?INST\]|</s>(?![ \t]*+[\w.,])"
)
FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)([\w+-]*+)[ \t]*+$", re.MULTILINE)
LEFTOVER = re.compile(
    r"[\s*_#-]*+(?:Observ(?:ation)?[ \d]*+)?"
)  # what a stop sequence leaves of the next label
STRING = r"""(?<!\w)(?:"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|"""
REMARK = re.compile(  # the model talking about its action, after an input that is not itself prose
    r"(?<=[^\s.,:!])\s*?\n\(?(?:I(?:'ll| will| need| should| am going| hope)|(?:Once|After|When|Then|Now|Next,?) "
    r"(?:I|we)|After that|Let(?: me|'s)|(?:This|That|The results?)(?: \w++)? (?:will|should)|Waiting|Please wait)\b"
)
FINISH = ("finish", "finalanswer")
BRACKETS = {"[": "]", "(": ")", "{": "}", "［": "］", "（": "）", "【": "】"}
QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}


def split_reasoning(text: str) -> tuple[str, str]:
    """Separate a reply into its private reasoning and its visible text, which ends at the first special token."""
    parts = END_THINK.split(text)
    for number, part in enumerate(parts[1:], 1):
        if any(label["observation"] for label in LABEL.finditer(THINK.split(part)[0])):
            del parts[number + 1 :]  # later thinking is about an invented Observation
            break
    visible, *unclosed = THINK.split(parts.pop())
    reasoning = "\n".join(THINK.sub("", part).strip() for part in parts + unclosed)
    return TOKEN.sub("", reasoning).strip(), TOKEN.split(
        START_TOKEN.sub("", visible), maxsplit=1
    )[0].strip()


def parse_step(text: str, tool_names: Iterable[str]) -> Action | Final:
    """The first action or final answer in `text`. Raises `ParseError` if there is none, or it is in doubt."""
    text = split_reasoning(re.sub(r"\r\n?", "\n", text))[1]
    text = re.sub(
        r"(?im)^(action[ \d]*+: *+[\w-]++)[ ,;]++(?=action input *+:)", "\\1\n", text
    )
    labels = list(LABEL.finditer(text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        if label["observation"]:
            raise ParseError(f"Only a tool can write an Observation. {FORM}")
        line = text[label.end() : following.start() if following else None]
        idle = _plain(line) in ("none", "na") or (
            _plain(line) in FINISH and following and following["final"]
        )
        if label["final"] or (label["action"] and not idle):
            thought = FENCE.sub("", LABEL.sub("", text[: label.start()])).strip()
            given = _value(following) if following and following["input"] else None
            tool, value = (
                ("", _value(label))
                if label["final"]
                else _call(_value(label), given, list(tool_names))
            )
            if not value.strip():
                raise ParseError(
                    f"The input for {tool} is empty. {FORM}"
                    if tool
                    else f"The answer is empty. {FORM}"
                )
            return Action(tool, value, thought) if tool else Final(value, thought)
    raise ParseError(f"Your reply has no action. {FORM}")


def _value(label: re.Match[str]) -> str:
    """What a label introduces: the text up to the next label, or to the end of a code fence round the step."""
    text, end = label.string, len(label.string)
    for other in LABEL.finditer(text, label.end()):
        same_level = len(other["lead"]) <= len(label["lead"]) + bool(
            label["lead"]
        )  # not a list item or nested code
        if (
            same_level
            or "Observation" in other[0]
            or (label["action"] and other["input"])
        ):
            end = other.start()
            break
    value, opened = text[label.end() : end], None
    fenced = len(FENCE.findall(text, 0, label.start())) % 2
    for fence in FENCE.finditer(value):
        if not opened and fenced and not fence[1] and value[: fence.start()].strip():
            value = value[: fence.start()]
            break
        opened = None if opened else fence
    if opened and not value[opened.end() :].strip():
        value = value[: opened.start()]
    lines = value.split("\n")
    while len(lines) > 1 and LEFTOVER.fullmatch(lines[-1]):
        lines.pop()
    if not label["shut"]:  # the whole line is bold
        lines[0] = lines[0].rstrip().removesuffix(label["bold"])
    return (
        "\n".join(lines).strip()
        if lines[0].strip()
        else dedent("\n".join(lines)).strip()
    )


def _call(action: str, given: str | None, tools: list[str]) -> tuple[str, str]:
    """The tool ("" for finish) and its input, from an Action and the Action Input after it, if there is one."""
    if final := re.match(r"(?i)final answer[:：]", action):
        return "", action[final.end() :].strip()
    action = FENCE.sub("", action, count=1).lstrip() if FENCE.match(action) else action
    name = re.split(r"(?<=.)[\[(［（【]|\n", action, maxsplit=1)[0]
    tool, rest = _tool(name, tools), action[len(name) :]
    if rest[:1] not in BRACKETS or (given and name.endswith(" ") and rest[0] == "("):
        return tool, _input(given or "") if tool else _unquote(given or "")
    end = _closing(rest)
    after = rest[end:].partition("\n")[0]
    if after.count(rest[end - 1]) > after.count(rest[0]) or re.match(
        r" *+(?:\*\*|[-+*/^]) *+[\d(]", after
    ):
        raise ParseError(UNCLOSED)
    value = dedent(rest[1 : end - 1]).strip()
    if rest[0] == "(":
        keyword = re.match(r"""\w++ *+[=:] *+(?=["'])""", value)
        if keyword and _unquote(value[keyword.end() :]) != value[keyword.end() :]:
            value = value[keyword.end() :]
        with suppress(ValueError):
            if value.startswith('"'):
                return tool, json.loads(value).strip()
    value = _input(value) if FENCE.match(value) else _unquote(value)
    if value and given and _input(given) != value:
        raise ParseError(f"Your action has two different inputs. {FORM}")
    return tool, value or _input(given or "")


def _tool(name: str, tools: list[str]) -> str:
    """The tool list's spelling of `name`, or "" for finish."""
    bare = re.sub(
        r"(?i)^(?:use |call )?(?:the )?(?:functions\.|tools\.)?| tool\W*+$",
        "",
        name.strip(),
    )
    if _plain(name) in FINISH:
        return ""
    for spell, wanted in ((str.strip, name), (_plain, name), (_plain, bare)):
        if len(found := {tool for tool in tools if spell(tool) == spell(wanted)}) == 1:
            return found.pop()
    raise ParseError(
        f"{name.strip()[:40]!r} is not a tool. The tools are: {', '.join(tools)}. {FORM}"
    )


def _input(value: str) -> str:
    """An Action Input without its fence or quotes, and without remarks after it. JSON stays as written."""
    if fence := FENCE.match(value):
        if not (end := FENCE.search(value, fence.end())):
            raise ParseError(UNCLOSED)
        return dedent(value[fence.end() : end.start()]).strip()
    if value.startswith("{") and not value[(stop := _closing(value)) :].partition("\n")[
        0
    ].strip(" ."):
        return value[:stop]
    if quoted := re.match(r'"([^"\\\n]++)"[ \t]*+\n', value):
        return quoted[1].strip()
    return _unquote(REMARK.split(value, maxsplit=1)[0])


def _closing(text: str) -> int:
    """Where the bracket that opens `text` ends. Brackets in strings are skipped, unless a quote is unmatched."""
    for strings in (STRING, ""):
        depth = 0
        for token in re.finditer(f"{strings}\\{text[0]}|\\{BRACKETS[text[0]]}", text):
            depth += (token[0] == text[0]) - (token[0] == BRACKETS[text[0]])
            if depth == 0:
                return token.end()
    raise ParseError(UNCLOSED)


def _unquote(value: str) -> str:
    """Remove one pair of quotes that encloses everything: those in `"a" or "b"` stay."""
    if value.startswith('"') and value.count('"') == 1:
        raise ParseError(UNCLOSED)
    for size in (3, 1):
        quote = QUOTES.get(value[:1], "")
        if (
            quote
            and len(value) >= 2 * size
            and value.startswith(value[0] * size)
            and value.endswith(quote * size)
        ):
            inner = value[size:-size]
            if quote * size not in re.sub(r"\\.|(?<=\w)['’](?=\w)", "", inner):
                return inner.replace("\\" + quote, quote).strip()
    return value


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
