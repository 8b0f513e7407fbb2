"""The game of lesson 00."""

import re
import threading

import pytest
from bs4 import BeautifulSoup
from sweep import sweep

from course_lib import Atlas
from course_lib.display.widgets.be_the_model import be_the_model
from course_lib.display.widgets.entry import Entry


@pytest.fixture
def game():
    return be_the_model(Atlas())


def play(game, action):
    game.controls["thought"].value = "Let me see."
    game.controls["action"].value = action
    game.controls["take_the_step"].click()
    return BeautifulSoup(game.output.value, "html.parser").get_text()


def test_a_game_is_won_and_lost(game):
    question = game.controls["question"].value
    assert question.answer in play(game, f"search[{question.pages[0]}]")
    assert game.controls["action"].value == ""
    assert "Right. Tool calls made: 1." in play(game, f"finish[{question.answer}]")
    game.controls["start_again"].click()
    assert f"Not right. The answer is {question.answer}" in play(game, "finish[harp]")
    sweep(game)


@pytest.mark.parametrize("label", ["", "Action: ", "action:", " ACTION : "])
def test_an_action_may_have_its_label(game, label):
    assert "42" in play(game, f"{label}calculator[6 * 7]")


@pytest.mark.parametrize("mistake", ["look around", "banjo", "search[]", "open[x]"])
def test_what_a_correction_says_to_type_is_taken(game, mistake):
    correction = play(game, mistake).split("Correction")[1]
    assert game.controls["action"].value == mistake
    forms = re.findall(r"'((?:Action|Final Answer):.*?)'", correction)
    assert forms or "search" in correction
    for form in forms:
        game.controls["start_again"].click()
        assert "Correction" not in play(game, form.replace("...", "Kelford"))


def test_enter_takes_the_text_that_follows_it_or_else_the_text_that_is_there():
    taken, done = [], threading.Event()
    box = Entry(lambda: (taken.append(box.value), done.set()), "")
    box.value = "sent on leaving the box"
    box._handle_custom_msg({"event": "submit"}, [])
    assert done.wait(30)
    box._handle_custom_msg({"event": "submit"}, [])
    box.value = "typed just before Enter"
    box.value = "sent on leaving again"
    assert taken == ["sent on leaving the box", "typed just before Enter"]
