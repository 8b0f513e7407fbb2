"""GSM8K, HotpotQA and FEVER: downloaded on demand, checked by hash and cached.

GSM8K: Cobbe et al. 2021, MIT.
HotpotQA: Yang et al. 2018, CC BY-SA 4.0, sampled by Megagon Labs.
FEVER: Thorne et al. 2018, CC BY-SA 3.0, with sentences joined to the claims by Zhao
et al. 2023.
"""

import hashlib
import html
import json
import random
import re
import unicodedata
import uuid
from collections import defaultdict
from pathlib import Path

import httpx2

from course_lib.settings import CourseError, cache_dir, setting
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import LABELS
from course_lib.tools.pages import Pages

GITHUB = "https://raw.githubusercontent.com"
HOTPOTQA = (
    f"{GITHUB}/megagonlabs/RPT/cf2bc1b1b4edd0318b84179e732ec476c4e20a6e/data/hotpotqa"
)
FILES = {  # name: (address, sha256)
    "gsm8k/test.jsonl": (
        f"{GITHUB}/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/test.jsonl",
        "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14",
    ),
    "hotpotqa/train.jsonl": (
        f"{HOTPOTQA}/train.jsonl",
        "e587f80176337ff705ca2f9c178f2bd784280b388abf302ad4071c482baa0dfb",
    ),
    "hotpotqa/dev.jsonl": (
        f"{HOTPOTQA}/dev.jsonl",
        "c6fa5317cc316b65b3c82d441ea641aef4a588b4aaec9377bbd167637d8665e8",
    ),
    "hotpotqa/test.jsonl": (
        f"{HOTPOTQA}/test.jsonl",
        "3ab48ee61e64301dff1efbb956ca5ebdfcd1569a2e9d7381fd882e070badfb2a",
    ),
    "fever/paper_test_processed.jsonl": (
        f"{GITHUB}/RuochenZhao/Verify-and-Edit/0ca0624cf488d5be4f060a6b84a4db424b0d97ff"
        "/Fever/data/paper_test_processed.jsonl",
        "33a15ace0ca159855bf8e7bba5c7101bae4cc38882801b47ecfaf6463ce73ba5",
    ),
}
# HotpotQA wants an exact match.
SHORT = "The answer is a few words at most: a name, a number, a date, yes or no."
CLAIM = "Is this claim true? Answer SUPPORTS, REFUTES or NOT ENOUGH INFO. Claim: {}"
ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "-COLON-": ":",
}


def gsm8k(n: int, seed: int = 0) -> list[Question]:
    """`n` word problems.

    As in every loader here, a larger `n` extends the same sample.
    """
    questions = []
    for number, row in enumerate(_rows("gsm8k/test.jsonl")):
        working, _, answer = row["answer"].rpartition("#### ")
        steps, gold = len(working.splitlines()), answer.replace(",", "").strip()
        questions.append(
            Question(
                f"gsm8k-{number}", row["question"], gold, hops=steps, metric="number"
            )
        )
    return _first(n, _shuffled(questions, seed))


def hotpotqa(
    n: int, split: str = "test", seed: int = 0
) -> tuple[list[Question], Pages]:
    """`n` two-hop questions, and the paragraphs of every question in the split."""
    if f"hotpotqa/{split}.jsonl" not in FILES:
        raise CourseError(
            f"HotpotQA has no split {split!r}. Choose train, dev or test."
        )
    questions, pages = [], {}
    for row in _rows(f"hotpotqa/{split}.jsonl"):
        for title, sentences in zip(
            row["context"]["title"], row["context"]["sentences"], strict=True
        ):
            pages[html.unescape(title)] = " ".join(" ".join(sentences).split())
        needed = tuple(
            dict.fromkeys(map(html.unescape, row["supporting_facts"]["title"]))
        )
        questions.append(
            Question(
                row["id"],
                row["question"],
                row["answer"],
                len(needed),
                needed,
                row["type"],
                "exact",
            )
        )
    return _first(n, _shuffled(questions, seed)), Pages(dict(sorted(pages.items())))


def fever(n: int, seed: int = 0) -> tuple[list[Question], Pages]:
    """`n` claims, with the three labels in turn, and pages of all the evidence."""
    claims, sentences = [], defaultdict[str, dict[int, str]](dict)
    for row in _rows("fever/paper_test_processed.jsonl"):
        cited = [
            (page, number)
            for group in row["evidence"]
            for *_, page, number in group
            if page
        ]
        places = [
            (_detokenise(page.replace("_", " ")), number)
            for page, number in dict.fromkeys(cited)
        ]
        # Otherwise we cannot tell which sentence is on which page.
        if len(places) == len(row["pars"]):
            for (title, number), sentence in zip(places, row["pars"], strict=True):
                sentences[title][number] = sentence
        needed = tuple(dict.fromkeys(title for title, _ in places))
        text = CLAIM.format(row["question"])
        claims.append(
            Question(
                f"fever-{row['id']}", text, row["label"], pages=needed, metric="label"
            )
        )
    claims = _shuffled(claims, seed)
    by_label = [
        [claim for claim in claims if claim.answer == label] for label in LABELS
    ]
    pages = {
        title: _detokenise(" ".join(page[i] for i in sorted(page)))
        for title, page in sorted(sentences.items())
    }
    return _first(
        n, [claim for trio in zip(*by_label, strict=False) for claim in trio]
    ), Pages(pages)


def fetch(name: str, url: str, sha256: str) -> bytes:
    """A pinned file: from COURSE_DATA if set, else from the cache, else downloaded."""
    folder = setting("COURSE_DATA")
    path = (Path(folder).expanduser() if folder else cache_dir() / "data") / name
    if (
        path.is_file()
        and hashlib.sha256(data := path.read_bytes()).hexdigest() == sha256
    ):
        return data
    if folder:
        problem = "differs from the pinned file" if path.is_file() else "is missing"
        raise CourseError(
            f"{path} {problem}. Save {url} there,"
            " or unset COURSE_DATA to have it downloaded."
        )
    try:
        # Unlike urlopen, this finds certificates on python.org's Python for macOS.
        response = httpx2.get(url, timeout=30, follow_redirects=True)
        data = response.raise_for_status().content
    except httpx2.HTTPError as error:
        cause = str(error).partition("\n")[0]
        raise CourseError(
            f"Could not download {url} ({cause})."
            " Try again, or set COURSE_DATA to a copy."
        ) from None
    if hashlib.sha256(data).hexdigest() != sha256:
        raise CourseError(
            f"{url} did not send the pinned file."
            " If this network has a log-in page, log in first."
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex}.part")
    partial.write_bytes(data)
    partial.replace(path)
    return data


def _rows(name: str) -> list[dict]:
    return [json.loads(line) for line in fetch(name, *FILES[name]).splitlines()]


def _shuffled(questions: list[Question], seed: int) -> list[Question]:
    return random.Random(seed).sample(questions, len(questions))


def _first(n: int, questions: list[Question]) -> list[Question]:
    if not 1 <= n <= len(questions):
        raise CourseError(
            f"Ask for 1 to {len(questions)} questions from this set, not {n}."
        )
    return questions[:n]


def _detokenise(text: str) -> str:
    text = re.sub(
        "|".join(ESCAPES),
        lambda escape: ESCAPES[escape[0]],
        unicodedata.normalize("NFC", text),
    )
    text = re.sub(
        r" (?=[,.;:!?%)\]](?!\w)|'s\b|n't\b|'')|(?<=[(\[$]) |(?<=``) ", "", text
    )
    return text.replace("``", '"').replace("''", '"')
