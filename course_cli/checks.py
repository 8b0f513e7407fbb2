"""What `doctor` looks at.

A check returns what it found, or raises an error that names the fix.
"""

import platform
from collections.abc import Iterator
from importlib.metadata import version
from tempfile import TemporaryFile

from dotenv import find_dotenv

from course_cli.lab import LESSONS
from course_lib.models import engine, local, ollama
from course_lib.models.recordings import SHIPPED, Store
from course_lib.settings import CourseError, cache_dir, dotenv, setting


class Off(CourseError):
    """Something optional is not set up."""


def examine(call: bool) -> Iterator[dict[str, str]]:
    for check in (
        packages,
        lessons,
        recordings,
        settings,
        cache,
        model,
        local_model,
        web,
        tracing,
    ):
        try:
            status, detail = "ok", model(call) if check is model else check()
        except (CourseError, OSError, ImportError) as error:
            status, detail = "off" if isinstance(error, Off) else "failed", str(error)
        name = check.__name__.removesuffix("_model")
        yield {"name": name, "status": status, "detail": detail}


def packages() -> str:
    names = (
        "react-course",
        "jupyterlab",
        "ipywidgets",
        "langgraph",
        "langchain-openai",
    )
    return ", ".join(
        [
            f"Python {platform.python_version()}",
            *(f"{name} {version(name)}" for name in names),
        ]
    )


def lessons() -> str:
    if not (found := list(LESSONS.glob("*.ipynb"))):
        raise CourseError(f"None in {LESSONS}. Install the course again.")
    return f"{len(found)} in {LESSONS}"


def recordings() -> str:
    if not (count := sum("reply" in entry for entry in Store(SHIPPED))):
        raise CourseError(f"None in {SHIPPED}. Install the course again.")
    return f"{count} replies"


def settings() -> str:
    if not (path := find_dotenv(usecwd=True)):
        raise Off("There is no .env file here or above. The lessons need none.")
    return f"{path} sets {len(dotenv())} values"


def cache() -> str:
    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=cache_dir()).close()
    except OSError as error:
        raise CourseError(
            f"Cannot write to {cache_dir()}: {error.strerror}. Set COURSE_CACHE."
        ) from None
    return str(cache_dir())


def model(call: bool = False) -> str:
    from course_lib.models.providers import get_model

    chat = get_model()
    provider = "local" if local.is_chosen() else chat.provider
    if provider in ("replay", "you"):
        return f"{provider}. For new questions, see docs/models.md."
    if callable(chat.context_tokens):
        chat.context_tokens()  # asks Ollama, at no cost
    if provider == "local" and not local.uses_engine():
        local.base_url()  # says if the model is missing
    if not call:
        return f"{provider}, {chat.model_name}: not called. Add --call to try it."
    if provider == "local":
        from course_engine.set_up import try_model

        try_model()  # past the recordings, which would answer for a broken server
    else:
        chat.invoke("Reply with one word.")
    return f"{provider}, {chat.model_name}: it answers."


def local_model() -> str:
    if port := engine.shared_port():
        return f"Shared, on port {port}"
    if local.uses_engine():
        state = "running" if engine.running_port() else "starts when it is needed"
        return f"The course's engine ({state}), with {engine.model_folder()}"
    if ollama.has_model():
        return f"Ollama {ollama.server_version()}, with the reference model"
    if local.is_installed():
        return "Ollama, which starts when it is needed"
    raise Off("`react-course local` installs the reference model.")


def web() -> str:
    if not setting("TAVILY_API_KEY"):
        raise Off("Web search needs TAVILY_API_KEY.")
    return "TAVILY_API_KEY is set, and was not tried."


def tracing() -> str:
    switch = setting("LANGCHAIN_TRACING_V2") or setting("LANGSMITH_TRACING") or ""
    if switch.lower() != "true":
        raise Off("LangSmith needs LANGSMITH_TRACING=true and LANGSMITH_API_KEY.")
    if not (setting("LANGSMITH_API_KEY") or setting("LANGCHAIN_API_KEY")):
        raise CourseError("Tracing is on, but LANGSMITH_API_KEY is not set.")
    return "Prompts and replies are sent to LangSmith."
