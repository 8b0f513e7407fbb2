import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from course_lib.settings import CourseError
from course_lib.tools import documents
from course_lib.tools.documents import Documents


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/notes.txt").write_bytes(b"The ferry leaves at nine.")
    return tmp_path / "docs"


def test_markdown_as_windows_saves_it(folder):
    (folder / "sub").mkdir()
    text = "\ufeff# Guide\r\n## Cafe\u0301\r\n```\r\n# a comment\r\n```\r\nSoup costs 4.\r\n## Bar\r\nTea costs 2."
    (folder / "sub/GUIDE.MD").write_bytes(text.encode())
    found = Documents(folder)
    assert found.files == ["notes.txt", "sub/GUIDE.MD"]
    assert found.search.invoke("tea") == "[sub/GUIDE.MD, Bar] Tea costs 2."
    assert found.search.invoke("café").endswith(
        "Guide ``` # a comment ``` Soup costs 4."
    )
    assert found.search.invoke("ferries") == "[notes.txt] The ferry leaves at nine."
    assert found.search.invoke("zebra").startswith("No passage")


def test_a_heading_keeps_its_own_hash_signs(folder):
    (folder / "a.md").write_bytes(b"# C#\nSharp.\n## #1 rule ##\nFirst.")
    search = Documents(folder).search.invoke
    assert (search("sharp"), search("first")) == (
        "[a.md, C#] Sharp.",
        "[a.md, #1 rule] First.",
    )


def test_html(folder):
    (folder / "a.html").write_bytes(
        b"<meta charset=latin-1><script>zebra</script><!-- zebra --><h2>\nFares</h2>A <b>caf\xe9</b>s deal"
        b"<table><tr><td>Night<td>9</table><pre># cheap</pre>"
    )
    search = Documents(folder).search.invoke
    assert search("night") == "[a.html, Fares] A cafés deal | Night | 9 # cheap"
    assert search("zebra").startswith("No passage")


def test_html_does_not_run_numbers_together(folder):
    (folder / "a.html").write_bytes(
        b"<header>Room 1</header>10<sup>3</sup> litres cost <del>5</del><ins>7</ins>"
    )
    assert (
        Documents(folder).search.invoke("litres")
        == "[a.html] Room 1 10^3 litres cost 7"
    )


def test_word_reads_tracked_changes_as_accepted_and_reads_form_controls(folder):
    document = docx.Document()
    paragraph = document.add_paragraph("The fee is ")
    for xml in (
        "<w:del {}><w:r><w:delText>now </w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>not due in </w:t></w:r></w:ins>",
        "<w:sdt {}><w:sdtPr/><w:sdtContent><w:r><w:t>May</w:t></w:r></w:sdtContent></w:sdt>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    document.save(folder / "a.docx")
    assert (
        Documents(folder).search.invoke("fee") == "[a.docx] The fee is not due in May"
    )


def test_pdf_pages(folder):
    with PdfPages(folder / "a.pdf") as pdf:
        for text in ("Rope is sold here.", "Glass is blown here."):
            figure = Figure()
            figure.text(0.1, 0.5, text)
            pdf.savefig(figure)
    assert (
        Documents(folder).search.invoke("glass")
        == "[a.pdf, page 2] Glass is blown here."
    )


def test_word_with_a_table(folder):
    document = docx.Document()
    document.add_heading("Fares")
    document.add_paragraph("In crowns:")
    name, fare = document.add_table(1, 2).rows[0].cells
    name.text, fare.text = "Night", "9"
    document.save(folder / "a.docx")
    assert (
        Documents(folder).search.invoke("night")
        == "[a.docx, Fares] In crowns: | Night | 9"
    )


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", b"junk", "damaged"),
        ("a.docx", b"junk", "damaged"),
        ("a.doc", b"junk", "not a Markdown"),
        ("a.txt", "café".encode("cp1252"), "UTF-8"),
        ("a.txt", "cafe".encode("utf-16-le"), "UTF-8"),
        ("a.md", b" \n", "no text"),
    ],
)
def test_an_unreadable_file_is_named_and_skipped(folder, name, content, reason):
    (folder / name).write_bytes(content)
    found = Documents(folder)
    assert found.files == ["notes.txt"] and reason in found.skipped[name]


def test_hidden_files_and_links_are_left_out(folder):
    (folder / ".git").mkdir()
    for name in (".env.txt", ".git/a.txt", "../outside.txt"):
        (folder / name).write_bytes(b"zebra")
    try:
        for name, target in {
            "out.txt": "../outside.txt",
            "up": "..",
            "in.txt": ".env.txt",
            "loop": "loop",
        }.items():
            (folder / name).symlink_to(target)
    except OSError:
        pytest.skip("this account may not make links")
    found = Documents(folder)
    assert found.files == ["notes.txt"] and set(found.skipped) == {
        "out.txt",
        "up",
        "in.txt",
        "loop",
    }
    assert "outside" in found.skipped["out.txt"] and found.search.invoke(
        "zebra"
    ).startswith("No passage")


def test_limits_and_wrong_folders(folder, monkeypatch):
    with pytest.raises(CourseError, match="not a folder"):
        Documents(folder / "notes.txt")
    monkeypatch.setattr(documents, "MAX_TEXT_MB", 0)
    with pytest.raises(CourseError, match="smaller folder"):
        Documents(folder)
    monkeypatch.setattr(documents, "MAX_FILE_MB", 0)
    with pytest.raises(CourseError, match="no readable.*notes.txt: it is larger"):
        Documents(folder)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(["Word. ", "word " * 50, "x" * 700, "\n", "\n\n", "- "])
    ).map("".join)
)
def test_passages_are_short_and_lose_nothing(text):
    passages = list(documents._passages(text))
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(
        len(passage.split()) <= 80 and len(passage) <= 1000 for passage in passages
    )


def test_own_files_are_refused_while_the_course_is_recorded(folder, monkeypatch):
    monkeypatch.setenv("COURSE_RECORD", "1")
    with pytest.raises(CourseError, match="recordings"):
        Documents(folder)
