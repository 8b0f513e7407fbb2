import hashlib
import json
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from course_lib.settings import CourseError
from course_lib.tasks import public

REAL = Path(__file__).parents[2] / "shared/data"
SUMS = [
    {
        "question": f"What is {n} thousands?",
        "answer": f"Count.\nMultiply.\n#### {n},000",
    }
    for n in range(1, 21)
]


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Put rows of our own on a loopback server, in place of a pinned file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COURSE_DATA", raising=False)
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(public, "FILES", {})
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(name, rows):
        path = tmp_path / "site" / name
        path.parent.mkdir(parents=True)
        path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        public.FILES[name] = (
            f"http://127.0.0.1:{server.server_port}/{name}",
            hashlib.sha256(path.read_bytes()).hexdigest(),
        )
        return path

    yield publish
    server.shutdown()
    server.server_close()


def test_samples_are_seeded_and_grow_at_the_end(publish):
    publish("gsm8k/test.jsonl", SUMS)
    assert public.gsm8k(5) == public.gsm8k(20)[:5] != public.gsm8k(5, seed=1)
    assert {(q.answer, q.hops) for q in public.gsm8k(20) if q.id == "gsm8k-0"} == {
        ("1000", 2)
    }
    with pytest.raises(CourseError, match="1 to 20"):
        public.gsm8k(21)


def test_the_cache_is_used_and_mended(publish, tmp_path):
    served = publish("gsm8k/test.jsonl", SUMS)
    first = public.gsm8k(3)
    (tmp_path / "cache/data/gsm8k/test.jsonl").write_bytes(b"damaged")
    assert public.gsm8k(3) == first
    served.unlink()
    assert public.gsm8k(3) == first


def test_a_wrong_or_failed_download_is_named_and_not_kept(publish, tmp_path):
    served = publish("gsm8k/test.jsonl", SUMS)
    served.write_bytes(b"<html>Log in to the Wi-Fi</html>")
    with pytest.raises(CourseError, match="did not send the pinned file"):
        public.gsm8k(1)
    served.unlink()
    with pytest.raises(CourseError, match="Could not download.*404"):
        public.gsm8k(1)
    assert not (tmp_path / "cache").exists()


def test_a_local_folder_replaces_the_download(publish, tmp_path, monkeypatch):
    served = publish("gsm8k/test.jsonl", SUMS)
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "site"))
    assert len(public.gsm8k(2)) == 2 and not (tmp_path / "cache").exists()
    served.write_bytes(b"{}")
    with pytest.raises(CourseError, match="differs"):
        public.gsm8k(1)
    served.unlink()
    with pytest.raises(CourseError, match="is missing"):
        public.gsm8k(1)


def test_hotpotqa_pools_the_paragraphs_of_all_questions(publish):
    rows = [
        {"id": name, "question": "Who?", "answer": "Ann", "type": "bridge"}
        | {
            "supporting_facts": {"title": [name, name]},
            "context": {"title": [name], "sentences": [["One.", " Two."]]},
        }
        for name in ("Rope &amp; Co", "Vael")
    ]
    publish("hotpotqa/dev.jsonl", rows)
    [question], pages = public.hotpotqa(1, "dev")
    assert pages == {"Rope & Co": "One. Two.", "Vael": "One. Two."}
    assert question.hops == 1 and question.pages[0] in pages
    with pytest.raises(CourseError, match="no split"):
        public.hotpotqa(1, "validation")


def test_fever_keeps_evidence_out_of_claims(publish):
    page = "Vael_-LRB-river-RRB-"
    rows = [
        (
            "SUPPORTS",
            [[[0, 0, page, 10]], [[1, 1, page, 10]]],
            ["It 's long , at .5 km -LRB- or so -RRB- ."],
        ),
        ("REFUTES", [[[0, 0, page, 2]]], ["It is called `` Old Vael '' ."]),
        ("REFUTES", [[[0, 0, "A", 0], [0, 0, "B", 0]]], ["On which page ?"]),
        ("NOT ENOUGH INFO", [[[0, None, None, None]]], []),
    ]
    fields = ("id", "question", "label", "evidence", "pars")
    rows = [
        dict(zip(fields, (i, "A claim.", *row), strict=True))
        for i, row in enumerate(rows)
    ]
    publish("fever/paper_test_processed.jsonl", rows)
    claims, pages = public.fever(3)
    asked = public.CLAIM.format("A claim.")
    assert [(claim.text, claim.answer) for claim in claims] == [
        (asked, label) for label in public.LABELS
    ]
    assert pages == {
        "Vael (river)": 'It is called "Old Vael". It\'s long, at .5 km (or so).'
    }


@pytest.mark.skipif(not REAL.exists(), reason="the public benchmark files are not here")
def test_the_real_files_match_their_pins(monkeypatch):
    monkeypatch.setenv("COURSE_DATA", str(REAL))
    assert all(question.answer.lstrip("-").isdigit() for question in public.gsm8k(1319))
    for split in ("train", "dev", "test"):
        questions, pages = public.hotpotqa(300, split)
        assert all(title in pages for question in questions for title in question.pages)
    assert Counter(claim.answer for claim in public.fever(30)[0]) == dict.fromkeys(
        public.LABELS, 10
    )
