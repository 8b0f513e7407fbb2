"""The learner plays the model. The parser, the tools and the scoring are the ones that every agent gets."""

import ipywidgets as widgets
from langchain_core.messages import AIMessage

from course_lib.agents.execution import execute
from course_lib.agents.replies import read_text
from course_lib.agents.run import Event, events_of
from course_lib.display import View, footnote, note, trace
from course_lib.display.widgets.base import Panel, panel
from course_lib.tasks.atlas import Atlas
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct

MOVES = "Your actions: search[a name], calculator[2 * 3], and finish[your answer] or finish[unknown]."


def be_the_model(atlas: Atlas) -> Panel:
    tools = {tool.name: tool for tool in atlas.tools}
    questions = [*atlas.questions(60), *atlas.unanswerable(6)]
    played: dict[Question, list[Event]] = {question: [] for question in questions}
    thought_box = widgets.Text(placeholder="What do you know, and what is missing?")
    action_box = widgets.Text(placeholder="search[a name from the question]")
    go = widgets.Button(button_style="primary")
    action_box.on_msg(
        lambda *_: go.click()
    )  # a text box sends one message of its own: that Enter was pressed

    def step(thought: str, action: str) -> list[Event]:
        reply = f"Thought: {thought}\nAction: {action}"
        decision = read_text(AIMessage(reply), tools)
        if decision.problem:  # the boxes keep their text, to be mended
            advice = decision.problem.replace(
                "Final Answer: ...", "Action: finish[...]"
            )  # the box holds an Action
            return [Event("rejected", reply), Event("correction", advice)]
        thought_box.value = action_box.value = ""
        events = [Event("thought", decision.thought)] if decision.thought else []
        if decision.answer is not None:
            return [*events, Event("answer", decision.answer)]
        result = execute({**decision.calls[0], "id": "typed"}, tools, timeout=10)
        return [
            *events,
            *events_of(AIMessage("", tool_calls=decision.calls)),
            *events_of(result),
        ]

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
        if take_the_step and not (events and events[-1].kind == "answer"):
            events += step(thought, action)
        shown = trace([Event("user", question.text), *events])
        if not events or events[-1].kind != "answer":
            return shown + footnote(MOVES)
        if is_correct(question, events[-1].text):
            calls = sum(event.kind == "tool_call" for event in events)
            return shown + note(
                f"Right. Tool calls made: {calls}. Pages needed: {len(question.pages)}.",
                "green",
            )
        gold = (
            f"The answer is {question.answer}"
            if question.answer
            else "The atlas does not say"
        )
        return shown + note(
            f"Not right. {gold}. The pages to read: {' → '.join(question.pages)}.",
            "red",
        )

    return panel(
        render,
        question={
            f"{number}. {question.text}": question
            for number, question in enumerate(questions)
        },
        thought=thought_box,
        action=action_box,
        take_the_step=go,
        start_again=widgets.Button(),
    )
