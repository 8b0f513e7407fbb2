"""Run any `question → Run` callable over a list of questions, and score it."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from tqdm import tqdm

from course_lib.agents.run import Run
from course_lib.evaluation.budget import Budget
from course_lib.evaluation.judging import ask_judge, name_of
from course_lib.evaluation.log import RULE, Key, Label, Log, Saved
from course_lib.evaluation.marks import Mark
from course_lib.evaluation.remarks import counted
from course_lib.evaluation.results import Outcome, Results
from course_lib.evaluation.workers import how_many, work_through
from course_lib.models.failures import ModelFailure, before_paid_call
from course_lib.models.providers import get_model
from course_lib.models.recordings import digest
from course_lib.settings import CourseError, cache_dir
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct
from course_lib.tools.session import session

Rule = Callable[[Question, Run], bool | None]
CALLS_PER_QUESTION = 20
UNFINISHED = ("model_error", "waiting")  # such a run is tried again, and is not logged


def evaluate(
    solve: Callable[[str], Run],
    questions: Iterable[Question],
    name: str = "",
    workers: int | None = None,
    log: str | Path | None = None,
    progress: bool = False,
    max_calls: int | None = None,
    *,
    score: Rule | None = None,
    judge: BaseChatModel | str | None = None,
    fresh: bool = False,
    mark: str | None = None,
) -> Results:
    """Score `solve` on each question. docs/scores.md has the details.

    `score(question, run)` is a rule of your own, and `judge` is a model that settles
    what is left undecided. Each finished run is added to `log`, and the same agent
    later does only what is left, unless `fresh`. `mark` names the agent in the log, in
    place of a hash of it. Paid calls stop at `max_calls`, or 20 for each question.
    """
    questions = list(questions)
    if not questions or not all(isinstance(each, Question) for each in questions):
        raise CourseError(
            "evaluate needs one or more Question(id, text, answer) objects."
        )
    if score is not None and not callable(score):
        raise CourseError("score must be a function of a question and a run.")
    workers = how_many(solve, workers)
    model = get_model(judge) if isinstance(judge, str) else judge
    evaluation = Evaluation(solve, questions, name, score, mark)
    if log:
        evaluation.resume(log, fresh)
    try:
        evaluation.run_the_rest(workers, max_calls, progress)
        if model:
            copy_context().run(evaluation.settle, model)
    except BaseException as error:
        evaluation.rescue(error)
        raise
    finally:
        if evaluation.log:
            evaluation.log.close()
    return evaluation.results()


class Evaluation:
    """The state of one call of `evaluate`."""

    def __init__(
        self,
        solve: Callable[[str], Run],
        questions: list[Question],
        name: str,
        score: Rule | None,
        mark: str | None,
    ) -> None:
        self.solve, self.name, self.score, self.mark = solve, name, score, mark
        self.questions: dict[Key, Question] = {}
        earlier: Counter[str] = Counter()
        for question in questions:
            self.questions[question.text, earlier[question.text]] = question
            earlier[question.text] += 1
        self.saved: dict[Key, Saved] = {}
        self.outcomes: dict[Key, Outcome] = {}
        self.log: Log | None = None

    def open_log(self, path: str | Path) -> Log:
        rule = Mark(self.score) if self.score else None
        return Log(path, Mark(self.mark or self.solve, self.name), rule)

    def resume(self, path: str | Path, fresh: bool) -> None:
        self.log = self.open_log(path)
        self.saved = self.log.read(list(self.questions), fresh)
        unscored = [
            key
            for key, saved in self.saved.items()
            if self.label(key, RULE) not in saved.verdicts
        ]
        if self.score and unscored:
            self.log.tell(
                f"has {counted(len(unscored), 'run')} that this rule has not scored."
                " It scores them now, so any state that it reads is today's."
            )

    def run_the_rest(self, workers: int, max_calls: int | None, progress: bool) -> None:
        for key in list(self.saved):
            self.mark_run(key)
        todo = [key for key in self.questions if key not in self.saved]
        cap = Budget(CALLS_PER_QUESTION * len(todo) if max_calls is None else max_calls)
        total, initial = len(self.questions), len(self.saved)
        with tqdm(None, self.name, total, initial=initial, disable=not progress) as bar:

            def finish(key: Key) -> None:
                self.mark_run(key)
                bar.update()

            try:
                work_through(todo, lambda key: self.attempt(key, cap), finish, workers)
            finally:
                cap.calls = 0  # a run that outlives an interruption spends no more

    def attempt(self, key: Key, cap: Budget) -> None:
        before_paid_call.set(cap.spend)
        started = time.perf_counter()
        try:
            with session():
                run = self.solve(key[0])
        except ModelFailure as failure:  # from a loop of the user's own
            run = Run([], None, "model_error", str(failure))
        if not isinstance(run, Run):
            raise CourseError(
                f"The agent returned {type(run).__name__}, not a Run."
                " See Run.from_messages."
            )
        self.saved[key] = Saved(run, time.perf_counter() - started)
        if self.log and run.stop_reason not in UNFINISHED:
            self.log.add(key, self.saved[key])

    def mark_run(self, key: Key) -> None:
        question, saved = self.questions[key], self.saved[key]
        if saved.run.stop_reason == "model_error":
            correct = None
        elif self.score:
            correct = self.remembered(key, self.score, RULE)
        elif saved.run.stop_reason == "waiting":
            correct = None
        else:
            correct = is_correct(question, saved.run.answer)
        self.outcomes[key] = Outcome(question, saved.run, correct, saved.seconds)

    def label(self, key: Key, rule: str) -> Label:
        """What a verdict is filed under: it depends on the expected answer too."""
        return rule, digest(repr(self.questions[key]))

    def remembered(self, key: Key, rule: Rule, mark: str) -> bool | None:
        """A rule's verdict, given once: the state that it read may soon be gone."""
        saved, label = self.saved[key], self.label(key, mark)
        if label not in saved.verdicts:
            verdict = rule(self.questions[key], saved.run)
            if verdict not in (True, False, None):
                raise CourseError(
                    f"score must return True, False or None, not {verdict!r:.80}."
                )
            saved.verdicts[label] = None if verdict is None else bool(verdict)
            if self.log and saved.run.stop_reason not in UNFINISHED:
                self.log.add_verdict(key, label, saved.verdicts[label])
        return saved.verdicts[label]

    def settle(self, model: BaseChatModel) -> None:
        """Put each undecided answer to a judge, in one call each."""
        name = name_of(model)
        undecided = [
            key
            for key, outcome in self.outcomes.items()
            if outcome.undecided and outcome.run.answer
        ]
        before_paid_call.set(Budget(len(undecided)).spend)
        for key in undecided:
            try:
                verdict = self.remembered(key, partial(ask_judge, model), name)
            except ModelFailure as failure:
                notice = f"The judge failed, so answers stay undecided. {failure}"
                print(notice, file=sys.stderr)
                return
            if verdict is not None:
                self.outcomes[key] = replace(
                    self.outcomes[key], correct=verdict, judge=name
                )

    def results(self) -> Results:
        finished = (key for key in self.questions if key in self.outcomes)
        return Results((self.outcomes[key] for key in finished), self.name)

    def rescue(self, error: BaseException) -> None:
        """Keep what was finished before an error or Ctrl-C, and say where it is."""
        error.results = self.results()  # type: ignore[attr-defined]
        kept = {
            key: saved
            for key, saved in dict(self.saved).items()
            if saved.run.stop_reason not in UNFINISHED
        }
        if self.log or all(s.run.source.endswith("replayed") for s in kept.values()):
            return
        path = cache_dir() / "evaluations" / f"stopped-{uuid4().hex[:8]}.jsonl"
        self.log = self.open_log(path)
        for key, saved in kept.items():
            self.log.add(key, saved)
        print(
            f"Saved {counted(len(kept), 'finished run')}. To carry on, evaluate again"
            f" with log={str(path)!r}.",
            file=sys.stderr,
        )
