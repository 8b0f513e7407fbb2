"""`evaluate`, the cap on paid calls, and intervals."""

import csv
from itertools import product
from math import comb
from pathlib import Path
from threading import Barrier

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from scipy.stats import binomtest, norm

from course_lib import (
    CourseError,
    Question,
    Run,
    build_agent,
    evaluate,
    get_model,
    paired,
)
from course_lib.evaluation.export import write_csv
from course_lib.evaluation.intervals import Difference, Rate

pytest_plugins = ["model_server"]
QUESTIONS = [Question(str(n), f"Say {n}", str(n), hops=n % 2 + 1) for n in range(6)]


def saying(answer, question="?"):
    return Run([HumanMessage(question), AIMessage(answer)], answer)


def parrot(question):
    return saying(question.removeprefix("Say "), question)


def test_questions_run_at_once_and_come_back_in_order():
    together = Barrier(3, timeout=60)
    results = evaluate(
        lambda text: (together.wait(), parrot(text))[1], QUESTIONS, workers=3
    )
    assert [run.answer for run in results.runs] == list("012345")
    assert results.accuracy.hits == 6 and results[:3].by_hops() == {
        1: Rate(2, 2),
        2: Rate(1, 1),
    }


@pytest.mark.parametrize("kept", [3, 40])
def test_a_log_that_a_kill_cut_short_loses_only_its_last_run(tmp_path, kept):
    log, asked = tmp_path / "log.jsonl", []
    first = evaluate(parrot, QUESTIONS[:4], log=log, workers=1)
    log.write_bytes(log.read_bytes()[: log.read_bytes().rindex(b"\n") + kept])
    for _ in range(2):
        results = evaluate(
            lambda text: asked.append(text) or parrot(text),
            QUESTIONS,
            log=log,
            workers=1,
        )
    assert (
        asked == ["Say 3", "Say 4", "Say 5"]
        and results.accuracy.hits == 6
        and results[0] == first[0]
    )


def test_a_model_error_is_tried_again(tmp_path):
    failed = evaluate(
        lambda text: Run([HumanMessage(text)], None, "model_error"),
        QUESTIONS,
        log=tmp_path / "log",
    )
    assert (
        failed.accuracy.hits,
        evaluate(parrot, QUESTIONS, log=tmp_path / "log").accuracy.hits,
    ) == (0, 6)


def test_bad_arguments_are_named_and_nothing_is_lost(tmp_path):
    (notes := tmp_path / "notes.csv").write_bytes(b"question,answer\n")
    for solve, options, cause in [
        (parrot, {"log": notes}, "not a log"),
        (parrot, {"workers": 0}, "1 up"),
        (str, {}, "Run"),
    ]:
        with pytest.raises(CourseError, match=cause):
            evaluate(solve, QUESTIONS, **options)
    assert notes.read_bytes() == b"question,answer\n"


@pytest.mark.parametrize("workers", [1, 3])
def test_paid_calls_are_announced_and_capped(api, capsys, workers):
    agent = build_agent(
        "cot", get_model("openai-compatible:mock", base_url=api.url, paid=True)
    )
    assert len(evaluate(agent, QUESTIONS, workers=workers, max_calls=6)) == 6
    assert capsys.readouterr().err.count("at most 6 paid calls") == 1
    assert agent.run("A single run has no cap").answer
    api.requests.clear()
    with pytest.raises(CourseError, match="cap of 4"):
        evaluate(agent, QUESTIONS, workers=workers, max_calls=4)
    assert len(api.requests) <= 4


def test_text_in_a_csv_file_stays_text(tmp_path):
    answers = ["=1+1", " @SUM(A1)", "-2+3", "+cmd", "\tx", "-2.5", 'é, "two"\nlines']
    write_csv(
        evaluate(saying, [Question(text, text, "1") for text in answers]),
        path := Path(tmp_path, "out.csv"),
    )
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [row["answer"] for row in csv.DictReader(file)] == [
            f"'{text}" for text in answers[:5]
        ] + answers[5:]


@pytest.mark.parametrize(
    ("hits", "total"), [(0, 1), (1, 1), (0, 30), (6, 40), (30, 30), (499, 1000)]
)
def test_a_rate_has_scipys_wilson_interval(hits, total):
    ours = Rate(hits, total)
    assert (ours.low, ours.high) == pytest.approx(
        binomtest(hits, total).proportion_ci(method="wilson"), abs=1e-12
    )


def test_a_difference_has_the_wald_interval_after_adding_half_to_each_cell():
    ours, win, loss = Difference(9, 2, 30), 9.5 / 32, 2.5 / 32
    assert (ours.low, ours.high) == pytest.approx(
        norm.interval(0.95, win - loss, ((win + loss - (win - loss) ** 2) / 32) ** 0.5)
    )


@pytest.mark.parametrize(("win", "loss"), [(0.1, 0.1), (0.3, 0.05), (0.5, 0.2)])
def test_a_differences_interval_covers_the_truth(win, loss):
    covered = sum(
        comb(30, w)
        * comb(30 - w, k)
        * win**w
        * loss**k
        * (1 - win - loss) ** (30 - w - k)
        for w, k in product(range(31), repeat=2)
        if w + k <= 30
        and Difference(w, k, 30).low <= win - loss <= Difference(w, k, 30).high
    )
    assert 0.93 < covered < 0.98


def test_pairing_uses_the_shared_questions():
    good, bad = (
        evaluate(parrot, QUESTIONS),
        evaluate(lambda text: saying("1"), QUESTIONS[:3]),
    )
    assert paired(good, bad) == Difference(2, 0, 3)
    with pytest.raises(CourseError, match="share no questions"):
        paired(good[3:], bad)


def test_not_enough_info_is_a_vote_and_no_abstention():
    from course_lib.evaluation.voting import majority

    assert majority(
        ["SUPPORTS", "NOT ENOUGH INFO", "Not enough info. No page says.", "unknown"]
    ) == (
        "NOT ENOUGH INFO",
        2,
    )
