"""From a setting such as `local` or `groq:NAME` to a chat model."""

import os
import re
from functools import cache, partial
from typing import Any, NamedTuple

import httpx2
from langsmith.utils import get_env_var

from course_lib.models import local
from course_lib.models.chat import ChatModel
from course_lib.models.failures import NO_KEY
from course_lib.models.servers import client_for, is_loopback, ollama_context
from course_lib.models.transports import REFERENCE, Replay, StandIn, You
from course_lib.settings import CourseError, checked_key, dotenv, setting


class Provider(NamedTuple):
    url: str
    key_name: str
    thinking: tuple[dict[str, Any], dict[str, Any]]  # what switches it off, and on
    temperature: float | None = (
        0  # None where reasoning models refuse one, or loop at 0
    )


EFFORT = {"reasoning_effort": "none"}, {"reasoning_effort": "medium"}
NESTED_EFFORT = {"reasoning": {"effort": "none"}}, {"reasoning": {"effort": "medium"}}
ENABLED = {"reasoning": {"enabled": False}}, {"reasoning": {"enabled": True}}
TYPE = {"thinking": {"type": "disabled"}}, {"thinking": {"type": "enabled"}}
BUDGET: Any = {}, {"thinking": {"type": "enabled", "budget_tokens": 2048}}
PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1", "OPENAI_API_KEY", NESTED_EFFORT, None
    ),
    "anthropic": Provider("https://api.anthropic.com/v1/", "ANTHROPIC_API_KEY", BUDGET),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/",
        "GEMINI_API_KEY",
        EFFORT,
        None,
    ),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", EFFORT),
    "deepseek": Provider("https://api.deepseek.com", "DEEPSEEK_API_KEY", TYPE),
    "nebius": Provider(
        "https://api.tokenfactory.nebius.com/v1/", "NEBIUS_API_KEY", EFFORT
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", ENABLED
    ),
    "ollama": Provider("", "", EFFORT),  # at OLLAMA_HOST
    "openai-compatible": Provider("", "COURSE_API_KEY", EFFORT),  # at COURSE_BASE_URL
}
COMMON: dict[str, Any] = {
    "use_responses_api": False,
    "disable_streaming": True,
    "openai_proxy": None,
}


def get_model(
    spec: str | None = None, *, thinking: bool = False, **options: Any
) -> ChatModel:
    """The model that `spec` names, or else the one that COURSE_MODEL names.

    Options, such as `max_tokens`, `base_url`, `api_key`, `timeout` and `max_retries`, go to `ChatOpenAI`.
    """
    export_tracing()
    provider, name = resolve(spec)
    if provider in PROVIDERS:
        return live_model(provider, name, thinking, **options)
    if provider == "you":
        return reference_model(
            You(),
            thinking,
            provider=provider,
            model="you",
            context_tokens=None,
            aids="none",
            **options,
        )
    return reference_model(
        Replay(live=provider == "local"), thinking, provider=provider, **options
    )


def resolve(spec: str | None = None) -> tuple[str, str]:
    """The provider and the model's name. `reference` never costs money, whatever COURSE_MODEL says."""
    chosen = setting("COURSE_MODEL") or "replay"
    provider, _, name = (part.strip() for part in (spec or chosen).partition(":"))
    provider = provider.lower().replace("_", "-")
    if provider == "reference":
        provider = "local" if chosen.lower() == "local" else "replay"
    if provider in PROVIDERS and not name:
        raise CourseError(f"Name the model too, as in {provider}:NAME.")
    if provider not in PROVIDERS and (
        name or provider not in ("replay", "local", "you")
    ):
        raise CourseError(
            f"{(spec or chosen)[:20]!r} names no model. Use replay, local, you or PROVIDER:NAME.\n"
            f"The providers are {', '.join(PROVIDERS)}."
        )
    return provider, name


def export_tracing() -> None:
    """LangSmith reads only the environment, and only once."""
    for name, value in dotenv().items():
        if name.startswith(("LANGSMITH_", "LANGCHAIN_")) and name not in os.environ:
            os.environ[name] = value.lower() if "TRACING" in name else value
            get_env_var.cache_clear()  # type: ignore[attr-defined]


def reference_model(
    transport: StandIn, thinking: bool, max_tokens: int | None = None, **options: Any
) -> ChatModel:
    defaults: dict[str, Any] = {
        "model": REFERENCE,
        "base_url": f"{local.base_url()}/v1",
        "api_key": NO_KEY,
        "temperature": 0,
        "seed": 0,
        "timeout": 900,
        "reasoning_effort": "medium" if thinking else "none",
        "extra_body": {"max_tokens": max_tokens or (1536 if thinking else 512)},
        "context_tokens": 8192,
        "aids": "reference",
        "http_client": httpx2.Client(transport=transport),
        "http_async_client": httpx2.AsyncClient(transport=transport),
    }
    return ChatModel(**COMMON | defaults | options)


def live_model(provider: str, name: str, thinking: bool, **options: Any) -> ChatModel:
    row = PROVIDERS[provider]
    url, key = address_and_key(
        provider, options.pop("base_url", None), options.pop("api_key", None)
    )
    cap = options.pop("max_tokens", None) or (8192 if thinking else 4096)
    own_headers = [
        *(options.get("default_headers") or ()),
        *(["openai-"] if provider == "openai" else []),
    ]
    defaults: dict[str, Any] = {
        "model": name,
        "base_url": url,
        "api_key": key,
        "provider": provider,
        "key_name": row.key_name,
        "paid": provider != "ollama" and not is_loopback(url),
        "temperature": None if thinking else row.temperature,
        "timeout": 900 if provider == "ollama" or is_loopback(url) else 180,
        "max_retries": 3,
        "extras": row.thinking[thinking] | {"max_tokens": cap},
        "http_client": client_for(url, key, own_headers),
    }
    if (
        provider == "openai"
    ):  # nothing is stored there, so its reasoning must travel with the history
        defaults |= {
            "use_responses_api": True,
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }
        defaults["extras"] = row.thinking[thinking] | {"max_output_tokens": cap}
    if provider == "ollama":
        defaults |= {
            "seed": 0,
            "context_tokens": cache(partial(ollama_context, url, name)),
        }
    return ChatModel(**COMMON | defaults | options)


def address_and_key(provider: str, url: str | None, key: str | None) -> tuple[str, str]:
    home, key_name = PROVIDERS[provider][:2]
    if provider == "ollama":
        home, key = f"{local.base_url()}/v1", key or NO_KEY
    if provider == "openai-compatible":
        home = setting("COURSE_BASE_URL") or url or ""
        elsewhere = url and url.rstrip("/") != home.rstrip(
            "/"
        )  # COURSE_API_KEY belongs to COURSE_BASE_URL
        key = key or (None if elsewhere else setting(key_name)) or NO_KEY
    if not re.fullmatch(
        r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:/\S*)?",
        url := url or home,
        re.I,
    ):
        raise CourseError(
            "Give the server's address as COURSE_BASE_URL or base_url=, like http://localhost:8000/v1."
        )
    if not (key := key or setting(key_name)):
        raise CourseError(
            f"{provider} needs a key. Put {key_name}=... in a file named .env."
        )
    return url, checked_key(key, key_name or "The key")
