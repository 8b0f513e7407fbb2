"""The library behind the ReAct course. Names load on first use, so import is quick."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the same names as in _HOMES, for editors and type checkers
    from course_lib.agents.aids import Aids as Aids
    from course_lib.agents.kinds import build_agent as build_agent
    from course_lib.agents.loop import Agent as Agent
    from course_lib.agents.parser import Action as Action
    from course_lib.agents.parser import Final as Final
    from course_lib.agents.parser import ParseError as ParseError
    from course_lib.agents.parser import parse_step as parse_step
    from course_lib.agents.run import Run as Run
    from course_lib.display import compare as compare
    from course_lib.display import show as show
    from course_lib.evaluation.diagnosis import diagnose as diagnose
    from course_lib.evaluation.intervals import paired as paired
    from course_lib.evaluation.intervals import rate as rate
    from course_lib.evaluation.runner import evaluate as evaluate
    from course_lib.exercises import check as check
    from course_lib.exercises import hint as hint
    from course_lib.exercises import solution as solution
    from course_lib.models.providers import get_model as get_model
    from course_lib.settings import CourseError as CourseError
    from course_lib.tasks.atlas import Atlas as Atlas
    from course_lib.tasks.question import Question as Question
    from course_lib.tasks.word_problems import word_problems as word_problems
    from course_lib.tools.calculator import calculator as calculator

_HOMES = {
    "settings": "CourseError",
    "models.providers": "get_model",
    "agents.aids": "Aids",
    "agents.loop": "Agent",
    "agents.kinds": "build_agent",
    "agents.parser": "parse_step Action Final ParseError",
    "agents.run": "Run",
    "tools.calculator": "calculator",
    "tasks.question": "Question",
    "tasks.atlas": "Atlas",
    "tasks.word_problems": "word_problems",
    "evaluation.runner": "evaluate",
    "evaluation.intervals": "paired rate",
    "evaluation.diagnosis": "diagnose",
    "display": "show compare",
    "exercises": "check hint solution",
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
