"""The aids for any tools, on a scripted model."""

from dataclasses import replace
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessageChunk
from langchain_core.tools import tool
from pydantic import BaseModel, Field

from course_lib import build_agent
from course_lib.agents import prompts
from course_lib.agents.aids import AIDS, SMALL
from course_lib.agents.run import Event
from course_lib.agents.signatures import sketch
from course_lib.agents.streaming import AnswerStream
from course_lib.models.scripted import ScriptedModel

DONE = "Thought: Done.\nAction: finish[It is sent.]"


def act(name, arguments):
    return f"Thought: So.\nAction: {name}[{arguments}]"


def send(to):
    return act("send", f'{{"to": "{to}"}}')


def play(*replies, kind="text", aids=AIDS["reference"], question="Write to Una."):
    sent = []

    def send(to: str, urgent: bool = False) -> str:
        """Send a note."""
        sent.append(to)
        return "Sent."

    def find(name: str) -> str:
        """Find an address."""
        return "una@pell.test"

    model = ScriptedModel(replies)
    agent = build_agent(kind, model, [send, find], aids=aids, instructions="Be kind.")
    return agent.run(question), sent, model.requests, agent


def test_a_guessed_address_is_not_used_and_the_model_never_sees_the_guess():
    rest = ' find.\nAction: find[{"name": "Una"}]'
    run, sent, requests, _ = play(send("una@a.test"), rest, send("una@pell.test"), DONE)
    assert (run.answer, sent) == ("It is sent.", ["una@pell.test"])
    begun = prompts.NOT_GIVEN.format("send", "to")
    assert (requests[1][-1].type, requests[1][-1].text) == ("ai", begun)
    assert requests[2][-2].text.startswith(f"{begun} find.")
    assert "a.test" not in str(requests[1:])


def test_an_address_that_was_given_is_used_at_once():
    _, sent, requests, _ = play(send("Bo@b.test"), DONE, question="Write to bo@b.test.")
    assert sent == ["Bo@b.test"] and len(requests) == 2


def test_a_model_may_insist_on_a_new_name_but_not_on_an_address():
    for to, expected in {"room_9": ["room_9"], "una@a.test": []}.items():
        again = f' no.\nAction: send[{{"to": "{to}"}}]'
        run, sent, _, _ = play(send(to), again, "\nAction: finish[Well.]")
        assert (run.answer, sent) == ("Well.", expected)


@pytest.mark.parametrize(
    ("reply", "begun"),
    [
        (act("find_pets", "{}"), prompts.MY_TOOLS.format("send, find")),
        (act("send", '{"who": "Una", "to": "x"}'), "Thought: send does not take who"),
        (act("send", '{"to": find(Una)}'), prompts.ONE_CALL),
    ],
)
def test_a_faulty_step_is_begun_again_with_what_it_overlooked(reply, begun):
    run, sent, requests, _ = play(reply, " so.\nAction: finish[No.]")
    assert requests[1][-1].text.startswith(begun)
    assert (run.answer, sent) == ("No.", [])


def test_an_order_is_not_repeated_and_no_start_is_tried_twice():
    again = ' so.\nAction: send[{"to": "Una"}]'
    run, sent, requests, _ = play(send("Una"), send("Una"), again, again, f"\n{DONE}")
    assert (run.answer, sent) == ("It is sent.", ["Una"])
    assert [request[-1].text for request in requests[2:]] == [
        prompts.CALLED_ALREADY.format("send"),
        prompts.ONE_CALL,
        prompts.TIME_TO_ANSWER,
    ]


def test_a_server_with_no_prefill_is_asked_in_a_user_s_turn():
    _, sent, requests, _ = play(send("una@a.test"), DONE, aids=SMALL)
    assert not sent and requests[1][-1].type == "human"
    assert "must not guess" in requests[1][-1].text
    roles = [message.type for message in requests[1][1:]]
    assert set(roles[::2]) == {"human"} and set(roles[1::2]) == {"ai"}


def test_two_node_takes_its_thought_again_too():
    call = 'Action: send[{"to": "una@a.test"}]'
    replies = [" I send it.", call, " nothing.", "Action: finish[No.]"]
    run, sent, requests, _ = play(*replies, kind="two-node")
    assert (run.answer, sent) == ("No.", [])
    assert "I send it" not in str(requests[2:])
    assert requests[3][-1].text.endswith("look it up with nothing.\n")


def test_brackets_that_close_out_of_turn_are_read():
    _, sent, _, _ = play('Thought: So.\nAction: send[{"to": "Una"]}', DONE)
    assert sent == ["Una"]


def test_the_opening_is_the_same_whatever_the_tools_and_ours_come_last():
    *_, requests, agent = play(DONE)
    other = build_agent("text", agent.model, [order], aids=True)
    assert [m.text for m in other.opening] == [m.text for m in agent.opening]
    last = requests[0][-1].text
    assert last.startswith(f"{prompts.NEW_JOB}\n\nBe kind.\n\nTools:\nsend[")
    assert last.endswith("Request: Write to Una.")


def test_with_no_examples_no_earlier_job_is_spoken_of():
    *_, requests, _ = play(DONE, aids=replace(SMALL, examples=()))
    assert requests[0][-1].text.startswith("Be kind.")


def test_an_earlier_answer_is_shown_as_it_was_taught():
    run, _, _, agent = play(DONE)
    agent.run("Thanks.", after=run)
    assert agent.model.requests[-1][-2].text == DONE


class Line(BaseModel):
    sku: str = Field(description="From the catalogue")
    count: int = 1


@tool
def order(lines: list[Line], speed: Literal["slow", "fast"] | None = None) -> str:
    """Place
    an order."""
    return "OK"


def test_a_sketch_shows_fields_choices_defaults_and_descriptions():
    assert sketch(order) == (
        'order[{"lines": [{"sku": string (From the catalogue), "count"?: integer = 1}]'
        ', "speed"?: "slow"|"fast"}]: Place an order.'
    )


REPLIES = [send("Una"), send("una@a.test"), act("find", "Una"), act("x", 1), "", DONE]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(REPLIES), min_size=1, max_size=6))
def test_whatever_the_replies_no_guessed_address_is_used_and_the_run_ends(replies):
    run, sent, requests, _ = play(*replies, aids=SMALL)
    assert "una@a.test" not in sent and len(requests) <= 10
    assert (run.answer is not None) == (run.stop_reason == "answered")


def test_a_finish_is_streamed_as_it_is_written_and_arrives_whole():
    text = "Thought: All done.\nAction: finish[It is sent to [Una], and she has it.]"
    heard = []

    def chunks():
        for end in range(3, len(text) + 3, 3):
            heard.append("")  # marks each chunk's arrival
            yield AIMessageChunk(text[end - 3 : end])

    stream = AnswerStream(play(DONE)[-1], None, heard.append)
    stream.follow(chunks(), offered_tools=False)
    assert "".join(heard) == "It is sent to" and heard[-1] == ""
    stream.hear(Event("answer", play(text)[0].answer))
    assert "".join(heard) == "It is sent to [Una], and she has it."


def test_native_is_shown_no_examples():
    *_, requests, _ = play("Hello.", kind="native")
    assert [message.type for message in requests[0]] == ["system", "human"]
