"""The grammar of a reply: its reasoning, its Thought, and its Action or answer.

An Action comes in either dialect:

    Action: search[Aldmere]         Action: search
                                    Action Input: Aldmere

The first step wins, and a doubtful one is refused. No pattern backtracks far, so time
is linear in the text.
"""

import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import dedent

Label = re.Match[str]


@dataclass(frozen=True)
class Action:
    tool: str
    input: str
    thought: str = field(default="", compare=False)
    keyword: str = field(default="", compare=False)  # query, in search(query="Vael")


@dataclass(frozen=True)
class Final:
    answer: str
    thought: str = field(default="", compare=False)


class ParseError(ValueError):
    """The text holds no usable step. The message tells the model what to do instead."""


FORM = (
    "Write one line 'Action: tool[input]', "
    "or 'Final Answer: ...' if you know the answer."
)
UNCLOSED = (
    "The brackets or quotes round your input do not match. "
    "Write the whole Action again."
)
FINISH = ("finish", "finalanswer", "final", "answer")
BRACKETS = {"[": "]", "(": ")", "{": "}", "［": "］", "（": "）", "【": "】"}
QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}

LABEL = re.compile(
    r"""
    ^(?P<lead> [ \t]*+ (?: (?:[-*+•>] | \#++ | \d++[.)]) [ \t]++ | ``` )? )
    (?P<bold> [*_]{0,3}+ )
    (?: (?P<input> action [ \d_-]*+ input )
      | (?P<action> action )
      | (?P<final> final [ _-]? answer )
      | (?P<thought> thought )
      | (?P<observation> observation )
      | (?P<question> question | human ) )
    [ \t#\d]*+                                              # Thought 2
    (?: (?P<shut> (?P=bold) [ \t]*+ [:：] | [:：] (?P=bold) )  # bold ends at the colon
      | [:：] )                                              # or at the end of the line
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
SHORT_LABEL = re.compile(r"^([ #*]*+)(?:answer|finish)(?=[ *]*+[:：])", re.I | re.M)
INLINE_INPUT = re.compile(
    r"^(action[ \d]*+: *+[\w-]++)[ ,;]++(?=action input *+:)", re.I | re.M
)
INLINE_FINAL = re.compile(r"(?<=[.!?]) (?=Final Answer:)")
LOOSE_FINAL = re.compile(r"final answer[ *]{0,3}[:：](?:\*++(?=\s))?", re.I)
FENCE = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)([\w+-]*+)[ \t]*+$", re.MULTILINE)
CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]++`", re.DOTALL)
# What a stop sequence leaves of the next label.
LEFTOVER = re.compile(r"[\s*_#-]*+(?:Observ(?:ation)?[ \d]*+)?")
STRING = r"""(?<!\w)(?:"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|"""
REMARK = re.compile(
    r"""
    (?<=[^\s.,:!]) \s*? \n \(?      # after an input that is not itself prose,
    (?: I (?:'ll | \ will | \ need | \ should | \ am\ going | \ hope)
      | (?:Once|After|When|Then|Now|Next,?) \ (?:I|we)
      | (?:This|That|The\ results?) (?:\ \w++)? \ (?:will|should)
      | After\ that | Let (?:\ me|'s) | Waiting | Please\ wait
    ) \b                            # the model talks about its action
    """,
    re.VERBOSE,
)
TOOL_WORDS = re.compile(
    r"^(?:use |call )?(?:the )?(?:functions\.|tools\.)?| tool\W*+$", re.IGNORECASE
)

# A tag is markup where a server would put it. Anywhere else, the text only mentions it.
OPENING = re.compile(
    r"""
    (?: \s | \ufeff | <bos> | <s>(?![^<\n]*+</s>.)
      | (?: <\|\w++\|> | <start_of_turn> ) (?:assistant|model) \b
      | <\|channel\|> final <\|message\|>
      | <\|(?:begin_of_text|end_header_id)\|>
    )*+
    """,
    re.VERBOSE,
)
REASONING = re.compile(
    r"""
    (?: <think(?:ing)?> (?!\ [a-z]|,) | \[THINK\]
      | <\|channel\|>analysis<\|message\|> | <\|channel>thought )
    (?P<reasoning> .*? )
    (?: (?<!`) </think(?:ing)?> | \[/THINK\] | <\|end\|> | <channel\|> | \Z )
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
UNOPENED = re.compile(
    r"""
    ^ </think> (?!\ [a-z]|[.,])     # the server's template wrote the opening tag
    | (?<=[.!?]) </think>
    """,
    re.VERBOSE | re.MULTILINE,
)
CLOSING = re.compile(
    r"""
    (?: (?<![ ]) <[|｜] (?: im_end | eo[tm]_id | return | end[\w▁]* ) [|｜]>
      | (?<![ ]) <(?: eos | pad | end_of_turn )>
      | </s> )
    (?= \s*+ (?: \Z | < | \[INST ) | \n )
    """,
    re.VERBOSE,
)


def without_code(text: str) -> str:
    """The text with its Markdown code blanked out, so that positions stay the same."""
    return CODE.sub(lambda code: "░" * len(code[0]), text)


def split_reasoning(text: str) -> tuple[str, str]:
    """Separate a reply into its private reasoning and its visible text."""
    parts, start = [], 0
    tag = UNOPENED.search(without_code(text)) if "</think>" in text else None
    if tag and "<think>" not in text[: tag.start()]:
        parts, start = [text[: tag.start()]], tag.end()
    while opening := OPENING.match(text, start):
        start = opening.end()
        if not (block := REASONING.match(text, start)):
            break
        parts.append(block["reasoning"])
        start = block.end()
    visible = text[start:]
    end = CLOSING.search(without_code(visible))
    if end and not (end[0] == "</s>" and "<s>" in visible):
        visible = visible[: end.start()]
    return "\n".join(part.strip() for part in parts).strip(), visible.strip()


def labelled(text: str) -> str:
    """The text with each label of its step spelled out, at the start of a line."""
    text = INLINE_INPUT.sub("\\1\n", re.sub(r"\r\n?", "\n", text))
    if SHORT_LABEL.match(text):
        return SHORT_LABEL.sub(r"\1Final Answer", text, count=1)
    labels = list(LABEL.finditer(text))
    if any(label["final"] or label["action"] for label in labels):
        return text
    if INLINE_FINAL.search(text):
        return INLINE_FINAL.sub("\n", text, count=1)
    if labels and labels[0]["thought"]:
        return SHORT_LABEL.sub(r"\1Final Answer", text, count=1)
    return text


def unlabelled(text: str) -> str:
    label = LABEL.match(text)
    return text[label.end() if label else 0 :].strip()


def before_observation(text: str) -> str:
    """The text up to an Observation that the model invented. An answer may hold one."""
    for label in LABEL.finditer(text):
        if label["final"]:
            return text
        if label["observation"]:
            text = text[: label.start()]
            break
    return text.partition("<tool_response>")[0].strip()


def parse_step(
    text: str,
    tool_names: Iterable[str],
    *,
    no_input: Collection[str] = (),
    lenient: bool = True,
) -> Action | Final:
    """The first action or answer in `text`, or a `ParseError` if that is in doubt.

    The tools in `no_input` may be given none. If `lenient`, a Question or a Thought
    after the answer is taken for the model running on, and is left out.
    """
    tools = list(tool_names)
    text = labelled(split_reasoning(text)[1])
    labels: list[Label | None] = [*LABEL.finditer(text), None]
    for label, following in pairwise(labels):
        assert label
        if label["observation"]:
            raise ParseError(f"Only a tool can write an Observation. {FORM}")
        if not (label["final"] or label["action"]) or _is_idle(label, following):
            continue
        thought = FENCE.sub("", LABEL.sub("", text[: label.start()])).strip()
        if label["final"]:
            return _final(_answer(label, tools, lenient), thought)
        given = _value(following) if following and following["input"] else ""
        if (answer := _finish(label, given, tools)) is not None:
            return _final(answer, thought)
        tool, value, keyword = _call(_value(label), given, tools)
        if not value.strip() and tool not in no_input:
            raise ParseError(f"The input for {tool} is empty. {FORM}")
        return Action(tool, value, thought, keyword)
    raise ParseError(f"Your reply has no action. {FORM}")


def parse_working(text: str) -> Final:
    """A chain of thought, whose answer follows its last label, wherever that stands."""
    text = labelled(text)
    if not LOOSE_FINAL.search(without_code(text)):
        text = SHORT_LABEL.sub(r"\1Final Answer", text)
    prose = without_code(text)
    if not (finals := list(LOOSE_FINAL.finditer(prose))):
        return Final(text)
    # The model may go on to ask itself another question, and answer that.
    later = LABEL.finditer(prose, finals[0].end(), finals[-1].start())
    end = next((label.start() for label in later if label["question"]), len(text))
    last = [final for final in finals if final.start() < end][-1]
    answer = text[last.end() : end].strip()
    if answer.count("**") == 1 or re.fullmatch(r"\*\*[^*]+\*\*", answer):
        answer = answer.removeprefix("**").removesuffix("**").strip()
    return Final(answer, unlabelled(text[: last.start()]).rstrip("#* \n"))


def is_call(label: Label, tools: Collection[str]) -> bool:
    """Whether a label is an Action that calls a tool, and not a line of a report."""
    if not label["action"]:
        return False
    line = label.string[label.end() : label.end() + 200].lstrip(" \n`*")
    name = re.split(r"[\[(\n]", line)[0]
    return bool(_tool(name, tools) or re.match(r"\w++\[", line))


def _final(answer: str, thought: str) -> Final:
    if not answer.strip():
        raise ParseError(f"The answer is empty. {FORM}")
    return Final(answer, thought)


def _is_idle(label: Label, following: Label | None) -> bool:
    """Whether a label is `Action: None`, or a bare `finish` before the answer."""
    line = _plain(label.string[label.end() : following.start() if following else None])
    before_answer = bool(following and following["final"])
    idle = line in ("none", "na") or (line in FINISH and before_answer)
    return idle and bool(label["action"])


def _answer(label: Label, tools: list[str], lenient: bool) -> str:
    """All that follows the label, unless the model went on to a further step."""
    text = label.string
    prose = " " * label.end() + without_code(text[label.end() :])
    later = [
        other
        for other in LABEL.finditer(prose, label.end())
        if other["bold"] == label["bold"] and _is_level(other, label)
    ]
    runs_on = any(other["final"] or is_call(other, tools) for other in later)
    if lenient and later and not runs_on:
        runs_on = bool(later[-1]["question"] or later[-1]["thought"])
    if runs_on:
        answer = text[label.end() : later[0].start()]
        if not answer.rstrip().endswith(":"):  # which would introduce a quotation
            return _tidy(label, _without_leftovers(answer))
    return _tidy(label, text[label.end() :])


def _value(label: Label) -> str:
    """What an Action or an Action Input introduces: the text up to the next label."""
    text, end = label.string, None
    for other in LABEL.finditer(text, label.end()):
        its_input = label["action"] and other["input"]
        if its_input or _is_level(other, label) or "Observation" in other[0]:
            end = other.start()
            break
    value = text[label.end() : end]
    fences = list(FENCE.finditer(value))
    if len(fences) % 2 and not value[fences[-1].end() :].strip():
        value = value[: fences[-1].start()]
    return _tidy(label, _without_leftovers(value))


def _is_level(other: Label, label: Label) -> bool:
    """Whether a later label is beside this one, and not in a list or code under it."""
    return len(other["lead"]) <= len(label["lead"]) + bool(label["lead"])


def _without_leftovers(value: str) -> str:
    lines = value.split("\n")
    while len(lines) > 1 and LEFTOVER.fullmatch(lines[-1]):
        lines.pop()
    return "\n".join(lines)


def _tidy(label: Label, value: str) -> str:
    """A label's value, without the code fence or the bold that is round the step."""
    in_fence = len(FENCE.findall(label.string, 0, label.start())) % 2
    if in_fence or label["lead"].endswith("```"):
        inner = False
        for fence in FENCE.finditer(value):
            if not inner and not fence[1] and value[: fence.start()].strip():
                value = value[: fence.start()]
                break
            inner = not inner
    first, newline, rest = value.partition("\n")
    if not label["shut"]:
        first = first.rstrip().removesuffix(label["bold"])
    return (first + newline + rest if first.strip() else dedent(rest)).strip()


def _finish(label: Label, given: str, tools: list[str]) -> str | None:
    """The answer in an Action such as `finish[42]`, or None if it is another Action."""
    action = _tidy(label, label.string[label.end() :]).lstrip("`*")
    name = re.match(r"(?i)(?:final[ _-]?answer|finish|final|answer)(?![\w-])", action)
    if not name or _tool(re.split(r"[\[(\n:]", action)[0], tools):
        return None
    rest = action[name.end() :].lstrip("`* ")
    if rest[:1] not in BRACKETS:
        return _unquote(given) or _value(label)[name.end() :].strip(":： \n`*")
    step = rest.partition("\nObservation:")[0]
    try:
        end = _closing(rest)
    except ParseError:  # an answer need not pair its brackets
        end = 0
    if not end or BRACKETS[rest[0]] in rest[end:].partition("\n")[0]:
        end = step.rfind(BRACKETS[rest[0]]) + 1
    if not end:
        raise ParseError(UNCLOSED)
    return _bracketed(rest[:end])[0] or _unquote(given)


def _call(action: str, given: str, tools: list[str]) -> tuple[str, str, str]:
    """The tool, its input and that input's keyword, from an Action and its Input."""
    if FENCE.match(action):
        action = FENCE.sub("", action, count=1).lstrip()
    name = re.split(r"(?<=.)[\[(［（【]|\n", action, maxsplit=1)[0]
    if not (tool := _tool(name, tools)):
        raise ParseError(
            f"{name.strip()[:40]!r} is not a tool. "
            f"The tools are: {', '.join(tools)}. {FORM}"
        )
    rest = action[len(name) :]
    is_aside = given and name.endswith(" ") and rest.startswith("(")
    if rest[:1] not in BRACKETS or is_aside:
        return tool, _input(given), ""
    end = _closing(rest)
    after = rest[end:].partition("\n")[0]
    closes_again = after.count(rest[end - 1]) > after.count(rest[0])
    if closes_again or re.match(r" *+(?:\*\*|[-+*/^]) *+[\d(]", after):
        raise ParseError(UNCLOSED)
    value, keyword = _bracketed(rest[:end])
    if value and given and _input(given) != value:
        raise ParseError(f"Your action has two different inputs. {FORM}")
    return tool, value or _input(given), keyword


def _bracketed(text: str) -> tuple[str, str]:
    """The input in `[Vael]` or `(query="Vael")`, and its keyword if it has one."""
    value, keyword = dedent(text[1:-1]).strip(), ""
    if text[0] == "(":
        named = re.fullmatch(r"""(\w++) *+[=:] *+(["'].*)""", value, re.DOTALL)
        if named and _unquote(named[2]) != named[2]:
            keyword, value = named.groups()
        if value.startswith('"'):
            with suppress(ValueError):
                return json.loads(value).strip(), keyword
    return _input(value) if FENCE.match(value) else _unquote(value), keyword


def _tool(name: str, tools: Collection[str]) -> str:
    """The tool list's spelling of `name`, or "" if there is not just one."""
    bare = TOOL_WORDS.sub("", name.strip())
    for spell, wanted in ((str.strip, name), (_plain, name), (_plain, bare)):
        found = {tool for tool in tools if spell(tool) == spell(wanted)}
        if len(found) == 1:
            return found.pop()
    return ""


def _input(value: str) -> str:
    """An Action Input without its fence, its quotes or the remarks after it."""
    if fence := FENCE.match(value):
        if not (end := FENCE.search(value, fence.end())):
            raise ParseError(UNCLOSED)
        return dedent(value[fence.end() : end.start()]).strip()
    if value.startswith("{"):
        stop = _closing(value)
        if not value[stop:].partition("\n")[0].strip(" ."):
            return value[:stop]
    if quoted := re.match(r'"([^"\\\n]++)"[ \t]*+\n', value):
        return quoted[1].strip()
    return _unquote(REMARK.split(value, maxsplit=1)[0])


def _closing(text: str) -> int:
    """Where the bracket that opens `text` ends. One in a string does not count."""
    opener, closer = text[0], BRACKETS[text[0]]
    for strings in (STRING, ""):  # the second try is for an unmatched quote
        depth = 0
        for token in re.finditer(f"{strings}\\{opener}|\\{closer}", text):
            depth += (token[0] == opener) - (token[0] == closer)
            if depth == 0:
                return token.end()
    raise ParseError(UNCLOSED)


def _unquote(value: str) -> str:
    """Remove one pair of quotes that encloses all: those in `"a" or "b"` stay."""
    if value.startswith('"') and value.count('"') == 1:
        raise ParseError(UNCLOSED)
    if not (quote := QUOTES.get(value[:1])):
        return value
    for size in (3, 1):
        encloses = value.startswith(value[0] * size) and value.endswith(quote * size)
        if encloses and len(value) >= 2 * size:
            inner = value[size:-size]
            unescaped = re.sub(r"\\.|(?<=\w)['’](?=\w)", "", inner)
            if quote * size not in unescaped:
                return inner.replace("\\" + quote, quote).strip()
    return value


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
