"""Titled pages, with the ReAct paper's tools: `search` opens one, `lookup` reads on."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from rapidfuzz import fuzz, process

from course_lib.tools.session import memory

OPENING = 5  # sentences that `search` shows


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[^A-Z][.!?])\s+(?=[A-Z\"])", text.strip())


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())).removeprefix("the ")


class Pages(dict[str, str]):
    """Titles and their text. The index is built once, so make a new one to edit."""

    def __init__(self, pages: Mapping[str, str]) -> None:
        super().__init__(pages)
        self.titles = list(self)
        self.search: BaseTool = StructuredTool.from_function(
            self._search,
            name="search",
            description="Open the encyclopedia page about one thing, given its name.",
            metadata={"aids": "look-up", "read_only": True},
        )
        self.lookup: BaseTool = StructuredTool.from_function(
            self._lookup,
            name="lookup",
            description="Read the next sentence with a keyword on the open page.",
            metadata={"read_only": True, "repeatable": True},
        )

    @staticmethod
    def _terms(texts: list[str], ids: bool) -> Any:
        import bm25s
        import Stemmer

        return bm25s.tokenize(
            texts,
            stemmer=Stemmer.Stemmer("english"),
            return_ids=ids,
            show_progress=False,
        )

    @cached_property
    def _index(self) -> Any:
        import bm25s

        index = bm25s.BM25()
        index.index(
            self._terms(
                [f"{title} {title} {text}" for title, text in self.items()], True
            ),
            show_progress=False,
        )
        return index

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {plain(title): title for title in reversed(self.titles)}

    def ranked(self, query: str, k: int = 5) -> list[str]:
        """The titles that best match a query, by BM25. Ties keep the pages' order."""
        if not self or not (terms := self._terms([query], False)[0]):
            return []
        scores = self._index.get_scores(terms).round(3)
        return [
            self.titles[i]
            for i in (-scores).argsort(kind="stable")[:k]
            if scores[i] > 0
        ]

    def find(self, query: str) -> str | None:
        """The page that a query names: exactly, misspelt, among words, or in part."""
        name = plain(query)
        if name in self._by_name:
            return self._by_name[name]
        if close := process.extractOne(
            name, list(self._by_name), scorer=fuzz.ratio, score_cutoff=87
        ):
            return self._by_name[close[0]]
        likely = self.ranked(query, 10)
        named = [
            title
            for title in likely
            if f" {plain(title.split(' (')[0])} " in f" {name} "
        ]
        begun = [title for title in likely if f" {name} " in f" {plain(title)} "]
        return named[0] if named else begun[0] if len(begun) == 1 else None

    def _search(self, query: str) -> str:
        if title := self.find(query):
            memory.get()[id(self)] = (title, {})
            return f"[{title}] {' '.join(sentences(self[title])[:OPENING])}"
        similar = self.ranked(query) or [
            m[0]
            for m in process.extract(query, self.titles, scorer=fuzz.ratio, limit=3)
        ]
        return f"No page has that name. Similar titles: {'; '.join(similar) or 'none'}."

    def _lookup(self, keyword: str) -> str:
        if id(self) not in memory.get():
            raise ToolException("No page is open. Use search first.")
        title, shown = memory.get()[id(self)]
        word = keyword.strip().casefold()
        found = [
            sentence
            for sentence in sentences(self[title])
            if word in sentence.casefold()
        ]
        shown[word] = position = shown.get(word, 0) + 1
        if position > len(found):
            none = "No more sentences" if found else "No sentences"
            return f"[{title}] {none} mention {keyword!r}. Search for another page."
        return f"[{title}] ({position} of {len(found)}) {found[position - 1]}"
