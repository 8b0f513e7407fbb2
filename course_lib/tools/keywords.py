"""Rank texts by BM25, on terms that keep numbers, single letters and codes."""

import itertools
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

import bm25s
import Stemmer
from bm25s.stopwords import STOPWORDS_EN

UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai and CJK
PIECE = re.compile(
    rf"""
      (?P<grouped> [1-9]\d{{0,2}} (?:[,.'’]\d{{3}})+ (?!\d) (?:[.,]\d+)? )  # 5,000
    | (?P<number> \d+ (?:\.\d+)* )                                     # 7, 2.5, 1.0.8
    | (?P<unspaced> [{UNSPACED}]+ )
    | (?P<word> [^\W\d_{UNSPACED}]+ (?: \+\+ | \#(?!\w) )? )           # kiln, C++
    """,
    re.VERBOSE,
)
ENDING = re.compile(r"(?<=\w)['’](?:s|t|d|m)\b")  # no single letter hides in "it's"
ACCENT = re.compile("[\u0300-\u036f]")
SPACED_THOUSANDS = re.compile(r"[1-9](?<!\w.)\d{0,2}(?: \d{3}){1,4}\b")  # 5 000


@dataclass(slots=True)
class Piece:
    """A word or a number."""

    name: str
    terms: tuple[str, ...]  # none, for a word as common as "the"
    is_label: bool  # a number or a single letter


class Index:
    def __init__(self, texts: Iterable[str]) -> None:
        split = cache(_splitter())  # most words come many times
        numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        corpus = [[numbers[term] for term in _terms(text, split)] for text in texts]
        self._numbers = dict(numbers)
        self._bm25 = bm25s.BM25()
        if numbers:
            self._bm25.index((corpus, self._numbers), show_progress=False)

    def best(self, query: str, count: int) -> list[int]:
        """The places of the best texts. Ties keep their order on every platform."""
        terms = [term for term in _terms(query, _splitter()) if term in self._numbers]
        if not terms:
            return []
        scores = self._bm25.get_scores(terms).round(3)
        order = (-scores).argsort(kind="stable")[:count]
        return [int(place) for place in order if scores[place] > 0]


def _terms(text: str, split: Callable[[str], list[Piece]]) -> list[str]:
    """A number or a letter also counts together with the word before it.

    That is how "Room 7" is told from "Room 3, with 7 seats".
    """
    pieces = list(itertools.chain.from_iterable(map(split, text.split())))
    terms = [term for piece in pieces for term in piece.terms]
    pairs = [
        f"{before.name} {piece.name}"
        for before, piece in itertools.pairwise(pieces)
        if piece.is_label and before.terms
    ]
    numbers = [number.replace(" ", "") for number in SPACED_THOUSANDS.findall(text)]
    return terms + pairs + numbers


def _splitter() -> Callable[[str], list[Piece]]:
    # One stemmer cannot serve two threads. Its own cache would only repeat ours.
    stem = Stemmer.Stemmer("english", 0).stemWord

    def piece(match: re.Match[str]) -> Piece:
        text = match[0]
        if match.lastgroup == "grouped":  # 5.000 may be five, or five thousand
            whole = re.sub(r"\D(?=\d{3}(?!\d))", "", text)
            return Piece(whole, (whole, text) if "." in text else (whole,), True)
        if match.lastgroup == "number":
            number = re.sub(r"^0+(?=\d)", "", text)
            return Piece(number, (number,), True)
        if match.lastgroup == "unspaced":  # each character, and each two in a row
            pairs = [text[start : start + 2] for start in range(len(text) - 1)]
            return Piece(text, (*text, *pairs), False)
        root = sys.intern(stem(text.casefold()))
        is_filler = text.casefold() in STOPWORDS_EN and not text.isupper()  # IT, Gate A
        return Piece(root, () if is_filler else (root,), len(text) == 1)

    def split(word: str) -> list[Piece]:
        bare = ACCENT.sub("", unicodedata.normalize("NFKD", ENDING.sub("", word)))
        pieces = list(map(piece, PIECE.finditer(unicodedata.normalize("NFC", bare))))
        if "_" in bare:  # max_steps also counts as a whole
            names = [
                name for name in re.findall(r"\w+", bare.casefold()) if "_" in name
            ]
            pieces += [Piece(name, (name,), False) for name in names]
        return pieces

    return split
