"""The learner plays the model, with the parser, tools and scoring that agents get."""

import re
from collections.abc import Mapping

import ipywidgets as widgets
from langchain_core.tools import BaseTool

from course_lib.agents.parser import Action, ParseError, parse_step
from course_lib.agents.run import Event
from course_lib.display import View, footnote, note, trace
from course_lib.display.widgets.base import Panel, panel
from course_lib.display.widgets.entry import Entry
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct

MOVES = (
    "Your actions: search[a name], calculator[2 * 3], "
    "and finish[your answer] or finish[unknown]."
)
LABELLED = re.compile(r"\s* (action | (final \s*)? answer) \s* :", re.I | re.VERBOSE)


def play(thought: str, action: str, tools: Mapping[str, BaseTool]) -> list[Event]:
    """The events of one step. The Action may be typed with its label or without."""
    line = action if LABELLED.match(action) else f"Action: {action}"
    try:
        step = parse_step(line, list(tools))
    except ParseError as error:
        advice = str(error).replace("tool[input]", "search[a name]")
        return [Event("rejected", line), Event("correction", advice)]
    thought = re.sub(r"(?i)^\s*thought\s*:", "", thought).strip()
    events = [Event("thought", thought)] if thought else []
    if not isinstance(step, Action):
        return [*events, Event("answer", step.answer)]
    try:
        result = Event("tool_result", str(tools[step.tool].invoke(step.input)))
    except Exception as error:  # an agent is told of a tool's failure too
        result = Event("tool_result", f"Error: {error}", error=True)
    return [*events, Event("tool_call", f"{step.tool}[{step.input}]"), result]


def is_over(question: Question, events: list[Event]) -> bool:
    if not events or events[-1].kind != "answer":
        return False
    return is_correct(question, events[-1].text) is not None


def verdict(question: Question, events: list[Event]) -> View:
    if not events or events[-1].kind != "answer":
        return footnote(MOVES)
    right = is_correct(question, events[-1].text)
    if right is None:
        return note("I cannot tell whether that is right. Give just the answer.")
    if right:
        calls = sum(event.kind == "tool_call" for event in events)
        cost = f"Tool calls made: {calls}. Pages needed: {len(question.pages)}."
        return note(f"Right. {cost}", "green")
    gold = "The atlas does not say"
    if question.answer:
        gold = f"The answer is {question.answer}"
    pages = " → ".join(question.pages)
    return note(f"Not right. {gold}. The pages to read: {pages}.", "red")


def be_the_model(atlas: Atlas) -> Panel:
    tools = {tool.name: tool for tool in atlas.tools}
    questions = [*atlas.questions(60), *atlas.unanswerable(6)]
    played: dict[Question, list[Event]] = {question: [] for question in questions}
    go = widgets.Button(button_style="primary")
    thought_box = widgets.Text(
        placeholder="What do you know, and what is missing?", continuous_update=False
    )
    action_box = Entry(go.click, placeholder="search[a name from the question]")

    def render(
        question: Question,
        thought: str,
        action: str,
        take_the_step: bool,
        start_again: bool,
    ) -> View:
        events = played[question]
        if start_again:
            events.clear()
        if take_the_step and action.strip() and not is_over(question, events):
            events += play(thought, action, tools)
            if events[-1].kind != "correction":  # or the text stays, to be fixed
                thought_box.value = action_box.value = ""
        shown = trace([Event("user", question.text), *events])
        return shown + verdict(question, events)

    return panel(
        render,
        question={f"{number}. {q.text}": q for number, q in enumerate(questions)},
        thought=thought_box,
        action=action_box,
        take_the_step=go,
        start_again=widgets.Button(),
    )
