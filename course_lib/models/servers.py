"""The connection to a model's server, and what that server may be told."""

import ipaddress
import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai
from pydantic import SecretStr

from course_lib.models.failures import ModelFailure
from course_lib.settings import CourseError

Clients = tuple[httpx2.Client, httpx2.AsyncClient]
OLLAMA_CONTEXT = 4096  # its smallest default
HARMLESS_HEADERS = ("accept", "content-", "user-agent", "x-stainless-")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def certificates() -> Any:
    """Loading them takes longer than all the rest of making a model."""
    return httpx2.create_ssl_context()


def network(url: str) -> Clients:
    """Clients that follow no redirect, and use no proxy for this computer."""
    options: dict[str, Any] = {
        "trust_env": not is_loopback(url),
        "verify": certificates(),
    }
    pooled = httpx2.Limits(max_connections=None, max_keepalive_connections=64)
    # An async connection dies with its event loop, so none is kept for the next call.
    unpooled = httpx2.Limits(max_connections=None, max_keepalive_connections=0)
    return (
        httpx2.Client(limits=pooled, **options),
        httpx2.AsyncClient(limits=unpooled, **options),
    )


def through(transport: Any) -> Clients:
    return httpx2.Client(transport=transport), httpx2.AsyncClient(transport=transport)


def connect(
    url: str, key: str, clients: Clients, options: dict[str, Any], is_openai: bool
) -> dict[str, Any]:
    """The fields that join a `ChatModel` to a server. Takes its own out of `options`.

    Headers and the address's query go to the SDK alone, since LangChain would show
    them to tracers.
    """
    url, _, query = url.partition("?")
    headers = checked_headers(options.pop("default_headers", None) or {})
    query_values = dict(parse_qsl(query)) | (options.pop("default_query", None) or {})
    shared: dict[str, Any] = {
        "base_url": url,
        "api_key": key,
        "organization": options.pop("organization", None),
        "timeout": options["timeout"],
        "max_retries": 0,
        "default_query": query_values,
    }
    blocking = options.pop("http_client", None) or clients[0]
    waiting = options.pop("http_async_client", None) or clients[1]
    hidden = {} if is_openai else from_environment(blocking, shared)
    own = {name.lower() for name in headers}
    hidden = {name: hidden[name] for name in hidden if name.lower() not in own}
    shared["default_headers"] = hidden | headers
    root = openai.OpenAI(http_client=blocking, **shared)
    async_root = openai.AsyncOpenAI(http_client=waiting, **shared)
    words = " ".join(map(str, [*headers.values(), *query_values.values()])).split()
    return {
        "base_url": url,
        "api_key": SecretStr(key),
        "secrets": [SecretStr(word) for word in words if len(word) > 7],
        "http_client": blocking,
        "http_async_client": waiting,
        "root_client": root,
        "client": root.chat.completions,
        "root_async_client": async_root,
        "async_client": async_root.chat.completions,
    }


def from_environment(client: httpx2.Client, shared: dict[str, Any]) -> dict[str, Any]:
    """Headers that cancel those which OpenAI's SDK takes from OPENAI_* variables."""
    names = openai.OpenAI(http_client=client, **shared).default_headers
    bearer = f"Bearer {shared['api_key']}"
    return {
        name: bearer if name.lower() == "authorization" else openai.omit
        for name in names
        if not name.lower().startswith(HARMLESS_HEADERS)
    }


def checked_headers(headers: Mapping[str, Any]) -> dict[str, str]:
    """Refuse a badly pasted value here, since the HTTP client's complaint quotes it."""
    checked = {name: str(value).strip() for name, value in headers.items()}
    for name, value in checked.items():
        if not re.fullmatch(r"[ -~]*", value):
            raise CourseError(f"The header {name} holds a character that none may.")
    return checked


def ollama_context(url: str, name: str) -> int:
    """The context that Ollama really gives a model. It says so only once loaded."""
    root = url.partition("?")[0].rstrip("/").removesuffix("/v1")
    timeout = httpx2.Timeout(600, connect=10)
    with httpx2.Client(base_url=root, timeout=timeout, trust_env=False) as client:
        try:
            return loaded_context(client, name) or load(client, name)
        except httpx2.TransportError:
            raise ModelFailure(
                f"Ollama does not answer at {root}. Start it with `ollama serve`."
            ) from None
        except (ValueError, LookupError, TypeError):
            return OLLAMA_CONTEXT


def loaded_context(client: httpx2.Client, name: str) -> int | None:
    names = (name.lower(), f"{name.lower()}:latest")
    for model in client.get("/api/ps").json()["models"]:
        if model["name"].lower() in names:
            return model["context_length"]
    return None


def load(client: httpx2.Client, name: str) -> int:
    response = client.post("/api/generate", json={"model": name, "stream": False})
    if response.status_code == 404:
        raise ModelFailure(
            f"Ollama has no model named {name!r}. "
            f"Check the name in COURSE_MODEL, or run `ollama pull {name}`."
        )
    return loaded_context(client, name) or OLLAMA_CONTEXT
