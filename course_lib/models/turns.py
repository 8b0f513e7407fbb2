"""Changes to a conversation that some servers insist on.

None is made until a server has asked for it, in the words of `failures.ABOUT_TURNS`.
They change the request alone, never the messages that the caller holds.
"""

import hashlib
from typing import Any

Json = dict[str, Any]
UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
STANDARD = ("role", "content", "name", "refusal", "tool_calls", "tool_call_id")


def rewritten(turns: list[Json], refused: frozenset[str]) -> list[Json]:
    for complaint, change in CHANGES.items():
        if complaint in refused:
            turns = [change(turn) for turn in turns]
    return alternating(turns) if "turns out of order" in refused else turns


def without_reasoning(turn: Json) -> Json:
    """Groq refuses the fields in which other servers want their reasoning back."""
    return {name: turn[name] for name in turn if name in STANDARD}


def with_reasoning(turn: Json) -> Json:
    """DeepSeek and Kimi want some even in worked examples, and it may not be empty."""
    if turn["role"] != "assistant" or turn.get("reasoning_content"):
        return turn
    return turn | {"reasoning_content": " "}


def with_signature(turn: Json) -> Json:
    """Gemini has a placeholder for calls that its model did not write."""
    if not turn.get("tool_calls"):
        return turn
    first, *others = turn["tool_calls"]
    return turn | {"tool_calls": [{"extra_content": UNSIGNED} | first, *others]}


def with_short_ids(turn: Json) -> Json:
    """Mistral's templates take ids of nine letters or digits."""

    def short(call_id: str) -> str:
        return hashlib.sha256(call_id.encode()).hexdigest()[:9]

    if calls := turn.get("tool_calls"):
        return turn | {"tool_calls": [c | {"id": short(c["id"])} for c in calls]}
    if "tool_call_id" in turn:
        return turn | {"tool_call_id": short(turn["tool_call_id"])}
    return turn


def alternating(turns: list[Json]) -> list[Json]:
    """Mistral's and Gemma's templates want the user and the model to take turns."""
    kept: list[Json] = []
    for turn in turns:
        last = kept[-1] if kept else {}
        roles = last.get("role"), turn["role"]
        if roles == ("tool", "user"):
            kept += [{"role": "assistant", "content": "I have the result."}, turn]
        elif roles[0] == roles[1] != "tool" and not last.get("tool_calls"):
            content = joined(last.get("content"), turn.get("content"))
            kept[-1] = last | turn | {"content": content}
        else:
            kept.append(turn)
    return kept


def joined(*contents: str | list[Json] | None) -> str | list[Json]:
    if not any(isinstance(content, list) for content in contents):
        return "\n\n".join(map(str, filter(None, contents)))
    blocks: list[Json] = []
    for content in filter(None, contents):
        if isinstance(content, str):
            blocks.append({"type": "text", "text": content})
        else:
            blocks += content
    return blocks


CHANGES = {
    "earlier reasoning": without_reasoning,
    "turns without reasoning": with_reasoning,
    "unsigned calls": with_signature,
    "long call ids": with_short_ids,
}
