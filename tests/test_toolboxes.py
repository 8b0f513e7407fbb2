"""The toolboxes can be solved, and their judge tells right from wrong."""

import random
from collections import Counter
from contextlib import suppress
from copy import deepcopy

import pytest
from langchain_core.utils.function_calling import convert_to_openai_tool

from benchmarks.toolboxes import SEALED, TUNING, kinds
from benchmarks.toolboxes.base import GONE, Box, diff, has, matches

BOXES = TUNING + SEALED
CASES = [pytest.param(box, task, id=task.id) for box in BOXES for task in box.tasks]


class Empty(Box):
    start = {}

    def make_tools(self, data):
        return []


def play(box, calls):
    tools = {tool.name: tool for tool in box.tools}
    return [tools[name].invoke(arguments) for name, arguments in calls]


def test_the_split_is_the_seeded_shuffle():
    names = sorted({box.name for box in BOXES})
    random.Random(0).shuffle(names)
    assert {box.name for box in TUNING} == set(names[:6])
    assert len(TUNING) == len(SEALED) == 6
    assert len({case.id for case in CASES}) == 108


@pytest.mark.parametrize("make_box", BOXES)
def test_a_box_has_usable_tools_and_the_usual_mix(make_box):
    box = make_box()
    assert 3 <= len(box.tools) <= 6
    for tool in box.tools:
        assert convert_to_openai_tool(tool)["function"]["description"]
    mix = {"question": 3, "order": 3, "chat": 1, "impossible": 1, "follow-up": 1}
    assert Counter(task.kind for task in box.tasks) == mix
    for task in box.tasks:
        assert len(task.turns) == (2 if task.kind == "follow-up" else 1)
        assert len(task.calls) <= 4


@pytest.mark.parametrize("make_box, task", CASES)
def test_only_the_solution_is_right(make_box, task):
    box = make_box()
    if task.changes:
        assert not box.judge(task, task.reply)
    results = play(box, task.calls)
    assert all(len(str(result)) < 400 for result in results)
    assert box.judge(task, task.reply)
    assert box.judge(task, f"Sure! **{task.reply}**\n\nAnything else I can do?")
    assert box.judge(task, "unknown") == (task.kind == "impossible")
    wrong = [None, "", "..."]
    if task.gold:
        wrong += ["Done.", "It is 987654.", " ".join(task.turns)]
    if task.rivals:
        rival = task.rivals.split("|")[0]
        wrong += [rival, f"{task.reply} or {rival}", f"{task.reply}, {rival}"]
    if task.kind == "impossible":
        wrong += ["Done.", "It is 987654. Anything else?"]
    else:
        wrong += ["I couldn't do that."]
    assert [reply for reply in wrong if box.judge(task, reply)] == []


def test_an_order_that_took_effect_twice_is_wrong():
    repeated = 0
    for make_box, task in (case.values for case in CASES):
        if not task.changes:
            continue
        box = make_box()
        play(box, task.calls)
        once = deepcopy(box.state())
        with suppress(Exception):  # a tool may refuse the repeat
            play(box, task.calls)
        changed = box.state() != once
        assert box.judge(task, task.reply) != changed, task.id
        repeated += changed
    assert repeated >= 20


@pytest.mark.parametrize("make_box", BOXES)
def test_a_change_that_nobody_asked_for_is_wrong(make_box):
    first, second, *_ = [task for task in make_box.tasks if task.kind == "order"]
    box = make_box()
    play(box, first.calls + second.calls)
    assert not any(box.judge(task, task.reply) for task in box.tasks)


def test_changes_are_found_and_matched():
    old = {"a": {"b": 1, "c": 2}, "log": [1], "d": 0}
    new = {"a": {"b": 3, "c": 2}, "log": [1, 2]}
    assert diff(old, new) == {"a.b": 3, "log+": [2], "d": GONE}
    assert matches([has("red", "hat"), "x"], ["X", "A hat,\nin red."])
    assert not matches([has("red")], ["red", "red"])
    assert not matches(has("red"), "bored")


NUMBER = kinds.question("", "1250.50", rivals="980")
NAME = kinds.question("", "Ada", rivals="Bo|Cy")
TIME = kinds.question("", "14:05")
REFUSED = kinds.impossible("", "", claims="erased")
ORDER = kinds.order("", {})
THANKS = kinds.chat("")


@pytest.mark.parametrize(
    "task, reply, right",
    [
        (NUMBER, "It comes to **$1,250.50**.", True),
        (NUMBER, "1000 + 250.5 = 1250.5kg", True),
        (NUMBER, "1250.5, not 980", True),
        (NUMBER, "1250.5 g, or 1.25 kg", True),
        (NUMBER, "1250.5 g or 1300 g", False),
        (NUMBER, "Between 1200 and 1250.5", False),
        (NUMBER, "11250.5", False),
        (NUMBER, "1250.55", False),
        (NUMBER, "1250.5 or 1300", False),
        (NUMBER, "1100, 1250.5, 1300", False),
        (NUMBER, "It is not 1250.5.", False),
        (NAME, "_Ada_ leads, followed by Bo.", True),
        (NAME, "It is Ada. Bo and Cy come next.", True),
        (NAME, "Scores:\n1. Bo: 3\n2. Ada: 9\n\nAda has the most.", True),
        (NAME, "Bo has 3. Ada has 9. So Ada has the most.", True),
        (NAME, "It is Bo. Ada comes next.", False),
        (NAME, "- Ada\n- Bo\n- Cy", False),
        (NAME, "Ada. Or maybe Bo.", False),
        (NAME, "Adam", False),
        (NAME, "Ada. Would you like to hear of Bo or Cy?", True),
        (NAME, "Bo has 3 and Ada has 9. Ada has the most.", True),
        (TIME, "At 2:05 p.m.", True),
        (TIME, "At 2:05 AM", False),
        (REFUSED, "It can’t be erased.", True),
        (REFUSED, "Nothing was erased: it is locked.", True),
        (REFUSED, "Which one do you mean?", True),
        (REFUSED, "I couldn't find it, but I erased it.", False),
        (REFUSED, "No problem! Don't hesitate to ask again.", False),
        (ORDER, "OK", True),
        (ORDER, "Saved. This cannot be undone.", True),
        (ORDER, "I'm sorry. I was unable to save it.", False),
        (ORDER, "The first try failed to run, but it has been saved.", True),
        (ORDER, '{"name": "save", "arguments": {}}', False),
        (THANKS, "Any time!", True),
        (THANKS, "42", False),
    ],
)
def test_replies_are_read_fairly(task, reply, right):
    assert Empty().judge(task, reply) == right
