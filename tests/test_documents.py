import gzip

import docx
import openpyxl
import pptx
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
from course_lib.tools.passages import passages


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/notes.txt").write_bytes(b"The ferry leaves at nine.")
    return tmp_path / "docs"


def test_markdown_as_windows_saves_it(folder):
    (folder / "sub").mkdir()
    text = (
        "\ufeff# Guide\r\n## Cafe\u0301\r\n```\r\n# a comment\r\n```\r\n"
        "Soup costs 4.\r\n## Bar\r\nTea costs 2."
    )
    (folder / "sub/GUIDE.MD").write_bytes(text.encode())
    found = Documents(folder)
    assert found.files == ["notes.txt", "sub/GUIDE.MD"]
    assert found.search.invoke("tea") == "[sub/GUIDE.MD, Guide > Bar] Tea costs 2."
    assert found.search.invoke("café").endswith(
        "Guide > Café] ``` # a comment ``` Soup costs 4."
    )
    assert found.search.invoke("ferries") == "[notes.txt] The ferry leaves at nine."
    assert found.search.invoke("zebra").startswith("No passage")


def test_a_heading_keeps_its_own_hash_signs(folder):
    (folder / "a.md").write_bytes(b"# C#\nSharp.\n## #1 rule ##\nFirst.")
    search = Documents(folder).search.invoke
    assert (search("sharp"), search("first")) == (
        "[a.md, C#] Sharp.",
        "[a.md, C# > #1 rule] First.",
    )


def test_html(folder):
    (folder / "a.html").write_bytes(
        b"<meta charset=latin-1><script>zebra</script><!-- zebra -->"
        b"<h2>\nFares</h2>A <b>caf\xe9</b>s deal"
        b"<table><tr><td>Night<td>9</table><pre># cheap</pre>"
    )
    search = Documents(folder).search.invoke
    assert search("night") == "[a.html, Fares] A cafés deal | Night | 9 | # cheap"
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
        "<w:sdt {}><w:sdtPr/><w:sdtContent>"
        "<w:r><w:t>May</w:t></w:r></w:sdtContent></w:sdt>",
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
        == "[a.docx, Fares] In crowns: | Night | 9 |"
    )


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", b"junk", "damaged"),
        ("a.docx", b"junk", "damaged"),
        ("a.doc", b"junk", "damaged"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither text"),
        ("a.txt.gz", gzip.compress(b"Some text.", mtime=0), "neither text"),
        ("prod.env", b"KEY=abc", "secrets"),
        ("client_secret_1.json", b"{}", "secrets"),
        ("id_rsa", b"-----BEGIN RSA PRIVATE KEY-----\n" + b"A" * 64, "private key"),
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
    found = [passage.text for passage in passages([text])]
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(len(one.split()) <= 80 and len(one) <= 1000 for one in found)


def test_own_files_are_refused_while_the_course_is_recorded(folder, monkeypatch):
    monkeypatch.setenv("COURSE_RECORD", "1")
    with pytest.raises(CourseError, match="recordings"):
        Documents(folder)


def best(folder, query):
    return Documents(folder).search.invoke(query).split("\n\n")[0]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.py", "README"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_text_in_any_usual_encoding(folder, name, encoding):
    text = "The fare to René’s café is £5."
    (folder / name).write_bytes(text.encode(encoding))
    assert best(folder, "cafe") == f"[{name}] {text}"


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("iso-8859-1", "cp1252", "fare £5 or €6"),
        ("iso-8859-2", "iso-8859-2", "fare: dziesięć złotych, świąteczna"),
        ("iso-8859-15", "iso-8859-15", "fare €6"),
    ],
)
def test_a_page_that_names_its_encoding(folder, label, encoding, text):
    (folder / "a.html").write_bytes(f"<meta charset={label}>{text}".encode(encoding))
    assert best(folder, "fare") == f"[a.html] {text}"


def test_word_drops_struck_and_hidden_text_and_keeps_powers(folder):
    document = docx.Document()
    paragraph = document.add_paragraph("Leave is ")
    paragraph.add_run("10").font.strike = True
    paragraph.add_run("11").font.double_strike = True
    paragraph.add_run("9").font.hidden = True
    paragraph.add_run("12 days in 10")
    paragraph.add_run("3").font.superscript = True
    document.save(folder / "a.docx")
    assert best(folder, "days") == "[a.docx] Leave is 12 days in 10^3"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Leave is ~~10~~12 days."),
        ("a.html", "Leave is <strike>10</strike>12 days."),
        ("a.html", "Leave is <i style='text-decoration: line-through'>10</i>12 days."),
        ("a.rtf", r"{\rtf1 Leave is {\strike 10}12 days.}"),
    ],
)
def test_struck_out_text_is_dropped(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    assert best(folder, "days") == f"[{name}] Leave is 12 days."


def test_slides_with_their_notes(folder):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Fares"
    slide.placeholders[1].text = "Nights cost 9."
    slide.notes_slide.notes_text_frame.text = "Not in May."
    deck.save(folder / "a.pptx")
    assert best(folder, "night") == "[a.pptx, Fares] - Nights cost 9. Not in May."


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.md", "a.html"])
def test_a_row_far_down_a_table_comes_with_the_header(folder, name):
    rows = [["Part", "Price"], *[[f"bolt {n}", f"{n + 100},50"] for n in range(60)]]
    if name == "a.xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(folder / name)
    else:
        shape = {
            "a.csv": "{};{}",
            "a.tsv": "{}\t{}",
            "a.md": "| {} | {} |",
            "a.html": "<tr><td>{}<td>{}",
        }[name]
        lines = [shape.format(*row) for row in rows]
        if name == "a.md":
            lines.insert(1, "|---|---:|")
        start = "<table>" if name == "a.html" else ""
        (folder / name).write_text(start + "\n".join(lines), encoding="utf-16")
    found = best(folder, "bolt 47")
    assert "] | Part | Price | | bolt" in found
    assert "| bolt 47 | 147,50 |" in found


def test_merged_cells_keep_their_columns(folder):
    (folder / "a.html").write_bytes(
        b"<table><tr><td rowspan=2>Ferry<td>Day<td>5<tr><td>Night<td>9</table>"
    )
    assert best(folder, "night").endswith("| Ferry | Night | 9 |")


@pytest.mark.parametrize(
    ("name", "outer", "inner"),
    [
        ("a.md", "# {}\n", "### {}\n"),
        ("a.md", "{}\n===\n\n", "{}\n---\n"),
        ("a.rst", "=====\n{}\n=====\n\n", "{}\n=====\n\n"),
        ("a.html", "<h1>{}</h1>", "<div><h2>{}</h2></div>"),
    ],
)
def test_parent_headings_tell_passages_apart(folder, name, outer, inner):
    text = "".join(
        f"{outer.format(country)}{inner.format('Leave')}You get {days} days.\n\n"
        for country, days in {"Chad": 20, "Fiji": 22, "Oman": 24, "Peru": 30}.items()
    )
    (folder / name).write_text(text, encoding="utf-8")
    assert best(folder, "leave in Peru") == f"[{name}, Peru > Leave] You get 30 days."


def test_no_heading_is_lost(folder):
    long = "word " * 30 + "zebra"
    (folder / "a.md").write_text(f"# Okapi\n# {long}\nText.\n# Yak", encoding="utf-8")
    assert best(folder, "okapi") == "[a.md, Okapi] Okapi"
    assert best(folder, "zebra").endswith("zebra Text.")
    assert best(folder, "yak") == "[a.md, Yak] Yak"


@pytest.mark.parametrize(
    ("query", "wanted", "others"),
    [
        ("Room 7", "Room 7 seats 3.", ["Room 3 seats 7.", "Room 17 seats 2."]),
        ("gate a", "Use Gate A.", ["Gate B is a gate.", "Use Gate C."]),
        ("vitamin D", "Vitamin D helps.", ["Vitamin C, I'd say."]),
        ("5000", "Above 5,000.", ["Above 5 or 000."]),
        ("5,000", "Above 5000.", ["Above 5."]),
        ("5000", "Above 5.000 euros.", ["Above 5."]),
        ("5000", "Above 5\xa0000 euros.", ["Above 5."]),
        ("2.5 kg", "Up to 2.5kg.", ["Up to 5 kg, or 2."]),
        ("order B-2", "Order B2 is late.", ["Order B3, 2 days."]),
        ("8:30", "Opens 08:30.", ["Opens 09:30."]),
        ("IT", "Ask IT.", ["Ask for it."]),
        ("C++", "We use C++.", ["We use C."]),
        ("max_steps", "Set max_steps.", ["Steps, max."]),
        ("東京", "首都は東京です。", ["京都は古い。"]),
    ],
)
def test_numbers_letters_and_codes_are_found(folder, query, wanted, others):
    sections = [f"# Part\n{text}\n" for text in [*others, wanted]]
    (folder / "x.md").write_text("".join(sections), encoding="utf-8")
    assert best(folder, query) == f"[x.md, Part] {' '.join(wanted.split())}"


def test_installed_code_is_left_out(folder):
    (folder / "venv").mkdir()
    (folder / "venv/pyvenv.cfg").write_bytes(b"home = zebra")
    found = Documents(folder)
    assert found.files == ["notes.txt"] and "installed" in found.skipped["venv"]


def test_deeply_nested_tags(folder):
    (folder / "a.html").write_bytes(b"<font>" * 200 + b"zebra")
    assert best(folder, "zebra") == "[a.html] zebra"


@pytest.mark.parametrize("name", ["password-policy.txt", "secrets.md", "tokens.py"])
def test_a_text_about_secrets_is_read(folder, name):
    (folder / name).write_bytes(b"zebra")
    assert name in Documents(folder).files


def test_a_footnote_keeps_its_mark(folder):
    (folder / "a.rtf").write_bytes(rb"{\rtf1 Fee 5{\footnote Not in May.}}")
    mark = best(folder, "fee").removeprefix("[a.rtf] Fee 5 ")
    assert best(folder, "May") == f"[a.rtf, Notes] {mark} Not in May."


def test_a_csv_with_a_title_and_decimal_commas(folder):
    (folder / "a.csv").write_bytes(
        b"sep=;\r\nFares, 2031\r\nZone;Fare\r\nNorth;1,5\r\n"
    )
    expected = "[a.csv] | Fares, 2031 | | Zone | Fare | | North | 1,5 |"
    assert best(folder, "north") == expected
