"""Exercises of lesson 09: checking and searching."""

import re
import sqlite3
from contextlib import closing
from random import Random
from typing import Any

from course_lib.exercises import case, exercise, require, such_that
from course_lib.exercises.cases import Case, Function
from course_lib.exercises.samples import some


def any_report(random: Random) -> Case:
    parts = [
        "Verdict: pass.",
        "Verdict: fail.",
        "**VERDICT:** Pass",
        "verdict:pass",
        "Verdict:\npass",
        "Verdict: unsure.",
        "It may pass.",
        "One link would fail.",
    ]
    return case("\n".join(some(random, parts, 3)))


@exercise(
    hint="Tidy the report first: lower case, and no asterisks.\n"
    "Then find the word after every label, and look at the last of them.",
    cases=[
        case(
            "Author: Ida Merrow. Verdict: pass",
            expect=True,
            why="This is the form that we asked for.",
        ),
        case(
            "It would pass with a source. Verdict: fail",
            expect=False,
            why="Only the word after the label counts.",
        ),
        case(
            "**Verdict**: *PASS*. Links: two.",
            expect=True,
            why="Case, asterisks and what follows the word change nothing.",
        ),
        case(
            "Verdict: pass. Wait, no home is stated. Verdict: fail",
            expect=False,
            why="A model may change its mind, so take its last verdict.",
        ),
        case(
            "Verdict: fail. No, there it is. Verdict: pass",
            expect=True,
            why="The last verdict counts, whichever way it goes.",
        ),
        case(
            "Owner: Max Dunn. Home of",
            expect=False,
            why="This report was cut off, so the answer was never checked.",
        ),
        case("pass", expect=False, why="With no label, there is no verdict."),
        case(
            "Verdict: pass. On second thoughts, Verdict:",
            expect=False,
            why="The last verdict was cut off, so it is not a pass.",
        ),
        case("Verdict: passable at best", expect=False, why="Compare the whole word."),
    ],
    generate=any_report,
)
def read_verdict(report: str) -> bool:
    plain = report.lower().replace("*", "")
    verdicts = re.findall(r"verdict:\s*(\w*)", plain)
    if not verdicts:
        return False
    return verdicts[-1] == "pass"


def tries_case(answers: list[str], tries: int, why: str) -> Case:
    """Attempts that give these answers, of which only "good" passes."""

    def play(keep_trying: Function) -> Any:
        seen: list[list[str]] = []

        def attempt(notes: list[str]) -> str:
            require(
                isinstance(notes, list), f"gave attempt {notes!r}; expected a list."
            )
            seen.append(list(notes))
            return answers[min(len(seen), len(answers)) - 1]

        def criticise(answer: str) -> str | None:
            return None if answer == "good" else f"not {answer}"

        result = keep_trying(attempt, criticise, tries)
        require(
            len(seen) == len(answers),
            f"called attempt {len(seen)} times; expected {len(answers)}.",
        )
        notes = [criticise(answer) for answer in answers]
        wanted = [notes[:number] for number in range(len(answers))]
        require(
            seen == wanted, f"gave its attempts the notes {seen}; expected {wanted}."
        )
        return result

    label = f"With tries={tries}, and attempts that answer {answers}, {{name}}"
    return Case(label, play, answers[-1], why)


@exercise(
    hint="Keep one list of notes outside the loop, and add to it after each failure.",
    cases=[
        tries_case(
            ["good"], 3, "A second try could only spoil an answer that has passed."
        ),
        tries_case(
            ["a", "b", "good"],
            5,
            "Each try needs all the notes so far, or it can repeat the first mistake.",
        ),
        tries_case(
            ["a", "b"],
            2,
            "If nothing passes before the tries run out, return the last answer.",
        ),
        tries_case(["a"], 1, "The first attempt counts as one of the tries."),
        tries_case(
            ["a", "b", "c", "good"], 4, "The last try may be the one that passes."
        ),
    ],
)
def keep_trying(attempt: Function, criticise: Function, tries: int) -> str:
    notes: list[str] = []
    for _ in range(tries):
        answer = attempt(notes)
        note = criticise(answer)
        if note is None:
            break
        notes.append(note)
    return answer


TOWNS = "CREATE TABLE towns (name); INSERT INTO towns VALUES ('Tarn'), ('Elm');"


def note_with(words: str) -> such_that:
    return such_that(f"a note that holds {words!r}", lambda note: words in note.lower())


def query_case(sql: str, expect: Any, why: str) -> Case:
    def play(criticise: Function) -> Any:
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(TOWNS)
            before = list(database.iterdump())
            note = criticise(sql, database)
            require(
                list(database.iterdump()) == before,
                "let the query change the database.",
            )
            return note

    return Case(f"{{name}}({sql!r}, database)", play, expect, why)


@exercise(
    hint="Run the PRAGMA, and then the query inside a try.\n"
    "There are three endings: an error, no rows, and some rows.",
    cases=[
        query_case(
            "SELECT name FROM towns", None, "This query runs and finds two rows."
        ),
        query_case(
            "SELECT name FROM towns WHERE name = 'tarn'",
            note_with("no rows"),
            "A query can run and still find nothing, and the next try must hear that.",
        ),
        query_case(
            "SELECT mayor FROM towns",
            note_with("no such column: mayor"),
            "The error's text tells the next try just what to mend.",
        ),
        query_case(
            "SELECT 1; SELECT 2",
            note_with("one statement at a time"),
            "Catch sqlite3.Error, which covers every kind, and pass on the error's "
            "text.",
        ),
        query_case(
            "SELECT count(*) FROM towns WHERE name = 'Ash'",
            None,
            "A row that holds 0 is still a row.",
        ),
        query_case(
            "DELETE FROM towns",
            note_with("readonly"),
            "Run PRAGMA query_only = ON before the model's query.",
        ),
    ],
)
def criticise_query(sql: str, database: sqlite3.Connection) -> str | None:
    database.execute("PRAGMA query_only = ON")
    try:
        rows = database.execute(sql).fetchall()
    except sqlite3.Error as error:
        return f"The query failed: {error}"
    if not rows:
        return "The query found no rows."
    return None


TREE = {"start": ["b", "a"], "a": ["a1"], "b": ["b1", "b2"]}
SCORES = {"start": 0, "a": 5, "b": 4, "a1": 1, "b1": 2, "b2": 9}


def any_tree(random: Random) -> Case:
    """No two scores are equal: the statement does not say how to break a tie."""
    nodes = ["start"]
    tree: dict[str, list[str]] = {}
    for node in "abcdefghi"[: random.randint(1, 9)]:
        tree.setdefault(random.choice(nodes), []).append(node)
        nodes.append(node)
    scores = dict(zip(nodes, random.sample(range(-3, 9), len(nodes)), strict=True))
    return case(tree, scores, random.randint(1, 3), random.randint(1, 3))


@exercise(
    hint="At each level, pool the children of every node that you kept.\n"
    "Sort the pool, and only then cut it.",
    cases=[
        case(
            TREE,
            SCORES,
            2,
            1,
            expect=["a", "b"],
            why="Both children fit in the beam, and the better comes first.",
        ),
        case(
            TREE,
            SCORES,
            1,
            2,
            expect=["a1"],
            why="Cut at each level. A beam of one is greedy: it follows a, and never "
            "sees b2.",
        ),
        case(
            TREE,
            SCORES,
            2,
            2,
            expect=["b2", "b1"],
            why="Rank the whole level together: the second-best step can lead to the "
            "best path.",
        ),
        case(
            TREE,
            SCORES,
            2,
            3,
            expect=[],
            why="The tree is not that deep. A node that is not a key has no children.",
        ),
    ],
    generate=any_tree,
)
def beam_search(
    tree: dict[str, list[str]], scores: dict[str, int], width: int, depth: int
) -> list[str]:
    beam = ["start"]
    for _ in range(depth):
        children = []
        for node in beam:
            children += tree.get(node, [])
        children.sort(key=lambda child: scores[child], reverse=True)
        beam = children[:width]
    return beam
