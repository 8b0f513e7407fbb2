"""When a model call fails: send it again, send it another way, or say what is wrong."""

import asyncio
import html
import json
import random
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from pydantic import SecretStr, ValidationError

from course_lib.settings import CourseError

T = TypeVar("T")
NO_KEY = "none"
LONGEST_WAIT = 65  # seconds: enough for a limit by the minute, not for one by the day
LONGEST_QUOTE = 1000  # characters of the server's own words
BROKEN_OFF = ("error", "insufficient_system_resource")  # as a reply's finish_reason

SPENT = r"insufficient[_ ](quota|balance|credit)|credit balance"
TOO_LONG = (
    r"context[_ ](length|window|size)|maximum (model|prompt) length"
    r"|(prompt|input) is too long|exceeds the maximum number of tok"
    r"|reduce the length of the messages|tokens exceed the configured limit"
    r"|request too large"
)
COUNTS_CAP = r"in the completion|max_tokens|output tokens"
UNREADABLE_CALL = (
    r"error parsing tool call"  # Ollama's, and the rest Groq's
    r"|tool_use_failed|failed_generation"
    r"|tool call validation failed|model called a tool"
)
NO_TOOLS = (
    r"(not|n't|that) support (tool|function)(?!.choice)|enable-auto-tool-choice"
    r"|(tool|function).(use|calling)\W* (is )?not (supported|enabled)"
)
NO_MODEL = (
    r"model.not.(found|exist)|not a valid model"
    r"|decommissioned|has been (deprecated|retired)|no longer available"
)
WEB_PAGE = r"<!doctype|<html|<body"

# What a request can do without, and how a server asks for that. Any other parameter is
# recognised by its name.
ABOUT_TURNS = {
    "unsigned calls": r"thought.signature",
    "turns without reasoning": r"reasoning_content.{0,80}(missing|passed back|required)"
    r"|missing\W+reasoning_content",
    "earlier reasoning": r"messages.{0,200}\b(reasoning(_content|_details)?)\b"
    r"|reasoning_(content|details).{0,40}(unsupported|not (allowed|permitted))",
    "long call ids": r"tool call id.{0,80}length",
    "turns out of order": r"roles must alternate|unexpected role .\w+. after",
}
COMPLAINTS = ABOUT_TURNS | {
    "the name max_tokens": r"use\W+max_completion_tokens",
    "include": r"encrypted content is not supported|'include'",
    "thinking": r"reasoning|think",
    "thinking, asked another way": r"reasoning|think",
}

# `evaluate` sets this. It is given the model's name, and raises at the cap.
before_paid_call: ContextVar[Callable[[str], None] | None] = ContextVar(
    "before_paid_call", default=None
)


class ModelFailure(CourseError):
    """The model cannot be reached, or will not serve this request.

    An agent ends its run as `model_error`.
    """


class MalformedCall(ModelFailure):
    """The server refused a tool call that its own model wrote."""


class TooLong(ModelFailure):
    """The prompt does not fit. A shorter one may."""


class NoReply(Exception):
    """The status was 200, but the reply is missing or the server broke it off."""


class Attempts:
    """The attempts at one call: what the next leaves out, and when to give up.

    `optional` is what the request can do without, and `refused` is where the model
    remembers which of those had to go.
    """

    def __init__(self, model: Any, optional: Iterable[str], refused: set[str]) -> None:
        self.model = model
        self.optional = list(optional)
        self.refused = refused
        self.left_out = frozenset(refused)
        self.failures = 0

    def wait_after(self, error: Exception) -> float:
        """The seconds to wait before the next attempt. Raises if there is none."""
        if not is_from_server(error):
            raise error
        if name := self.culprit(error):
            self.left_out |= {name}
            return 0
        self.failures += 1
        backoff = min(2**self.failures / 4, 8) * random.uniform(0.75, 1)
        wait = wait_asked_for(error) or backoff
        if self.failures > self.retries_for(error) or wait > LONGEST_WAIT:
            raise explain(error, self.model) from None
        return wait

    def succeeded(self) -> None:
        self.refused.update(self.left_out - {"max_tokens"})  # the next prompt may fit

    def culprit(self, error: Exception) -> str | None:
        """The part of the request that the server objects to, if it can go."""
        if status_of(error) not in (400, 422) or says(error, UNREADABLE_CALL):
            return None
        left = [name for name in self.optional if name not in self.left_out]
        if says(error, TOO_LONG):
            # Where the cap does not fit after the prompt, the context is a lower cap.
            counts_cap = says(error, COUNTS_CAP)
            return "max_tokens" if counts_cap and "max_tokens" in left else None
        for name in left:
            if name != "max_tokens" and says(error, COMPLAINTS.get(name, rf"\b{name}")):
                return name
        # Gemini refuses a thinking switch without saying what it refuses.
        if "thinking" in left and says(error, "invalid argument"):
            return "thinking"
        return None

    def retries_for(self, error: Exception) -> int:
        if is_hollow(error):
            return getattr(self.model, "retries", 2)
        if says(error, f"{SPENT}|{UNREADABLE_CALL}|{TOO_LONG}"):
            return 0
        status = status_of(error)
        busy = status in (408, 409, 429) or (status >= 500 and status != 511)
        if busy or re.search("Timeout|Connection|StreamServer", type(error).__name__):
            # Any other LangChain model has a client that has already tried again.
            return getattr(self.model, "retries", 0)
        return 0


def persist(
    send: Callable[[frozenset[str]], T],
    model: Any,
    optional: Iterable[str],
    refused: set[str],
) -> T:
    """Call `send(what to leave out)` until it works, or raise a `ModelFailure`."""
    attempts = Attempts(model, optional, refused)
    while True:
        try:
            reply = send(attempts.left_out)
        except Exception as error:
            time.sleep(attempts.wait_after(error))
        else:
            attempts.succeeded()
            return reply


async def apersist(
    send: Callable[[frozenset[str]], Awaitable[T]],
    model: Any,
    optional: Iterable[str],
    refused: set[str],
) -> T:
    attempts = Attempts(model, optional, refused)
    while True:
        try:
            reply = await send(attempts.left_out)
        except Exception as error:
            await asyncio.sleep(attempts.wait_after(error))
        else:
            attempts.succeeded()
            return reply


def is_from_server(error: Exception) -> bool:
    """A replay miss is not, nor structured output that is cut off or misshapen."""
    ours = isinstance(error, CourseError | ValidationError)
    return not ours and not hasattr(error, "completion")


def status_of(error: Exception) -> int:
    """The HTTP status, or else the one inside an error that came with status 200."""
    body = body_of(error)
    code = str(body.get("code")) if isinstance(body, dict) else ""
    return getattr(error, "status_code", 0) or (int(code) if code.isdecimal() else 0)


def body_of(error: Exception) -> Any:
    body = getattr(error, "body", None) or getattr(error, "doc", None)
    if isinstance(error, ValueError) and error.args:
        body = body or error.args[0]
    if not body and hasattr(error, "status_code"):
        body = getattr(getattr(error, "response", None), "text", None)
    if isinstance(body, list):  # Gemini's
        body = body[0]
    return (body.get("error") or body) if isinstance(body, dict) else body


def says(error: Exception, pattern: str) -> bool:
    """The body holds codes and parameter names that the message lacks."""
    return bool(re.search(pattern, f"{error} {body_of(error)}"[:4000], re.I))


def is_hollow(error: Exception) -> bool:
    """Whether the status was 200, but the body held no whole reply."""
    if isinstance(error, json.JSONDecodeError):
        return not says(error, WEB_PAGE)
    if isinstance(error, KeyError | TypeError):
        return "choices" in str(error)
    if isinstance(error, ValueError) and status_of(error):
        return status_of(error) == 429 or status_of(error) >= 500
    return isinstance(error, NoReply | IndexError)


def wait_asked_for(error: Exception) -> float:
    headers = getattr(getattr(error, "response", None), "headers", {})
    in_header = re.fullmatch(r"(\d+\.?\d*)", headers.get("retry-after", ""))
    in_body = re.search(r"retryDelay\W+(\d+\.?\d*)s", str(body_of(error)))  # Gemini's
    found = in_header or in_body
    return float(found[1]) if found else 0


def explain(error: Exception, model: Any) -> ModelFailure:
    """The cause and the fix on one line, and the error's own words on a second."""
    kind, cause = cause_of(error, model)
    label = status_of(error) or type(error).__name__
    words = without_secrets(own_words(error), model)[:LONGEST_QUOTE]
    return kind(f"{cause}\n{label}: {words}")


def cause_of(error: Exception, model: Any) -> tuple[type[ModelFailure], str]:
    status = status_of(error)
    if says(error, UNREADABLE_CALL):
        return MalformedCall, "The model wrote a tool call that its server cannot read."
    if status == 413 or says(error, TOO_LONG):
        return TooLong, (
            "The prompt is too long for this model's context, or for your plan. "
            "Shorten it, lower max_tokens if you set it, or choose another model."
        )
    return ModelFailure, advice(error, model)


def advice(error: Exception, model: Any) -> str:
    address = urlsplit(getattr(model, "openai_api_base", None) or "")
    host = getattr(model, "server", "") or address.netloc.rpartition("@")[2]
    host = host or "the model's server"
    status = status_of(error)
    if status == 511 or 300 <= status < 400 or (status < 500 and says(error, WEB_PAGE)):
        return (
            f"A web page (HTML) came from {host}, not a reply. "
            "Log in to the Wi-Fi if it asks, or check the address."
        )
    if status == 402 or says(error, SPENT):
        return (
            f"Your credit at {host} is spent. "
            "Add some, or unset COURSE_MODEL to use the recordings."
        )
    if status == 401 or (status in (400, 403) and says(error, "api[ _]key")):
        key_name = getattr(model, "key_name", "") or "the API key"
        return f"{host} refused the key. Check {key_name}."
    if says(error, NO_TOOLS):
        return (
            "This model or its server has no native tool calling. "
            'Use the "text" agent, which needs none, or another model.'
        )
    if status in (404, 410) or says(error, NO_MODEL):
        return (
            f"{host} has no model named {getattr(model, 'model_name', '')!r}, or has "
            "retired it. Check the name in COURSE_MODEL or get_model, and the address."
        )
    if status == 429:
        return f"{host} is limiting your rate. Wait, or use fewer workers."
    if "Timeout" in type(error).__name__:
        return f"{host} timed out. Try again, or give get_model a longer timeout."
    if "Connection" in type(error).__name__:
        return (
            f"The connection to {host} failed. "
            "Check the network, the address, and that the server is running."
        )
    if is_hollow(error):
        return f"{host} sent no usable reply (no choices, or cut off). Try again later."
    return f"The call to {host} failed." + (" Try again later." * (status >= 500))


def own_words(error: BaseException) -> str:
    body = body_of(error) if isinstance(error, Exception) else None
    if isinstance(body, dict) and body.get("message"):
        metadata = body.get("metadata")  # where OpenRouter puts its host's words
        beneath = metadata.get("raw", "") if isinstance(metadata, dict) else ""
        return f"{body['message']} {beneath}"
    if isinstance(body, str) and re.search(WEB_PAGE, body, re.I):
        return html.unescape(re.sub(r"<[^<>]*>", " ", body))
    if not body and error.__cause__:  # "Connection error." hides a bad certificate
        return own_words(error.__cause__).strip() or str(error)
    return str(body or error)


def without_secrets(text: str, model: Any) -> str:
    """Servers quote a key that they refuse, whole or with its middle starred out."""
    for secret in sorted(secrets_of(model), key=len, reverse=True):
        pattern = re.escape(secret)
        text = re.sub(pattern if len(secret) > 5 else rf"\b{pattern}\b", "[key]", text)
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join("[key]" if "***" in word else word for word in text.split())


def secrets_of(model: Any) -> set[str]:
    """Its keys, and whatever it sends in headers or in its address."""
    values = [*vars(model).values(), *getattr(model, "secrets", ())]
    keys = {each.get_secret_value() for each in values if isinstance(each, SecretStr)}
    address = urlsplit(getattr(model, "openai_api_base", None) or "")
    others = [
        address.password or "",
        *dict(parse_qsl(address.query)).values(),
        *(getattr(model, "default_headers", None) or {}).values(),
        *(getattr(model, "default_query", None) or {}).values(),
    ]
    keys |= {word for value in others for word in str(value).split() if len(word) > 7}
    return keys - {"", NO_KEY}
