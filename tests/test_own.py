import csv
import io
from datetime import date

import openpyxl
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
        "\ufeffsep=;\r\nMy quiz;;\r\n;;\r\n Answers ;Note;QUESTION\r\n"
        "12;x;How far, in km?\r\n;;\r\n(No answer);;Who?",
        "question\tanswer\t\rHow\xa0far, in km?\t12\t\r"
        "question\tanswer\rWho?\t(no answer)",
        '{"Question": "How far, in km?", "answer": 12}\n\n'
        '{"answer": null, "question": "Who?", "id": 7}\n',
        '[\n {"question": "How far, in km?",\n  "answer": 12},\n'
        ' {"question": "Who?", "answer": null}\n]',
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
        (b"\0\1\2\3" * 9, "not text"),
        ("question,answer\nWho?,#REF!", "line 2 has a formula's error"),
        ('[{"question": "Who?", "answer": "Ann"}, 7]', "item 2 is not one JSON"),
        ('[{"question": "Who?",', "not valid JSON"),
        ("[]", "no questions"),
    ],
)
def test_doubt_is_named(read, content, message):
    with pytest.raises(CourseError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("encoding", "question", "answer"),
    [
        ("cp1252", "What is the fare to São Paulo?", "£5"),
        ("cp1252", "Who signs the “large” orders?", "René"),
        ("cp1250", "Gdzie mieszka Paweł?", "Łódź"),
        ("cp1251", "Кто директор?", "Иван Петров"),
        ("cp932", "首都はどこですか", "東京"),
        *[
            (encoding, "Who is in 東京?", "René")
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")
        ],
    ],
)
def test_encodings(read, encoding, question, answer):
    text = f"question,answer\r\n{question},{answer}\r\n"
    assert read(text.encode(encoding)) == [(question, answer)]


def saved(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def test_a_workbook_is_read_whole_and_as_it_is_shown(read):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes, with no header"])
    sheet = workbook.create_sheet()
    for row in (
        ["My quiz"],
        ["Question", "Answer"],
        ["How many?", 12],
        [],
        ["What share?", 0.25],
        ["When?", date(2024, 3, 1)],
    ):
        sheet.append(row)
    sheet["B5"].number_format = "0%"
    sheet.row_dimensions[3].hidden = True  # as a filter leaves it
    more = workbook.create_sheet()
    more.append(["answer", "question"])
    more.append(["(no answer)", "Who?"])
    assert read(saved(workbook)) == [
        ("How many?", "12"),
        ("What share?", "25%"),
        ("When?", "2024-03-01"),
        ("Who?", None),
    ]


def test_doubt_in_a_workbook_is_named(read):
    workbook = openpyxl.Workbook()
    with pytest.raises(CourseError, match="no header"):
        read(saved(workbook))
    workbook.active.append(["question", "answer"])
    workbook.active.append(["Who?"])
    with pytest.raises(CourseError, match=r"row 1 below the header \(Who.* no answer"):
        read(saved(workbook))
    with pytest.raises(CourseError, match="damaged"):
        read(saved(workbook).replace(b"PK\3\4", b"PK\0\0"))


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
