"""The atlas: the invented world as pages, and questions whose paths are known."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from course_lib.settings import CourseError
from course_lib.tasks.question import Question
from course_lib.tasks.world import PAGES, make_world
from course_lib.tools.calculator import calculator
from course_lib.tools.pages import Pages

# How a question names the thing that a fact leads to.
LINKS = {
    "race": {"winner": "the winner of {}", "start": "the town where {} starts"},
    "company": {
        "founder": "the founder of {}",
        "headquarters": "the town where {} has its headquarters",
    },
    "person": {"birthplace": "the birthplace of {}", "employer": "the employer of {}"},
    "town": {"mayor": "the mayor of {}", "country": "the country that contains {}"},
    "country": {"capital": "the capital of {}", "currency": "the currency of {}"},
    "currency": {},
}
ASKS = {
    "race": {"length": "How many km long is {}?", "winner": "Who last won {}?"},
    "company": {
        "staff": "How many employees does {} have?",
        "founder": "Who founded {}?",
    },
    "person": {
        "born": "In which year was {} born?",
        "instrument": "Which instrument does {} play?",
        "birthplace": "In which town was {} born?",
    },
    "town": {
        "population": "How many inhabitants does {} have?",
        "founded": "In which year was {} founded?",
        "mayor": "Who is the mayor of {}?",
    },
    "country": {
        "capital": "What is the capital of {}?",
        "independent": "In which year did {} become independent?",
    },
    "currency": {"minted": "In which year was {} first minted?"},
}
NOT_RECORDED = {
    "race": ["In which year was {} first held?", "Who sponsors {}?"],
    "company": [
        "What is the yearly profit of {}?",
        "Who is the finance director of {}?",
    ],
    "person": [
        "How tall is {}?",
        "Who is the father of {}?",
        "In which year did {} marry?",
    ],
    "town": ["Which river runs through {}?", "How many schools does {} have?"],
    "country": ["Who is the president of {}?", "What is the area of {}?"],
    "currency": ["Who designed {}?"],
}
DRAWS = 52_000  # enough to meet the rarest question


class Atlas:
    """The lessons and benchmarks report on the default seed.

    Prompts are tuned on seed 1.
    """

    def __init__(self, seed: int = 7) -> None:
        self.seed, self.facts = seed, make_world(seed)
        self.pages = Pages(
            {
                name: PAGES[facts["kind"]].format(**facts)
                for name, facts in self.facts.items()
            }
        )
        self.tools = [self.pages.search, calculator]

    def __repr__(self) -> str:
        return f"Atlas(seed={self.seed}): {len(self.pages)} pages"

    def names(self, *kinds: str) -> list[str]:
        return [name for name, facts in self.facts.items() if facts["kind"] in kinds]

    def questions(
        self, n: int = 30, hops: Sequence[int] = (1, 2, 3, 4)
    ) -> list[Question]:
        """Questions that cycle through `hops`.

        A longer list starts with the shorter one.
        """
        if not hops or not set(hops) <= {1, 2, 3, 4, 5}:
            raise CourseError(f"Atlas questions have one to five hops, not {hops}.")

        def make(rng: Random, i: int) -> Question:
            depth, turn = hops[i % len(hops)], i // len(hops) % 5
            if turn == 1 and depth > 1:
                return (
                    self._conversion(rng)
                    if depth == 2
                    else self._pair(rng, depth, compare=False)
                )
            if turn == 3 and depth % 2 == 0:
                return self._pair(rng, depth, compare=True)
            phrase, path = self._walk(rng, depth)
            fact, wording = rng.choice(list(ASKS[self.facts[path[-1]]["kind"]].items()))
            return Question(
                "",
                wording.format(phrase),
                str(self.facts[path[-1]][fact]),
                depth,
                path,
                "chain",
            )

        return self._draw(n, "atlas", make)

    def unanswerable(self, n: int = 20) -> list[Question]:
        """Questions of one to three hops whose last fact is on no page."""

        def make(rng: Random, i: int) -> Question:
            phrase, path = self._walk(rng, i % 3 + 1)
            wording = rng.choice(NOT_RECORDED[self.facts[path[-1]]["kind"]])
            return Question(
                "", wording.format(phrase), None, len(path), path, "unanswerable"
            )

        return self._draw(n, "unanswerable", make)

    def _draw(
        self, n: int, label: str, make: Callable[[Random, int], Question]
    ) -> list[Question]:
        if n < 1:
            raise CourseError(f"Ask for 1 or more questions, not {n}.")
        rng, found = Random(f"{label} {self.seed}"), dict[str, Question]()
        for _ in range(DRAWS):
            question = make(rng, len(found))
            # Such a path would end in a loop.
            leaked = question.kind == "chain" and question.answer in question.pages
            if not leaked and question.text not in found:
                found[question.text] = replace(
                    question,
                    id=f"{label}-{self.seed}-{len(found)}",
                    metric="literal",
                )
            if len(found) == n:
                return list(found.values())
        raise CourseError(
            f"The atlas cannot make {n} different questions of this sort."
            f" Ask for 1 to {len(found)}."
        )

    def _walk(
        self, rng: Random, hops: int, ends: str = ""
    ) -> tuple[str, tuple[str, ...]]:
        """Follow links through `hops` pages.

        Return a phrase for the last of them, and the path.
        """
        while True:
            path = [
                rng.choice(
                    self.names(rng.choice(["race", "company", "person", "town"]))
                )
            ]
            phrase = (
                f"the {path[0]}" if self.facts[path[0]]["kind"] == "race" else path[0]
            )
            while len(path) < hops and (links := LINKS[self.facts[path[-1]]["kind"]]):
                fact, wording = rng.choice(list(links.items()))
                path.append(self.facts[path[-1]][fact])
                phrase = wording.format(phrase)
            if len(set(path)) == hops and ends in ("", self.facts[path[-1]]["kind"]):
                return phrase, tuple(path)

    def _conversion(self, rng: Random) -> Question:
        race = self.facts[rng.choice(self.names("race"))]
        dollars = race["prize"] * self.facts[race["currency"]]["value"]
        text = f"What is the prize of the {race['name']}, converted to dollars?"
        return Question(
            "", text, str(dollars), 2, (race["name"], race["currency"]), "arithmetic"
        )

    def _pair(self, rng: Random, hops: int, compare: bool) -> Question:
        """Two towns, each reached by its own path: compare them, or add them up."""
        (one, first), (other, second) = (
            self._walk(rng, part, "town") for part in (hops - hops // 2, hops // 2)
        )
        a, b = self.facts[first[-1]], self.facts[second[-1]]
        if len({*first, *second}) < hops or a["founded"] == b["founded"]:
            return self._pair(rng, hops, compare)
        if not compare:
            text = f"How many inhabitants do {one} and {other} have together?"
            return Question(
                "",
                text,
                str(a["population"] + b["population"]),
                hops,
                first + second,
                "arithmetic",
            )
        older, newer = sorted([a, b], key=lambda town: town["founded"])
        text = f"Which town was founded earlier, {one} or {other}? Give its name."
        return Question(
            "",
            text,
            older["name"],
            hops,
            first + second,
            "comparison",
            rivals=(newer["name"],),
        )
