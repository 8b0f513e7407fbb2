"""Talking to a live server: what it may be told, and how much Ollama can read."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

import httpx2

from course_lib.models.failures import SPENT, ModelFailure

HEADERS = ("host", "accept", "connection", "content-", "user-agent", "x-stainless-")
OLLAMA_CONTEXT = 4096  # its smallest default


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def client_for(url: str, key: str, own_headers: Iterable[str]) -> httpx2.Client:
    """A client that follows no redirect, and sends no header that OpenAI's SDK took from OPENAI_* variables."""
    allowed = (*HEADERS, *map(str.lower, own_headers))

    def before(request: httpx2.Request) -> None:
        for name in [name for name in request.headers if not name.startswith(allowed)]:
            del request.headers[name]
        request.headers.setdefault("authorization", f"Bearer {key}")

    def after(response: httpx2.Response) -> None:
        if (
            response.status_code == 429
            and response.read()
            and SPENT.search(response.text)
        ):
            response.headers["x-should-retry"] = (
                "false"  # waiting will not bring credit back
            )

    return httpx2.Client(
        event_hooks={"request": [before], "response": [after]},
        trust_env=not is_loopback(url),
    )


def ollama_context(url: str, name: str) -> int:
    """The context that Ollama really gives a model. It says so only of a model that is loaded."""
    root = url.rstrip("/").removesuffix("/v1")
    with httpx2.Client(
        base_url=root, timeout=httpx2.Timeout(600, connect=10), trust_env=False
    ) as client:

        def loaded() -> list[int]:
            models = client.get("/api/ps").json()["models"]
            return [
                m["context_length"]
                for m in models
                if m["name"].lower() in (name.lower(), f"{name.lower()}:latest")
            ]

        try:
            if (
                not loaded()
                and client.post(
                    "/api/generate", json={"model": name, "stream": False}
                ).status_code
                == 404
            ):
                raise ModelFailure(
                    f"Ollama has no model named {name!r}. Check the name, or run `ollama pull {name}`."
                )
            return loaded()[0]
        except httpx2.TransportError:
            raise ModelFailure(
                f"Ollama does not answer at {root}. Start it with `ollama serve`."
            ) from None
        except (ValueError, LookupError, TypeError):
            return OLLAMA_CONTEXT
