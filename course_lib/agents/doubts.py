"""The aids that second-guess a small model: its hasty answers and repeated calls."""

import re
from itertools import takewhile

from langchain_core.messages import ToolCall, ToolMessage

from course_lib.agents import prompts
from course_lib.agents.aids import Aids
from course_lib.agents.plan import loose_end
from course_lib.agents.replies import Decision
from course_lib.agents.run import Messages, is_question, latest, notes
from course_lib.agents.support import unsupported


def about(decision: Decision, history: Messages, aids: Aids, instructions: str) -> str:
    """What to query in an answer, once between calls: the model may know better."""
    own = latest(history)
    for message in takewhile(lambda message: message.type != "tool", reversed(own)):
        if notes(message).rejected and not notes(message).bad_replies:
            return ""
    thought = decision.thought or notes(decision.reply).reasoning
    if aids.check_plan and (name := loose_end(own, thought)):
        return prompts.LOOSE_END.format(name)
    answer = decision.answer or ""
    if aids.check_support and (missing := invented(answer, history, instructions)):
        return prompts.UNSUPPORTED.format(", ".join(missing[:5]))
    return ""


def invented(answer: str, history: Messages, instructions: str) -> list[str]:
    """The numbers that the model was never told, or the name if that is all it says.

    A capital in a sentence proves nothing, and a small number may be a count.
    """
    results = [message.text for message in history if message.type == "tool"]
    told = [instructions, *results, *(m.text for m in history if is_question(m))]
    words = answer.split()
    is_name = len(words) <= 4 and all(word[0].isupper() for word in words)
    is_name = is_name and not re.search(r"[!?,]", answer)
    items = max((len(re.split(r"[,;\n]", text)) for text in results), default=0)
    missing = []
    for fact in unsupported(answer, "\n".join(told)):
        is_count = len(fact) < 6 and fact.isdecimal() and int(fact) <= items
        if is_name or (fact[0].isdigit() and not is_count):
            missing.append(fact)
    return missing


def just_done(call: ToolCall, history: Messages) -> ToolMessage | None:
    """The last result over again, if it came of this same call and was a success."""
    own = latest(history)
    results = [message for message in own if isinstance(message, ToolMessage)]
    if not results or (last := results[-1]).status == "error":
        return None
    calls = [each for message in own for each in getattr(message, "tool_calls", [])]
    before = calls[len(results) - 1]
    if (before["name"], before["args"]) != (call["name"], call["args"]):
        return None
    text = last.text.rpartition("\n")[0] if notes(last).repeats else last.text
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"])


def advise(result: ToolMessage, repeats: int) -> None:
    """Tell the model, under the result, that it is repeating itself."""
    if repeats > 1:
        result.content = f"{result.text}\n{prompts.STUCK}"
    elif repeats:
        advice = prompts.FAILED_AGAIN if result.status == "error" else prompts.REPEAT
        result.content = f"{result.text}\n{advice}"
