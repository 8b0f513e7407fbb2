"""Install the engine's packages, which most learners never need, on demand."""

import importlib.util
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from course_lib.settings import CourseError

PROJECT = Path(__file__).parents[1]


class Unavailable(CourseError):
    """The engine cannot be used on this computer, so Ollama must serve."""


def wanted() -> list[Requirement]:
    """The `engine` extra of pyproject.toml, as far as it applies to this system."""
    requirements = map(Requirement, metadata.requires("react-course") or [])
    return [
        requirement
        for requirement in requirements
        if requirement.marker
        and requirement.marker.evaluate({"extra": "engine"})
        and not requirement.marker.evaluate({"extra": ""})
    ]


def is_met(requirement: Requirement) -> bool:
    try:
        return metadata.version(requirement.name) in requirement.specifier
    except metadata.PackageNotFoundError:
        return False


def installers() -> list[list[str]]:
    """uv is several times quicker, and pip knows the user's mirror and proxy."""
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable]
    pip = [sys.executable, "-m", "pip", "install"]
    return [command for command in (uv, pip) if importlib.util.find_spec(command[2])]


def install() -> None:
    if not wanted():
        raise Unavailable("The engine is not built for this kind of computer.")
    missing = [f"{each.name}{each.specifier}" for each in wanted() if not is_met(each)]
    if not missing:
        return
    options = ["--only-binary", ":all:"]
    if (PROJECT / "requirements.lock").exists():
        options += ["--constraint", "requirements.lock"]
    if any(PROJECT.glob("wheels/openvino_genai-*.whl")):  # an offline bundle
        options += ["--no-index", "--find-links", "wheels"]
    for installer in installers():
        command = [*installer, *options, *missing]
        if subprocess.call(command, cwd=PROJECT, stdout=2) == 0:
            return
    raise CourseError(
        f"Could not install {' '.join(missing)} into {sys.prefix}. Check the "
        "connection and run this again, or use `react-course local --ollama`."
    )
