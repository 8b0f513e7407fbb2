"""From a setting such as `local` or `groq:NAME` to a chat model."""

import os
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from langsmith.utils import get_env_var
from pydantic import SecretStr

from course_lib.models import local, ollama
from course_lib.models.chat import ChatModel, Json
from course_lib.models.failures import NO_KEY, secrets_of
from course_lib.models.servers import (
    connect,
    is_loopback,
    network,
    ollama_context,
    through,
)
from course_lib.models.transports import REFERENCE, Folder, Replay
from course_lib.models.you import You
from course_lib.settings import CourseError, checked_key, dotenv, setting


class Provider(NamedTuple):
    url: str
    key_name: str
    off: Json = {"reasoning_effort": "none"}  # sent only for thinking=False
    on: Json = {"reasoning_effort": "medium"}  # and for thinking=True


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        off={"reasoning": {"effort": "none"}},
        on={"reasoning": {"effort": "medium"}},
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1/",
        "ANTHROPIC_API_KEY",
        off={"thinking": {"type": "disabled"}},
        on={"thinking": {"type": "adaptive"}},
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/",
        "GEMINI_API_KEY",
    ),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "deepseek": Provider(
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        off={"thinking": {"type": "disabled"}},
        on={"thinking": {"type": "enabled"}},
    ),
    "nebius": Provider("https://api.tokenfactory.nebius.com/v1/", "NEBIUS_API_KEY"),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        off={"reasoning": {"enabled": False}},
        on={"reasoning": {"enabled": True}},
    ),
    "ollama": Provider("", ""),  # at OLLAMA_HOST
    "openai-compatible": Provider("", "COURSE_API_KEY"),  # at COURSE_BASE_URL
}
COMMON: Json = {"use_responses_api": False, "stream_usage": True, "openai_proxy": None}
NOWHERE = "http://replay.invalid/v1"  # a transport answers, so nothing is sent there
SMALLEST_BUDGET = 1024  # of thinking tokens, on Anthropic's older models
ADDRESS = re.compile(
    r"""https?://
        ( [\w.-]+ | \[ [\da-f:]+ \] )  # a name, or an IP address
        ( :\d+ )?
        ( [/?]\S* )?
    """,
    re.I | re.X,
)


def get_model(
    spec: str | None = None,
    *,
    thinking: bool | None = None,
    recordings: str | Path | None = None,
    strict: bool = False,
    **options: Any,
) -> ChatModel:
    """The model that `spec` names, or else the one that COURSE_MODEL names.

    A provider is sent only what you ask for: `thinking`, and the options of
    `ChatOpenAI`, such as `max_tokens` and `temperature`.

    `recordings` is a folder. What is there is replayed, and what is new is recorded.
    With `strict`, anything new is an error, and no key or network is needed.
    """
    export_tracing()
    provider, name = resolve(spec)
    folder = checked_folder(recordings, strict)
    if "max_retries" in options:
        options["retries"] = options.pop("max_retries") or 0
    if provider in PROVIDERS:
        return live_model(provider, name, thinking, folder, strict, options)
    if provider == "you":
        if folder:
            raise CourseError('Only a model can be recorded, and "you" is not one.')
        own: Json = {"model": "you", "context_tokens": None, "aids": "none"}
        return reference_model(You(), provider, thinking, own | options)
    transport = Replay(False if strict else may_go_live(spec), folder)
    own = {"recorded": True, "count_workers": transport.workers}
    return reference_model(transport, provider, thinking, own | options)


def parse(spec: str | None) -> tuple[str, str]:
    provider, _, name = (spec or "").partition(":")
    return provider.strip().lower().replace("_", "-"), name.strip()


def resolve(spec: str | None = None) -> tuple[str, str]:
    """The provider and the model's name, as things stand now."""
    chosen = spec or setting("COURSE_MODEL") or "reference"
    provider, name = parse(chosen)
    if provider in PROVIDERS and not name:
        raise CourseError(f"Name the model too, as in {provider}:NAME.")
    if provider in PROVIDERS:
        return provider, name
    if name or provider not in ("reference", "replay", "local", "you"):
        shown = chosen if len(chosen) <= 24 else f"{chosen[:8]}…"  # it may be a key
        raise CourseError(
            f"{shown!r} names no model. Use replay, local, you or PROVIDER:NAME.\n"
            f"The providers are {', '.join(PROVIDERS)}."
        )
    if provider == "reference":  # which never costs money, whatever COURSE_MODEL says
        provider = "local" if local.is_chosen() else "replay"
    return provider, ""


def may_go_live(spec: str | None) -> bool | Callable[[], bool]:
    """Whether a miss goes to the local model. `reference` decides at each miss."""
    provider, _ = parse(spec or setting("COURSE_MODEL") or "reference")
    return local_is_wanted if provider == "reference" else provider == "local"


def local_is_wanted() -> bool:
    provider, _ = parse(setting("COURSE_MODEL"))
    return local.is_installed() if provider in PROVIDERS else local.is_chosen()


def checked_folder(recordings: str | Path | None, strict: bool) -> Path | None:
    if recordings is None:
        if strict:
            raise CourseError("strict=True needs recordings=FOLDER to replay from.")
        return None
    folder = Path(recordings).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"recordings= must be a folder, and {folder} is a file.")
    return folder


def export_tracing() -> None:
    """LangSmith reads only the environment, and only once."""
    for name, value in dotenv().items():
        if name.startswith(("LANGSMITH_", "LANGCHAIN_")) and name not in os.environ:
            os.environ[name] = value.lower() if "TRACING" in name else value
            get_env_var.cache_clear()  # type: ignore[attr-defined]


def reference_model(
    transport: Replay | You, provider: str, thinking: bool | None, options: Json
) -> ChatModel:
    """Its defaults are those that the recordings were made with."""
    cap = options.pop("max_tokens", None) or (1536 if thinking else 512)
    defaults: Json = {
        "model": REFERENCE,
        "provider": provider,
        "server": "the local model",
        "temperature": 0,
        "seed": 0,
        "timeout": 900,
        "retries": 2,
        "reasoning_effort": "medium" if thinking else "none",
        "extra_body": {"max_tokens": cap},
        "context_tokens": 8192,
        "aids": "reference",
    }
    options = COMMON | defaults | options
    connection = connect(NOWHERE, NO_KEY, through(transport), options, False)
    return ChatModel(**options | connection)


def live_model(
    provider: str,
    name: str,
    thinking: bool | None,
    folder: Path | None,
    strict: bool,
    options: Json,
) -> ChatModel:
    row = PROVIDERS[provider]
    url, key = options.pop("base_url", None), options.pop("api_key", None)
    url, key = (NOWHERE, NO_KEY) if strict else address_and_key(provider, url, key)
    is_free = strict or provider == "ollama" or is_loopback(url)
    defaults: Json = {
        "model": name,
        "provider": provider,
        "key_name": row.key_name,
        "paid": not is_free,
        "recorded": bool(folder),
        "timeout": 900 if is_free else 180,
        "switches": switches(provider, thinking, options.get("max_tokens")),
    }
    if provider == "openai":
        # Nothing is stored there, so its reasoning must travel with the history.
        defaults["use_responses_api"] = True
        defaults["store"] = False
        if options.get("use_responses_api", True):
            defaults["include"] = ["reasoning.encrypted_content"]
    if provider == "ollama" and not strict:
        defaults["context_tokens"] = cache(partial(ollama_context, url, name))
    options = COMMON | defaults | options
    clients = network(url)
    if folder:
        own = options.pop("http_client", None), options.pop("http_async_client", None)
        live = None if strict else (own[0] or clients[0], own[1] or clients[1])
        recorder = Folder(folder, provider, live, options["paid"])
        clients = through(recorder)
    connection = connect(url, key, clients, options, provider == "openai")
    model = ChatModel(**options | connection)
    if folder:
        recorder.secrets = secrets_of(model)
    return model


def switches(provider: str, thinking: bool | None, cap: int | None) -> list[Json]:
    """The ways to ask for thinking to be on or off, in the order to try them."""
    row = PROVIDERS[provider]
    if thinking is None:
        return []
    if not thinking:
        return [row.off]
    if provider == "anthropic" and (cap is None or cap > SMALLEST_BUDGET):
        tokens = max(SMALLEST_BUDGET, (cap or 0) // 2)  # it must be under the cap
        return [row.on, {"thinking": {"type": "enabled", "budget_tokens": tokens}}]
    return [row.on]


def address_and_key(
    provider: str, url: str | None, key: str | SecretStr | None
) -> tuple[str, str]:
    home, key_name = PROVIDERS[provider][:2]
    if isinstance(key, SecretStr):
        key = key.get_secret_value()
    if provider == "ollama":
        home = f"{ollama.base_url()}/v1"
        key = key or NO_KEY
    if provider == "openai-compatible":
        home = setting("COURSE_BASE_URL") or url or ""
        if not url or url.rstrip("/") == home.rstrip("/"):
            key = key or setting(key_name)  # that key belongs to that address
        key = key or NO_KEY
    url = url or home
    if not ADDRESS.fullmatch(url):
        raise CourseError(
            "Give the server's address as COURSE_BASE_URL or base_url=, like "
            "http://localhost:8000/v1, with no name or password in it."
        )
    if not (key := key or setting(key_name)):
        raise CourseError(
            f"{provider} needs a key. Put {key_name}=... in a file named .env."
        )
    return url, checked_key(key, key_name or "The key")
