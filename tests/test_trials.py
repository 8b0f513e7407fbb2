"""What a learner is told when their own function meets the recorded replies."""

import pytest

from course_lib import build_agent, evaluate, get_model, word_problems
from course_lib.display import note
from course_lib.display.widgets.predict import predict
from course_lib.exercises.trials import score_yours, try_yours

PROBLEMS = word_problems(30)


@pytest.fixture(scope="module")
def agent():
    return build_agent("cot", get_model("replay"))


@pytest.fixture(scope="module")
def ours(agent):
    return evaluate(agent, PROBLEMS, "ours")


def test_a_stub_is_not_run():
    def stub(): ...

    view = try_yours(stub, lambda: pytest.fail("The experiment ran."))
    assert view.text.startswith("Not started. Write stub above")


def test_an_error_quotes_the_learners_line():
    def careless():
        return {}["search"]

    text = try_yours(careless, lambda: note(careless())).text
    assert "With your careless" in text and "KeyError" in text


def test_the_same_requests_get_the_same_score(agent, ours):
    def mine(question):
        return agent.run(question)

    assert score_yours(mine, mine, ours).text.count("23/30") == 2


def test_a_request_that_departs_is_shown_and_gets_no_score(agent, ours):
    def mine(question):
        return agent.run(f"Please: {question}")

    text = score_yours(mine, mine, ours).text
    assert "you sent 'Please:" in text and "Method" not in text


def test_one_question_off_the_recordings_is_left_out_of_both_rows(agent, ours):
    def mine(question):
        return agent.run("Why?" if question == PROBLEMS[0].text else question)

    text = score_yours(mine, mine, ours).text
    assert text.count("22/29") == 2 and "leave out 1 of the 30" in text


def test_a_result_is_hidden_until_it_has_been_predicted(ours):
    direct = evaluate(build_agent("direct", get_model("replay")), PROBLEMS, "direct")
    panel = predict(ours, direct, ours)
    assert "6/30" not in panel.output.value
    panel.controls["prediction"].value = "clearly better"
    assert "It is clearly worse" in panel.output.value and "6/30" in panel.output.value
    panel.controls["change"].index = 1
    assert "What do you predict" in panel.output.value
    panel.controls["prediction"].value = "no clear difference"
    assert "As you predicted" in panel.output.value
