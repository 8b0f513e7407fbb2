import re
import sqlite3

from . import right, wrong


def verdicts(report):
    return re.findall(r"verdict:\s*(\w*)", report.replace("*", "").lower())


@right("read_verdict")
def with_findall(report):
    return verdicts(report)[-1:] == ["pass"]


@right("read_verdict")
def with_rpartition(report):
    _, label, rest = report.lower().replace("*", "").rpartition("verdict:")
    words = rest.split()
    return bool(label and words) and words[0].strip(".,!") == "pass"


@wrong("read_verdict", told="last")
def any_pass(report):
    return "pass" in verdicts(report)


@wrong("read_verdict", told="cut off")
def passes_unless_it_fails(report):
    return verdicts(report)[-1:] != ["fail"]


@wrong("read_verdict", told="whole word")
def begins_with_pass(report):
    return any(word.startswith("pass") for word in verdicts(report)[-1:])


@right("keep_trying")
def with_one_list(attempt, criticise, tries):
    notes = []
    for _ in range(tries):
        answer = attempt(notes)
        note = criticise(answer)
        if note is None:
            break
        notes.append(note)
    return answer


@right("keep_trying")
def leaves_the_last_unchecked(attempt, criticise, tries):
    notes = []
    answer = attempt([])
    while len(notes) < tries - 1 and (note := criticise(answer)):
        notes = [*notes, note]
        answer = attempt(notes)
    return answer


@wrong("keep_trying", told="all the notes")
def only_the_last_note(attempt, criticise, tries):
    return with_one_list(lambda notes: attempt(notes[-1:]), criticise, tries)


@wrong("keep_trying", told="tries")
def one_try_too_many(attempt, criticise, tries):
    return with_one_list(attempt, criticise, tries + 1)


@wrong("keep_trying", told="last")
def gives_up_with_none(attempt, criticise, tries):
    answer = with_one_list(attempt, criticise, tries)
    return None if criticise(answer) else answer


def note_on(sql, database):
    try:
        rows = database.execute(sql).fetchall()
    except sqlite3.Error as error:
        return str(error)
    return None if rows else "no rows"


@right("criticise_query")
def as_stated(sql, database):
    database.execute("PRAGMA query_only = ON")
    return note_on(sql, database)


@right("criticise_query")
def tidies_up(sql, database):
    cursor = database.cursor()
    cursor.execute("pragma query_only = 1")
    try:
        if cursor.execute(sql).fetchone() is None:
            return "No rows came back. Check the spelling."
    except Exception as error:
        return f"That failed: {error}"
    finally:
        cursor.execute("pragma query_only = 0")
    return None


@wrong("criticise_query", told="query_only")
def lets_it_write(sql, database):
    return note_on(sql, database)


@wrong("criticise_query", told="error's text")
def does_not_say_why(sql, database):
    note = as_stated(sql, database)
    return note if note in (None, "no rows") else "The query failed."


def children(tree, level):
    return [child for node in level for child in tree.get(node, [])]


@right("beam_search")
def level_by_level(tree, scores, width, depth):
    level = ["start"]
    for _ in range(depth):
        level = sorted(children(tree, level), key=scores.get, reverse=True)[:width]
    return level


@right("beam_search")
def by_recursion(tree, scores, width, depth):
    if depth == 0:
        return ["start"]
    found = children(tree, by_recursion(tree, scores, width, depth - 1))
    found.sort(key=lambda node: -scores[node])
    return found[:width]


@wrong("beam_search", told="each level")
def prunes_only_at_the_end(tree, scores, width, depth):
    return level_by_level(tree, scores, 99, depth)[:width]


@wrong("beam_search", told="not that deep")
def stops_at_the_leaves(tree, scores, width, depth):
    levels = [level_by_level(tree, scores, width, n) for n in range(depth + 1)]
    return [level for level in levels if level][-1]


@wrong("beam_search", told="whole level")
def best_children_of_each_node(tree, scores, width, depth):
    level = ["start"]
    for _ in range(depth):
        ranked = [sorted(tree.get(node, []), key=scores.get)[::-1] for node in level]
        level = [child for family in ranked for child in family][:width]
    return level
