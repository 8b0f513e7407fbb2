"""Direct answering and chain of thought: one call, no tools, and only the prompt differs."""

import json
import re
from contextlib import suppress

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage

from course_lib.agents import prompts
from course_lib.agents.calling import Caller
from course_lib.agents.loop import Agent
from course_lib.agents.replies import Decision, unlabelled, visible
from course_lib.agents.run import Messages

ANSWER_LABEL = re.compile(r"(?:final answer|^[ #*]*answer)[ *]*[:：][ *]*", re.I | re.M)


class ChainOfThought(Agent):
    task = prompts.COT

    def prepare(self, model: BaseChatModel) -> None:
        self.tools = {}
        self.system, self.ask = (
            SystemMessage(prompts.join(self.task, self.instructions)),
            Caller(model),
        )

    def decide(self, history: Messages) -> Decision:
        reply = self.ask(
            [self.system, *(message for message in history if message.content)]
        )
        text = visible(reply)
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            answer = json.loads(text.strip("`").removeprefix("json"))["answer"]
            return Decision(
                reply, text, answer="unknown" if answer is None else str(answer)
            )
        if re.match(r'\W*"answer":', text):
            return Decision(
                reply,
                text,
                problem="That is not valid JSON. Give the result alone, not a calculation.",
            )
        *working, answer = ANSWER_LABEL.split(text)
        if not working and re.search(
            r"\A\W*(Thought|Action)\W*:|\nAction: *\w+\[", text
        ):
            return Decision(
                reply, text, problem="End with a line that starts with: Final Answer:"
            )
        return Decision(
            reply,
            text,
            unlabelled("".join(working)).rstrip("#* \n"),
            answer=answer.strip("* \n"),
        )


class Direct(ChainOfThought):
    task = prompts.DIRECT
