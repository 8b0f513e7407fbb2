import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import Atlas, CourseError, Question, word_problems
from course_lib.evaluation.voting import majority
from course_lib.tasks.scoring import exact_match, f1, is_correct


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10_000))
def test_each_question_can_be_answered_from_its_pages(seed):
    atlas = Atlas(seed)
    for question in atlas.questions(40, hops=(1, 2, 3, 4, 5)):
        assert len(set(question.pages)) == question.hops
        known = question.text
        for title in question.pages:
            assert title in known  # named by the question, or by a page read before
            known += atlas.pages[title]
        assert question.kind == "arithmetic" or question.answer in known


def test_a_longer_list_starts_with_the_shorter_and_seeds_differ():
    assert Atlas().questions(60)[:30] == Atlas().questions(30)
    assert word_problems(30)[:7] == word_problems(7)
    assert not {q.text for q in Atlas(1).questions(60)} & {
        q.text for q in Atlas().questions(60)
    }


@pytest.mark.parametrize("n", [0, -1, 1000, 10**9])
def test_an_impossible_number_of_questions_is_refused(n):
    with pytest.raises(CourseError, match="questions"):
        Atlas().questions(n)


def test_word_problems_add_up():
    for problem in word_problems(100):
        total = 0
        for sentence in problem.text.split(". ")[:-1]:
            a, b = [*map(int, re.findall(r"\d+", sentence)), 1, 1][:2]
            if "loses" in sentence:
                total -= (
                    total
                    * 2
                    / {"thirds": 3, "fifths": 5, "sevenths": 7}[sentence.split()[5]]
                )
            elif "triples" in sentence:
                total *= 3
            else:
                total += -a * b if "gives" in sentence or "sends" in sentence else a * b
        assert total == int(problem.answer)


@pytest.mark.parametrize(
    ("gold", "answer", "right"),
    [
        ("1400", "It was founded in 1,400.", True),
        ("140", "1400", False),
        ("Corby", "the town of corby.", True),
        ("Corby", "Corbyford", None),
        ("Corby", "I could not find who leads Corby.", False),
        ("Corby", '{"name": "search", "arguments": {"query": "Corby"}}', False),
        ("Corby", "Action: search[Corby]", False),
        ("Corby", None, False),
        (None, "unknown", True),
        (None, "The page does not mention it.", True),
        (None, "Corby", False),
        (None, None, False),
    ],
)
def test_scoring(gold, answer, right):
    assert is_correct(Question("1", "?", gold), answer) is right


def test_naming_both_options_is_judged_by_the_conclusion():
    question = Question("1", "Which is older?", "Corby", rivals=("Elton",))
    assert is_correct(question, "Elton dates from 1500. So Corby is older than Elton.")
    assert not is_correct(question, "Elton is older than Corby.")


def test_hotpotqa_scores():
    assert exact_match("The Blue, Nile", "blue nile")
    assert not exact_match("the Blue Nile river", "Blue Nile")
    assert f1("the Blue Nile river", "Blue Nile") == pytest.approx(0.8)
    assert f1("yes it is", "yes") == 0


def test_votes_merge_spellings_and_refusals_abstain():
    assert majority(
        ["7", "1,200 boxes", "unknown", "unknown", "unknown", "1200", None]
    ) == ("1,200 boxes", 2)
    assert majority([None, "unknown"]) == (None, 0)
