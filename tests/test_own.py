import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib.settings import CourseError
from course_lib.tasks.own import read_questions


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "questions.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(question.text, question.answer) for question in read_questions(path)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        'question,answer\n"How far, in km?",12\nWho?,(no answer)\n',
        "\ufeffsep=;\r\nMy quiz;;\r\n;;\r\n Answers ;Note;QUESTION\r\n12;x;How far, in km?\r\n;;\r\n(No answer);;Who?",
        "question\tanswer\t\rHow\xa0far, in km?\t12\t\rquestion\tanswer\rWho?\t(no answer)",
        '{"Question": "How far, in km?", "answer": 12}\n\n{"answer": null, "question": "Who?", "id": 7}\n',
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == [("How far, in km?", "12"), ("Who?", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Who?,Ann", "no header"),
        ("question,answer\n", "no questions"),
        ("question,answer,answer\nWho?,a,b", "more than one"),
        ("question,answer\n\nWho?", "line 3 has no answer"),
        ("question,answer\n,Ann", "line 2 has no question"),
        ("question,answer\nHow far, in km?,12", "line 2 has more cells"),
        ('question,answer\nWho?,"Ann\nWhere?,Vael', "line 2 is not valid CSV"),
        ("question;answer\nHow far?;1,200", "1200 or 1.200"),
        ('{"question": "Who?"}', "line 1 is not one JSON object"),
        ('{"question": "Who?", "answer": ["a"]}', "line 1 needs text"),
        ("question,answer\nWho?,René".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_doubt_is_named(read, content, message):
    with pytest.raises(CourseError, match=message):
        read(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(CourseError, match="Cannot read"):
        read_questions(tmp_path / "absent.csv")


cell = st.text('aé ,;\t"\n=', max_size=8).map("x{}x".format)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(cell, cell), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_comes_back(read, rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("question", "answer"), *rows])
    assert read(file.getvalue()) == rows
