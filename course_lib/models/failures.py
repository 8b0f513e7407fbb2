"""What to do when a model call fails: send it again, leave a parameter out, or say what is wrong.

The OpenAI client beneath has already retried 429, 5xx, timeouts and lost connections.
"""

import json
import re
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError

from course_lib.settings import CourseError

T = TypeVar("T")
ATTEMPTS = 3
NO_KEY = "none"
THINKING = (
    "reasoning",
    "reasoning_effort",
    "thinking",
)  # a server that refuses one may use any of these words
SPENT = re.compile(r"insufficient[_ ](?:quota|balance|credit)|credit balance", re.I)
TOO_LONG = re.compile(
    r"context[_ ](?:length|window|size)|prompt is too long|exceeds the maximum number of tok",
    re.I,
)


class ModelFailure(CourseError):
    """The model cannot be reached, or will not serve this request. An agent ends its run as `model_error`."""


class MalformedCall(ModelFailure):
    """The server refused a tool call that its own model wrote."""


def persist(
    send: Callable[[frozenset[str]], T],
    model: Any,
    optional: Iterable[str],
    refused: set[str],
) -> T:
    """Call `send(parameters to leave out)` until it works. `refused` remembers which of `optional` had to go."""
    left_out, attempt = frozenset(refused), 1
    while True:
        try:
            reply = send(left_out)
        except (
            CourseError,
            ValidationError,
        ):  # neither a replay miss nor a reply of the wrong shape is the server's
            raise
        except Exception as error:
            if getattr(error, "code", None) == "tool_use_failed":
                raise MalformedCall(
                    "The model wrote a tool call that its server could not read."
                ) from None
            if hasattr(
                error, "completion"
            ):  # structured output was cut off: the caller may want what there is
                raise
            if named := {name for name in optional if refuses(error, name)} - left_out:
                left_out |= named
            elif is_hollow(error) and attempt < ATTEMPTS:
                time.sleep(attempt / 4)
                attempt += 1
            else:
                raise ModelFailure(explain(error, model)) from None
        else:
            refused.update(left_out)
            return reply


def wording(error: Exception) -> str:
    """All that the server said. The body holds codes and parameter names that the message lacks."""
    return f"{error} {getattr(error, 'body', None) or getattr(error, 'doc', '')}"


def refuses(error: Exception, parameter: str) -> bool:
    words = "reasoning|thinking" if parameter in THINKING else parameter
    return getattr(error, "status_code", 0) in (400, 422) and bool(
        re.search(rf"(?i)\b(?:{words})", wording(error))
    )


def is_hollow(error: Exception) -> bool:
    """Whether the status was 200, but the body held no reply: no choices, half of its JSON, or a passing error."""
    if isinstance(error, json.JSONDecodeError):
        return not error.doc.lstrip().startswith("<")
    if isinstance(error, ValueError) and error.args and isinstance(error.args[0], dict):
        return str(error.args[0].get("code")).startswith(("5", "429"))
    return (
        isinstance(error, IndexError)
        or isinstance(error, KeyError | TypeError)
        and "choices" in str(error)
    )


def explain(error: Exception, model: Any) -> str:
    """The cause and the fix on one line, and the server's own words on a second."""
    host = (
        urlsplit(getattr(model, "openai_api_base", None) or "").netloc.rpartition("@")[
            2
        ]
        or "the model's server"
    )
    status, text, kind = (
        getattr(error, "status_code", 0),
        wording(error),
        type(error).__name__,
    )
    if (
        status == 511
        or 300 <= status < 400
        or status < 500
        and re.search(r"(?i)<!doctype|<html|<body", text)
    ):
        return f"{host} sent a web page (HTML), not a reply. Log in to the Wi-Fi if it asks, or check the address."
    if status == 402 or SPENT.search(text):
        cause = f"Your credit at {host} is spent. Add some, or unset COURSE_MODEL to use the recordings."
    elif status == 401 or status in (400, 403) and re.search(r"(?i)api[ _]key", text):
        cause = f"{host} refused the key. Check {getattr(model, 'key_name', '') or 'the API key'}."
    elif TOO_LONG.search(text):
        cause = "The prompt is too long for the model's context. Shorten it, or choose a model with a larger one."
    elif status == 404 or re.search(
        r"(?i)model.not.(?:found|exist)|not a valid model", text
    ):
        cause = f"{host} has no model named {getattr(model, 'model_name', '')!r}. Check the name and the address."
    elif status == 429:
        cause = f"{host} is limiting your rate. Wait a minute, or use fewer workers."
    elif "Timeout" in kind:
        return f"{host} timed out. Try again, or give get_model a longer timeout."
    elif "Connection" in kind:
        return f"The connection to {host} failed. Check the network, the address, and that the server is running."
    elif is_hollow(error):
        cause = f"{host} sent no usable reply (no choices) {ATTEMPTS} times. Try again later."
    else:
        cause = f"The call to {host} failed." + (
            " Try again later." if status >= 500 else ""
        )
    body = getattr(error, "body", None)
    said = str(isinstance(body, dict) and body.get("message") or error)
    return f"{cause}\n{status or kind}: {without_key(said, model)[:240]}"


def without_key(text: str, model: Any) -> str:
    """Servers quote a key that they refuse, whole or with its middle starred out."""
    for secret in vars(model).values():
        if isinstance(secret, SecretStr) and (key := secret.get_secret_value()) not in (
            "",
            NO_KEY,
        ):
            text = re.sub(
                re.escape(key) if len(key) > 5 else rf"\b{re.escape(key)}\b",
                "[key]",
                text,
            )
    return " ".join("[key]" if "***" in word else word for word in text.split())
