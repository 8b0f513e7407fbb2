"""Reading a reply: is it a tool call, an answer, or something to send back?

A tool runs only if the reply *is* a call. Text that quotes one is an answer.
"""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

from langchain_core.messages import AIMessage, ToolCall
from langchain_core.tools import BaseTool

from course_lib.agents import prompts
from course_lib.agents.execution import Tools, is_read_only
from course_lib.agents.parser import (
    FENCE,
    LABEL,
    Action,
    Final,
    ParseError,
    before_observation,
    is_call,
    labelled,
    parse_step,
    parse_working,
    split_reasoning,
    unlabelled,
    without_code,
)
from course_lib.agents.run import Messages, note, reasoning_of, written

MALFORMED = "malformed_call"  # our ending for a call that the server could not read
COMPLETE = re.compile(
    r"""(?: stop (?:_sequence)? | end (?:_turn)? | eos (?:_token)? | completed?
          | finished | tool_calls? | tool_use | function_call
        )*  # a stream may say it twice""",
    re.VERBOSE | re.IGNORECASE,
)
CALL_MARKUP = re.compile(
    r"""
      < [|｜/]{0,2} (?:\w{1,20}[:_])? (?:tool|function) [_▁]? (?:call|use)  # most
    | < function [=/] | <invoke\ name= | <\|python_tag\|>                   # Llama
    | \[TOOL_(?:CALLS|REQUEST)\] | \[ARGS\]                                 # Mistral
    | <｜DSML｜ | <｜tool▁sep｜>                                           # DeepSeek
    | <\|(?:channel|message|call)\|> | \b to=functions\.                    # gpt-oss
    | ```tool_(?:code|call)                                                 # Gemma
    """,
    re.VERBOSE | re.IGNORECASE,
)
JSON_START = re.compile(
    r"""
    (?: ^[ \t]*+ (?: \w{1,9} (?:\ \w{1,9})? : [ ]*+ )? | (?=<) )  # Tool call:
    (?: (?: <tool_call> | <\|python_tag\|> | \[TOOL_CALLS\] | ```(?:json)? ) \s*+ )?
    (?= (?: \[ \s*+ )? \{ \s*+ " )
    """,
    re.VERBOSE | re.MULTILINE,
)
JSON_END = re.compile(r"(?:\s|</tool_call>|```|<\|eom_id\|>)*+")
MENTION = re.compile(r"[^\s{]+,? [a-z]+ ")  # <tool_call> is a tag that...
PROSE_ENDING = re.compile(r"(?:[^\W\d][.!?。？！]|[}>\s][^\W\d]+ [^\W\d]+)$")
STEP_OPENING = re.compile(r"\W{0,4}(?:Thought|Action)\b", re.IGNORECASE)
QUESTION_MARKS = ("?", "？")
CALL_KEYS = re.compile(r"""["'](?:arguments|action_input|tool_calls)["']\s*:""")


@dataclass
class Decision:
    """What a decider made of a reply. With no calls, answer or problem, a Thought."""

    reply: AIMessage
    text: str = ""  # the reply as the history will hold it
    thought: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    answer: str | None = None
    problem: str = ""  # what to tell the model
    broken: list[int] = field(default_factory=list)  # calls with unreadable arguments


def ending_of(reply: AIMessage) -> str:
    """Why the model stopped, in its server's words."""
    names = ("finish_reason", "stop_reason", "done_reason", "status")
    return str(next(filter(None, map(reply.response_metadata.get, names)), ""))


def vetted(decision: Decision) -> Decision:
    """Nothing comes of an unfinished reply, and the model is not shown it again."""
    reply = decision.reply
    if ending_of(reply) == MALFORMED:
        return Decision(reply, problem=prompts.NOT_A_CALL)
    if not COMPLETE.fullmatch(ending_of(reply)):
        return Decision(reply, problem=prompts.CUT_OFF)
    if decision.answer is not None and not decision.answer.strip():
        return Decision(reply, decision.text, problem=prompts.EMPTY)
    if decision.answer and is_markup(decision.answer):
        return Decision(reply, problem=prompts.NOT_A_CALL)
    return decision


def as_message(decision: Decision, history: Messages, accepted: bool) -> AIMessage:
    """The reply as the history will hold it: safe to act on, and to send back."""
    reply = decision.reply
    calls = with_ids(decision.calls, history) if accepted else []
    extras = dict(reply.additional_kwargs)
    extras.pop("tool_calls", None)
    message = AIMessage(
        kept_blocks(reply, decision.text, calls) or decision.text,
        tool_calls=calls,
        additional_kwargs=extras,
        response_metadata=dict(reply.response_metadata),
        usage_metadata=reply.usage_metadata,
    )
    if accepted:
        broken = [calls[position]["id"] for position in decision.broken]
        note(message, thought=decision.thought, answer=decision.answer, broken=broken)
    else:
        note(message, rejected=decision.text or reply.text)
    return message


def with_ids(calls: list[ToolCall], history: Messages) -> list[ToolCall]:
    """Each call needs an id of its own. Some servers want nine letters or digits."""
    taken = {None, "", *(getattr(each, "tool_call_id", None) for each in history)}
    fresh = (f"call{number:05}" for number in count(len(history)))
    named = []
    for call in calls:
        call = call.copy()
        while call["id"] in taken:
            call["id"] = next(fresh)
        taken.add(call["id"])
        named.append(call)
    return named


def kept_blocks(reply: AIMessage, text: str, calls: list[ToolCall]) -> list[Any]:
    """A reply made of blocks keeps its signed reasoning and calls as they came."""
    own = [(call["id"], call["args"]) for call in reply.tool_calls]
    if not calls or any((call["id"], call["args"]) not in own for call in calls):
        return []
    ids, blocks = [call["id"] for call in calls], []
    for block in reply.content if isinstance(reply.content, list) else []:
        if not isinstance(block, dict):
            continue
        if block.get("type") == "text" and text != visible(reply):
            block = block | {"text": text or "..."}
        is_a_call = block.get("type") in ("function_call", "tool_use")
        if not is_a_call or block.get("call_id", block.get("id")) in ids:
            blocks.append(block)
    return blocks


def visible(reply: AIMessage) -> str:
    return split_reasoning(reply.text)[1]


def read_thought(reply: AIMessage) -> Decision:
    """Keep the words before any action, or else the end of the reasoning."""
    for text in (visible(reply), reasoning_of(reply).rpartition("\n\n")[2]):
        text = before_observation(text)
        ends = [label for label in LABEL.finditer(text) if label["action"]]
        ends += [label for label in LABEL.finditer(text) if label["final"]]
        ends += [*CALL_MARKUP.finditer(text), *re.finditer(r'\{\s*"name"', text)]
        thought = unlabelled(text[: min((end.start() for end in ends), default=None)])
        if re.search(r"\w", thought):
            return Decision(reply, f"Thought: {thought}", thought)
    calls = reply.tool_calls or reply.invalid_tool_calls
    note(reply, called_early=bool(calls) or ending_of(reply) == MALFORMED)
    return Decision(reply, problem=prompts.NO_THOUGHT)


def read_working(reply: AIMessage) -> Decision:
    """Read the reply of a model with no tools: JSON, or working and an answer."""
    text = visible(reply)
    found = loads(text)
    if isinstance(found, dict) and "answer" in found:
        answer = "unknown" if found["answer"] is None else str(found["answer"])
        return Decision(reply, text, answer=answer)
    if re.match(r'\W*"answer":', text):
        return Decision(reply, text, problem=prompts.NOT_JSON)
    if is_bare_call(text, {}):
        return Decision(reply, problem=prompts.NOT_A_CALL)
    if is_step(text, {}) or has_action(text, {}):
        text = before_observation(labelled(text))
        if parse_working(text).answer == text:
            return Decision(reply, text, problem=prompts.NO_ANSWER)
    final = parse_working(text)
    return Decision(reply, text, final.thought, answer=final.answer)


def read_native(reply: AIMessage, tools: Tools, lenient: bool = False) -> Decision:
    """Read a reply's tool calls. If it has none, read its text."""
    if reply.tool_calls or reply.invalid_tool_calls:
        text = before_observation(visible(reply))
        decision = Decision(reply, text, unlabelled(text))
        for call in [*reply.tool_calls, *reply.invalid_tool_calls]:
            arguments = as_arguments(call["args"])
            if arguments is None:
                decision.broken.append(len(decision.calls))
            name = call["name"] or ""
            decision.calls += [ToolCall(name=name, args=arguments or {}, id=call["id"])]
        return decision
    decision = read_text(reply, tools, lenient, expect_labels=lenient)
    if decision.calls:  # the history holds these as calls, so not as text too
        decision.text = re.split(r"(?m)^Action: ", decision.text)[0].strip()
    elif decision.problem not in ("", prompts.NOT_A_CALL):
        decision.problem = prompts.NO_STEP
    return decision


def read_text(
    reply: AIMessage, tools: Tools, lenient: bool = False, expect_labels: bool = True
) -> Decision:
    """Read a Thought with an Action or an answer. Plain prose is an answer too."""
    text = visible(reply)
    if is_bare_action(text, tools):
        text = f"Action: {text}"
    step = before_observation(labelled(text))
    answer = Decision(reply, text, answer=text)
    ask_again = Decision(reply, problem=prompts.NOT_A_CALL)
    if found := json_call(step, tools):
        before, call = found
        is_all = not before or (STEP_OPENING.match(before) and not has_answer(step))
        if is_all or (lenient and is_read_only(tools[call["name"]])):
            before = re.split(r"(?m)^Action:", before)[0].strip()
            action = f"{before}\nAction: {written(call)}".strip()
            return Decision(reply, action, unlabelled(before), [call])
        if "```" not in step and not has_answer(step):
            return ask_again  # after prose, it may be a call or only an offer
    is_invented = lenient and text and not step  # it opens with an Observation
    if is_step(text, tools) or is_invented or (expect_labels and text[:7] == "Action:"):
        return read_step(reply, step, tools, lenient)
    # What is left opens as prose.
    if has_action(step, tools) and not text.endswith(QUESTION_MARKS):
        preamble, _, last = step.rpartition("\n")
        is_quoted = preamble.rstrip().endswith(":") or not LABEL.match(last)
        if expect_labels and not is_quoted:
            return read_step(reply, step, tools, lenient)
        return ask_again if expect_labels or LABEL.match(last) else answer
    if expect_labels and has_answer(text) and not has_action(step, tools):
        return read_step(reply, step, tools, lenient)
    return ask_again if is_bare_call(text, tools) else answer


def read_step(reply: AIMessage, text: str, tools: Tools, lenient: bool) -> Decision:
    before, _, last_line = text.rpartition("\n")
    asks = text.endswith(QUESTION_MARKS) and not re.match(
        r"Question|Thought", last_line
    )
    no_input = [name for name, tool in tools.items() if not required(tool)]
    try:
        step = parse_step(text, tools, no_input=no_input, lenient=lenient)
    except ParseError as error:
        if not (asks and before and len(LABEL.findall(text)) == 1):
            example = f"{next(iter(tools), 'tool')}[...]"
            problem = str(error).replace("tool[input]", example)
            return Decision(reply, text, problem=problem)
        step = Final(last_line, unlabelled(before))  # a question for the user
    opening = f"Thought: {step.thought}\n" if step.thought else ""
    if isinstance(step, Final):
        text = f"{opening}Final Answer: {step.answer}"
        return Decision(reply, text, step.thought, answer=step.answer)
    if asks and not step.input.endswith(QUESTION_MARKS):  # it asks leave to act
        offer = text[text.find(step.thought) + len(step.thought) :].strip()
        return Decision(reply, text, step.thought, answer=offer)
    tool = tools[step.tool]
    if (arguments := arguments_for(tool, step)) is None:
        problem = f"{tool.name} takes a valid JSON object with the keys {[*tool.args]}."
        return Decision(reply, opening.strip(), problem=problem)
    call = ToolCall(name=tool.name, args=arguments, id=None)
    text = f"{opening}Action: {tool.name}[{step.input}]"
    return Decision(reply, text, step.thought, [call])


def is_step(text: str, tools: Tools) -> bool:
    """Whether the text opens as a ReAct step does, and not as prose or a report."""
    text = labelled(text)
    fence = FENCE.match(text)
    label = LABEL.match(text, fence.end() + 1 if fence else 0)
    if not label or label["question"]:
        return False
    if label["observation"] or label["action"]:
        finishes = re.match(r"(?i)\W*(?:finish|final|none\b|n/a)", text[label.end() :])
        has_input = any(other["input"] for other in LABEL.finditer(text))
        acts = is_call(label, tools) or has_action(text, tools)
        return bool(finishes or has_input or acts or has_answer(text))
    return True


def has_action(text: str, tools: Tools) -> bool:
    labels = LABEL.finditer(without_code(text))
    return any(is_call(label, tools) and not label["lead"] for label in labels)


def has_answer(text: str) -> bool:
    labels = LABEL.finditer(without_code(labelled(text)))
    return any(label["final"] for label in labels)


def is_bare_action(text: str, tools: Tools) -> bool:
    """Whether the text is an Action with its label left off, as in `search[Vael]`."""
    found = re.fullmatch(r"(\w+)\[(?!ARGS\]).*\]", text)
    return bool(found and (found[1] in tools or found[1].lower() == "finish"))


def is_markup(text: str) -> bool:
    """Whether the text is a call in some model's own syntax, leaked by its server."""
    if CALL_MARKUP.match(text):
        return not MENTION.match(text)
    outside_code = without_code(text.replace("```tool_", "<tool_call"))
    if not (mark := CALL_MARKUP.search(outside_code)):
        return False
    has_arguments = re.search(r"[{(=]|\}\s*<", outside_code[max(0, mark.start() - 3) :])
    return bool(has_arguments and not PROSE_ENDING.search(text[-200:]))


def is_bare_call(text: str, tools: Tools) -> bool:
    """Whether the text is a call with no markup round it: in JSON, or in Python."""
    names = "|".join(map(re.escape, tools)) or "(?!)"
    names_a_tool = rf"""["'](?:functions\.)?(?:{names})["']"""
    code = FENCE.sub("", text).strip()
    if re.match(r"""\[?\s*\{\s*["']""", code) and not code.endswith(("?", ".")):
        named = re.search(rf"""["'](?:name|tool|action)["']: *{names_a_tool}""", code)
        keys = set(as_arguments(code) or ())
        fits = keys and any(keys == set(required(tool)) for tool in tools.values())
        return bool(named or fits or CALL_KEYS.search(code))
    shape = rf"""
        \[? (?:print\()? (?:\w+[.:])? (?:{names}) (?:\.call)? \s* [(\[{{] .* [)\]}}]
    """
    return bool(re.fullmatch(shape, code, re.VERBOSE | re.DOTALL))


def json_call(text: str, tools: Tools) -> tuple[str, ToolCall] | None:
    """A call in JSON on the last lines of the text, and what comes before it."""
    for start in islice(JSON_START.finditer(text), 20):
        before = text[: start.start()].strip()
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            found, end = json.JSONDecoder().raw_decode(text, start.end())
            if isinstance(found, list):
                [found] = found
            given = found["arguments"] if "arguments" in found else found["parameters"]
            arguments = as_arguments(given)
            is_last = JSON_END.fullmatch(text, end) and "description" not in found
            if is_last and found["name"] in tools and arguments is not None:
                return before, ToolCall(name=found["name"], args=arguments, id=None)
    return None


def loads(text: str) -> Any:
    """The object or string in JSON or Python's notation, or None."""
    text = FENCE.sub("", text).strip()
    if not text.startswith(("{", '"')):
        return None
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read(text)
    return None


def as_arguments(given: Any) -> dict[str, Any] | None:
    """A call's arguments, however the server encoded them, or None."""
    for _ in range(2):  # some encode them twice
        if isinstance(given, str):
            given = loads(given) if given.strip() else {}
    with suppress(ValueError, TypeError):
        json.dumps(given, allow_nan=False)  # a server would refuse NaN in the history
        return given if isinstance(given, dict) else None
    return None


def required(tool: BaseTool) -> list[str]:
    if isinstance(tool.args_schema, dict):
        return tool.args_schema.get("required", [])
    return [name for name, spec in tool.args.items() if "default" not in spec]


def arguments_for(tool: BaseTool, action: Action) -> dict[str, Any] | None:
    """An Action's input as arguments: a JSON object, or the one that is needed."""
    if not action.input or not tool.args:
        return as_arguments(action.input) or {}
    needed, named = required(tool), as_arguments(action.input)
    if named is None:  # as in tool[{"a": 1]}, where the brackets close out of turn
        named = as_arguments(action.input + "}")
    if action.keyword and list(tool.args) != needed[:1]:
        return {action.keyword: action.input}
    if len(tool.args) > 1:
        first_word = re.split(r" *[=:]", action.input)[0]
        has_names = action.input.startswith("{") or first_word in tool.args
        if has_names or len(needed) != 1:
            return named
    [name] = needed or tool.args
    spec = tool.args[name]
    types = str([each.get("type") for each in spec.get("anyOf", [spec])])
    if named is not None and (name in named or not needed and "string" in types):
        return named
    value = None if "string" in types else as_arguments(f'{{"": {action.input}}}')
    return {name: value[""] if value else action.input}
