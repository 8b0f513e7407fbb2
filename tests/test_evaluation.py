"""`evaluate`, the cap on paid calls, and intervals."""

import csv
import re
import sqlite3
from itertools import product
from math import comb
from pathlib import Path
from threading import Barrier

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from model_server import action, error
from scipy.stats import binomtest, norm

from course_lib import (
    CourseError,
    Question,
    Run,
    build_agent,
    calculator,
    compare,
    evaluate,
    get_model,
    paired,
    rate,
)
from course_lib.display import plot_accuracy, plot_by_hops
from course_lib.evaluation.export import rows, write_csv
from course_lib.evaluation.intervals import Difference, Rate
from course_lib.evaluation.workers import how_many
from course_lib.models.scripted import ScriptedModel
from course_lib.tools.session import stopping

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

    def solve(text):
        asked.append(text)
        return parrot(text)

    first = evaluate(solve, QUESTIONS[:4], log=log)
    asked.clear()
    last_run = log.read_bytes().rindex(b'\n{"messages"')
    log.write_bytes(log.read_bytes()[: last_run + kept])
    for _ in range(2):
        results = evaluate(solve, QUESTIONS, log=log)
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


def mixed(text):
    """Two right, then one each of wrong, undecided, broken and unanswered."""
    if text in ("Say 4", "Say 5"):
        reason = "model_error" if text == "Say 4" else "max_steps"
        return Run([HumanMessage(text)], None, reason, "The key\nwas refused.")
    return saying({"Say 2": "9", "Say 3": "Maybe 3"}.get(text, text[-1]), text)


def test_undecided_and_broken_runs_are_counted_apart_everywhere():
    results, perfect = evaluate(mixed, QUESTIONS, "mixed"), evaluate(parrot, QUESTIONS)
    assert [o.correct for o in results] == [True, True, False, None, None, False]
    assert (results.undecided, results.broken) == ([results[3]], [results[4]])
    assert (results.accuracy.hits, results.accuracy.total) == (2, 4)
    assert rate(results, lambda outcome: outcome.correct) == results.accuracy
    assert rate(outcome.correct for outcome in results).total == 4
    gap = paired(perfect, results)
    assert (gap.wins, gap.total) == (2, 4)
    for shown in (results, gap, compare(perfect, results), plot_accuracy(results)):
        assert "not counted: 1 undecided and 1 model error" in repr(shown)
        assert "1 model error: The key was refused." in repr(shown)
    assert "The key was refused." in repr(plot_by_hops(results))
    assert "Undecided, question 3: expected '3', got 'Maybe 3'" in repr(results)
    assert [row["verdict"] for row in rows(results)][2:5] == [
        "wrong",
        "undecided",
        "model error",
    ]


def test_an_interval_allows_for_the_undecided_going_either_way():
    share = rate([True] * 6 + [False] * 2 + [None] * 2)
    assert (share.low, share.high) == (Rate(6, 10).low, Rate(8, 10).high)
    gap = paired(evaluate(parrot, QUESTIONS), evaluate(mixed, QUESTIONS))
    assert (gap.low, gap.high) == (Difference(2, 1, 5).low, Difference(3, 0, 5).high)


def test_a_test_that_finds_nothing_is_a_plain_failure():
    assert rate(["a", "b"], re.compile("a").match) == Rate(1, 2)
    assert rate(["an answer", None]) == Rate(1, 2)


def test_a_wrong_key_gives_no_score_and_its_cause(api):
    api.rule = lambda body: error(401, "Incorrect API key")
    agent = build_agent("cot", get_model("openai-compatible:mock", base_url=api.url))
    results = evaluate(agent, QUESTIONS)
    for shown in (results, compare(results, results), plot_accuracy(results)):
        assert "no score" in repr(shown) and "Incorrect API key" in repr(shown)
        assert "0/6" not in repr(shown)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_rule_can_read_a_database_and_its_verdict_is_kept(tmp_path, workers):
    database = sqlite3.connect(":memory:")  # usable only on this thread
    database.execute("create table done (id)")
    database.execute("insert into done values ('1'), ('2')")

    def is_done(question, run):
        found = database.execute("select * from done where id = ?", [question.id])
        return None if question.id == "0" else bool(found.fetchall())

    for _ in range(2):
        results = evaluate(
            parrot, QUESTIONS[:4], workers=workers, log=tmp_path / "log", score=is_done
        )
        assert [outcome.correct for outcome in results] == [None, True, True, False]
        database.execute("delete from done")
    database.close()


def test_a_rule_sees_the_state_that_each_run_left(tmp_path):
    state = {}

    def solve(text):
        state["last"] = text
        return parrot(text)

    def rule(question, run):
        return state["last"] == question.text

    for _ in range(2):
        results = evaluate(solve, QUESTIONS, log=tmp_path / "log", score=rule)
        assert results.accuracy.hits == 6


def test_a_rule_that_returns_no_verdict_is_refused():
    with pytest.raises(CourseError, match="True, False or None, not 'no'"):
        evaluate(parrot, QUESTIONS, score=lambda question, run: "no")


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("RIGHT", True),
        ("**Wrong.** It hedges.", False),
        ("UNSURE", None),
        ("Right or wrong, who can say?", None),
        ("RIGHT. No, WRONG.", None),
    ],
)
def test_a_judge_hears_only_the_undecided(said, verdict):
    judge = ScriptedModel([said])
    results = evaluate(mixed, QUESTIONS, judge=judge)
    assert [o.correct for o in results] == [True, True, False, verdict, None, False]
    assert len(judge.requests) == 1 and "Maybe 3" in judge.requests[0][-1].text
    assert ("1 judged by ScriptedModel" in repr(results)) == (verdict is not None)


def test_a_repeated_question_runs_each_time_and_narrows_no_interval(tmp_path):
    answers = iter(["1", "2"] * 10)
    for _ in range(2):
        results = evaluate(
            lambda text: saying(next(answers)),
            [QUESTIONS[1]] * 20,
            log=tmp_path / "log",
        )
        share = results.accuracy
        assert (share.hits, share.total) == (10, 20)
    assert share.low < 0.1 and "ignores 19 repeats" in repr(share)
    assert paired(results, results).total == 20


@pytest.mark.parametrize("workers", [1, 3])
def test_the_cap_loses_no_paid_answer(api, capsys, workers):
    model = get_model("openai-compatible:mock", base_url=api.url, paid=True)
    agent = build_agent("cot", model)
    with pytest.raises(CourseError, match="cap of 4") as stop:
        evaluate(agent, QUESTIONS, workers=workers, max_calls=4)
    assert len(stop.value.results) == 4
    log = re.search("log='(.+)'", capsys.readouterr().err)[1]
    assert len(evaluate(agent, QUESTIONS, log=log)) == len(api.requests) == 6


def test_ctrl_c_starts_no_new_call_and_keeps_what_is_finished(api, capsys):
    calls, both_busy, ended = [], Barrier(3, timeout=30), Barrier(3, timeout=30)

    def search(query: str) -> str:
        """Find a page."""
        calls.append(query)
        both_busy.wait()
        stopping.get().wait(60)
        return "A page."

    api.rule = lambda body: action("native")
    model = get_model("openai-compatible:mock", base_url=api.url)
    agent = build_agent("native", model, [search])

    def solve(text):
        if text == "Say 0":
            return parrot(text)
        try:
            return agent(text)
        finally:
            ended.wait()

    def interrupt(question, run):  # a rule runs on the main thread, as Ctrl-C does
        both_busy.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evaluate(solve, QUESTIONS, workers=2, score=interrupt, mark="stuck")
    ended.wait()
    assert len(calls) == len(api.requests) == 2
    assert "Saved 1 finished run" in capsys.readouterr().err


def test_a_models_batch_is_used_only_with_tools_that_change_nothing():
    class Batching(ScriptedModel):
        workers: int = 32

    def pay(amount: int) -> str:
        """Pay."""

    model = Batching(["Final Answer: 1"])
    reader, payer = (build_agent("text", model, [tool]) for tool in (calculator, pay))
    assert [how_many(solve, None) for solve in (reader, payer, parrot)] == [32, 1, 1]
    assert how_many(reader, 2) == how_many(payer, 2) == 2


def test_a_failed_write_leaves_the_earlier_table(tmp_path, monkeypatch):
    (path := tmp_path / "tables" / "out.csv").parent.mkdir()
    path.write_bytes(b"earlier")

    def fill_the_disk(target, content):
        target.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(CourseError, match="No space left"):
        write_csv(evaluate(parrot, QUESTIONS), path)
    assert list(path.parent.iterdir()) == [path] and path.read_bytes() == b"earlier"
