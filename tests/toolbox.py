"""Scripts and tools that the agents' tests share."""

import json

from langchain_core.messages import AIMessage

from course_lib import build_agent
from course_lib.models.scripted import ScriptedModel

ACTING = ["text", "act", "native", "two-node"]


def calling(name, **arguments):
    return {"name": name, "args": arguments, "id": None}


def script(kind, *steps):
    """A model that takes these steps, each a call, a list of calls or a text."""
    replies = []
    for step in steps:
        replies += ["Thought: Go on."] * (kind == "two-node")
        if isinstance(step, str):
            replies.append(step)
        elif kind in ("text", "act"):
            replies.append(f"Action: {step['name']}[{json.dumps(step['args'])}]")
        else:
            calls = step if isinstance(step, list) else [step]
            replies.append(AIMessage("", tool_calls=calls))
    return ScriptedModel(replies)


def scripted(kind, tools, *steps, **options):
    model = script(kind, *steps, "Final Answer: done")
    return build_agent(kind, model, tools, **options)


def results(run):
    return [event.text for event in run.events if event.kind == "tool_result"]
