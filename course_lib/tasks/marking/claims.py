"""What a reply claims, once placeholders stand for the values in it.

Holding the expected answer is not enough to be right: it may be denied, guessed at,
one of several, or a step on the way to another. Lacking it is not enough to be wrong.
"""

from dataclasses import dataclass

import regex

from course_lib.tasks.marking import wording
from course_lib.tasks.marking.prose import (
    GOLD,
    NEAR,
    RIVAL,
    clauses,
    is_continental,
    is_readable,
    neighbours,
    refuses,
    sentences,
    topic,
)

MAX_MENTIONS = 20  # each is read against the rest of the reply
OTHER = regex.compile(f"[{RIVAL}{NEAR}]")
ARTICLE = r"(?:(?i:the|an?|in|at|on|by|be|been|get|der|die|das|le|la|el)\s+)*"
DENIED = regex.compile(
    rf"""(?i:{wording.DENIAL.pattern})\s*{ARTICLE}([{GOLD}{RIVAL}{NEAR}])"""
    rf"""|([{GOLD}{RIVAL}{NEAR}])\s*\p{{Han}}*(?i:{wording.DENIAL_AFTER.pattern})"""
)


def next_to_gold(before: regex.Pattern[str], after: regex.Pattern[str]) -> str:
    return (
        rf"(?i:({before.pattern}))\s*{ARTICLE}{GOLD}"
        rf"|{GOLD}(?:\s\w+)?,?\s*(?i:({after.pattern}))"
    )


RELATED = regex.compile(next_to_gold(wording.RELATION, wording.RELATION_AFTER))
OFFERED = regex.compile(next_to_gold(wording.ALTERNATIVE, wording.ALTERNATIVE))
JOINT = rf"(?:,|(?i:{wording.CONJUNCTION.pattern}))"
ITEM = r"\s*(?:(?:the|an?) )?(?!(?:in|at|on|per|as|by) )(\w+(?: \w+)?)\s*"
LISTED = regex.compile(
    rf"{GOLD}\s*{JOINT}+{ITEM}(?:$|[.,]|{JOINT})"
    rf"|(\w+),?\s*(?i:{wording.CONJUNCTION.pattern})\s*{ARTICLE}{GOLD}\W*$"
    rf"|^\W*(?:(\w+),\s*){{2,}}{GOLD}"
)
COMPARISON = regex.compile(
    rf"([{GOLD}{RIVAL}])([^{GOLD}{RIVAL}.]*?\b(\w+) than )"
    rf"[^{GOLD}{RIVAL}.;]*[{GOLD}{RIVAL}]"
)
THING = r"(?P<thing>\p{Ll}+(?: \p{Ll}+){0,2})"
EQUATED = regex.compile(
    rf"^[Tt]he {THING} (?:is|was) {GOLD}|^{GOLD} (?:is|was) the {THING}\W*$"
)
# The options, said again before one of them is chosen.
CHOICE = regex.compile(
    rf"between (?:{GOLD} and {RIVAL}|{RIVAL} and {GOLD})(?=.*{GOLD})"
)
SAME_SENSE = {"older": "earlier", "younger": "later", "bigger": "larger"}


@dataclass(frozen=True)
class Clause:
    text: str
    sentence: str
    place: int  # which sentence of the reply it is in

    @property
    def is_aside(self) -> bool:
        return self.sentence.startswith("(")

    def gives(self, placeholder: str) -> bool:
        """Whether a value is the clause's point, as in "it is X" and "X is it"."""
        copula = f"(?i:{wording.COPULA.pattern})"
        pattern = rf"(?:{copula}|^)\s*{ARTICLE}{placeholder}"
        return bool(regex.search(pattern, self.text))


class Reply:
    def __init__(
        self, masked: str, question: str, stressed: str, has_rivals: bool
    ) -> None:
        """`stressed` holds what the reply put in bold, masked in the same way.

        Without `has_rivals`, any unmasked word might be another answer.
        """
        self.has_rivals = has_rivals
        self.question, self.stressed = question.casefold(), stressed
        self.asked = topic(question)
        self.denied = "".join(map("".join, DENIED.findall(masked)))
        claimed = CHOICE.sub("", DENIED.sub(", ", masked))
        self.text = COMPARISON.sub(self.winner, claimed)
        self.clauses = [
            Clause(clause, sentence, place)
            for place, sentence in enumerate(sentences(self.text))
            for clause in clauses(sentence)
        ]

    def winner(self, comparison: regex.Match[str]) -> str:
        """Of "A is older than B", keep A if the question asks for the older one."""
        sense = comparison[3].casefold()
        if {sense, SAME_SENSE.get(sense)} & set(regex.findall(r"\w+", self.question)):
            return f"so {comparison[1]}{comparison[2].removesuffix(f'{sense} than ')}"
        return comparison[0]

    def verdict(self) -> bool | None:
        if GOLD not in self.text:
            return False if self.surely_lacks_it() else None
        holders = [clause for clause in self.clauses if GOLD in clause.text]
        if self.text.count(GOLD) > MAX_MENTIONS:
            return None
        if all(refuses(clause.text) for clause in holders):
            return False if len(self.clauses) == 1 else None
        if self.affirms(holders):
            return True
        is_wrong = (
            self.only_negates() or self.only_lists() or self.prefers_a_rival(holders)
        )
        return False if is_wrong else None

    def affirms(self, holders: list[Clause]) -> bool:
        if GOLD in self.denied or wording.RETRACTION.search(self.text):
            return False
        return (
            all(map(self.is_plainly_said, holders))
            and any(map(self.is_on_topic, holders))
            and (self.leads(holders[0]) or self.concludes(holders[-1]))
        )

    def is_on_topic(self, holder: Clause) -> bool:
        """Not so "The treasurer keeps the books", to a question on who signs."""
        return bool(
            self.relevance(holder.sentence)
            or len(self.news(holder.text)) <= 2
            or GOLD in self.stressed
            or is_continental(holder.sentence)
            or not regex.search(r"[a-z]{3}", holder.sentence)
        )

    def only_negates(self) -> bool:
        """As in "It has not been refunded yet"."""
        rest, negations = wording.NEGATION.subn("", self.text)
        is_short = len(self.clauses) == 1 and not self.news(rest) - {"yet"}
        in_question = wording.NEGATION.search(self.question)
        is_bound = wording.RELATION.search(rest) or "?" in rest
        return negations == 1 and is_short and not (in_question or is_bound)

    def only_lists(self) -> bool:
        """As in "20, 25 or 30", which chooses none."""
        rest = regex.sub(r"(?i)\beither\b", "", wording.ALTERNATIVE.sub("", self.text))
        is_choice = wording.ALTERNATIVE.search(self.text) and RIVAL in self.text
        return bool(is_choice) and not self.news(rest)

    def surely_lacks_it(self) -> bool:
        if NEAR in self.text:
            return False
        if GOLD in self.denied:
            return "?" not in self.text and not wording.NEGATION.search(self.text)
        if RIVAL in self.text:
            return True
        return bool(self.clauses) and all(map(self.gives_nothing, self.clauses))

    def gives_nothing(self, clause: Clause) -> bool:
        is_courtesy = wording.COURTESY.search(clause.text)
        return refuses(self.text) and bool(
            refuses(clause.text) or is_courtesy or not self.news(clause.text)
        )

    def news(self, text: str) -> set[str]:
        """The words that the question did not supply."""
        return topic(wording.SOURCE.sub("", text)) - self.asked

    def relevance(self, text: str) -> int:
        return len(topic(text) & self.asked)

    def is_unasked(self, pattern: regex.Pattern[str], text: str) -> bool:
        """Whether a text has one of these words, other than by echoing the question."""
        stems = (topic(match[0]) for match in pattern.finditer(text))
        return any(not stem or stem - self.asked for stem in stems)

    def is_plainly_said(self, clause: Clause) -> bool:
        sentence = clause.sentence
        lead_up = sentence[: sentence.index(clause.text) + len(clause.text)]
        relations = ["".join(pair).casefold() for pair in RELATED.findall(sentence)]
        others = ["".join(items) for items in LISTED.findall(sentence)]
        only_its_noun = regex.fullmatch(rf"{GOLD}(?: [\w-]+){{1,3}}\W*", sentence)
        return not (
            sentence.rstrip(")\"'").endswith("?")
            or wording.NEGATION.search(clause.text)
            or refuses(lead_up)
            or self.is_unasked(wording.DOUBT, lead_up)
            or any(f" {word} " not in self.question for word in relations)
            or OFFERED.search(sentence)
            or self.swaps_a_word(clause)
            or self.says_the_opposite(clause)
            or self.names_another_thing(clause)
            or any(map(self.news, others))
            or (
                self.news(sentence)
                and not is_readable(sentence)
                and not (only_its_noun or self.relevance(sentence) > 1)
            )
        )

    def swaps_a_word(self, clause: Clause) -> bool:
        """Whether it speaks of the basic plan, to a question on the premium plan."""
        without_names = regex.sub(r"(?<= )\p{Lu}\w+", ",", clause.text)
        absent = self.asked - topic(clause.text)
        return any(
            (ours == theirs and first in absent and other not in self.asked)
            for first, ours in neighbours(self.question)
            for other, theirs in neighbours(without_names)
        )

    def names_another_thing(self, clause: Clause) -> bool:
        """As "The late fee is 30" and "30 is the deposit" do, if asked for the fee."""
        equated = EQUATED.search(clause.text)
        if not equated or GOLD in self.stressed:
            return False
        return bool(self.news(wording.NEUTRAL.sub("", equated["thing"])))

    def says_the_opposite(self, clause: Clause) -> bool:
        return any(
            asked.search(self.question)
            and not other.search(self.question)
            and other.search(clause.text)
            for pair in wording.OPPOSITES
            for asked, other in (pair, reversed(pair))
        )

    def leads(self, holder: Clause) -> bool:
        """Whether the reply gives the answer first, and the rest only adds detail."""
        position = self.clauses.index(holder)
        shared = holder.text
        if GOLD in self.stressed:  # what follows a value in bold only explains it
            shared = shared.partition(GOLD)[0]
        if OTHER.search(shared) or RIVAL in self.stressed:
            return False
        is_bare = not self.news(holder.sentence) and holder.place == 0
        stands_out = is_bare or GOLD in self.stressed
        if position and holder.is_aside:
            return False
        for clause in self.clauses[:position]:
            if OTHER.search(clause.text) or refuses(clause.text):
                return False
            if self.competes(clause, holder) and GOLD not in self.stressed:
                return False
        for clause in self.clauses[position + 1 :]:
            if self.undermines(clause, holder):
                return False
            if not stands_out and self.competes(clause, holder):
                return False
        return True

    def competes(self, clause: Clause, holder: Clause) -> bool:
        """Whether another clause looks as much like the answer to the question."""
        if GOLD in clause.text:
            return False
        if OTHER.search(clause.text):
            adds = topic(clause.text) & self.asked - topic(holder.text)
            as_close = self.relevance(clause.text) >= self.relevance(holder.text)
            return as_close or bool(adds)
        closer = self.relevance(clause.text) > self.relevance(holder.text)
        return closer and bool(self.news(clause.text))

    def undermines(self, clause: Clause, holder: Clause) -> bool:
        """Whether a later clause may put the answer aside, or another in its place."""
        text = clause.text
        if GOLD in text:
            return False
        if refuses(text):  # harmless if it is about something else
            return not self.news(wording.CANNOT_TELL.sub("", text))
        if wording.NEGATION.search(text) and not self.news(
            wording.NEGATION.sub("", text)
        ):
            return True  # "Not really."
        if wording.ALTERNATIVE.match(text.lstrip("(")):
            return True
        turns = wording.CORRECTION.search(clause.sentence)
        if not OTHER.search(text):
            may_replace = self.relevance(text) or not self.has_rivals
            may_replace = may_replace or wording.DOUBT.search(text)
            return bool(wording.CORRECTION.search(text) and may_replace)
        if clause.is_aside:
            return bool(turns or wording.DOUBT.search(text))
        is_listed = clause.place == holder.place and not topic(text)
        is_bare = not self.news(clause.sentence) and len(clauses(clause.sentence)) == 1
        scope = clause.text if GOLD in clause.sentence else clause.sentence
        return bool(turns or is_listed or is_bare or wording.CONCLUSION.search(scope))

    def concludes(self, holder: Clause) -> bool:
        """Whether the reply works its way to the answer, and names no other after."""
        position = max(i for i, each in enumerate(self.clauses) if each == holder)
        earlier, later = self.clauses[:position], self.clauses[position + 1 :]
        if holder.is_aside or OTHER.search(holder.text.rpartition(GOLD)[2]):
            return False
        for clause in later:
            if OTHER.search(clause.text) and not clause.is_aside:
                return False
            if self.undermines(clause, holder) or (
                not clause.is_aside and self.competes(clause, holder)
            ):
                return False
        if OTHER.search(holder.text) and not holder.gives(GOLD):
            return False
        if any(refuses(clause.text) for clause in earlier):
            return False
        if GOLD in self.stressed and not OTHER.search(self.stressed):
            return True
        closest = all(
            self.relevance(clause.text) < self.relevance(holder.text)
            for clause in earlier
            if clause.gives(OTHER.pattern) or not OTHER.search(clause.text)
        )
        lead_up = OTHER.split(holder.sentence.rpartition(GOLD)[0])[-1]
        if self.is_unasked(wording.CONCLUSION, lead_up):
            return True
        is_the_point = holder.gives(GOLD) or holder.text.rstrip(".").endswith(GOLD)
        return closest and is_the_point and self.relevance(holder.text) > 0

    def prefers_a_rival(self, holders: list[Clause]) -> bool:
        """Whether the expected value is only mentioned, and another is the answer."""
        rivals = [
            clause
            for clause in self.clauses
            if RIVAL in clause.text and GOLD not in clause.text and not clause.is_aside
        ]
        if NEAR in self.text or GOLD in self.stressed:
            return False
        if RIVAL in self.stressed and regex.match(f"[^{GOLD}]*{RIVAL}", self.text):
            return not wording.CONCLUSION.search(self.text)
        if not rivals:
            return False
        best = max(rivals, key=lambda clause: self.relevance(clause.text))
        ours = max(self.relevance(clause.text) for clause in holders)
        is_closer = self.relevance(best.text) > ours and best.gives(RIVAL)
        last = rivals[-1]
        ends_on_it = self.clauses.index(last) > self.clauses.index(holders[-1])
        concludes = regex.match(r"(?i)(?:so|therefore|thus|hence)\b", last.text)
        is_outdated = all(wording.PAST.search(clause.text) for clause in holders)
        replaces = is_outdated and regex.match(r"(?i)but\b", last.text)
        opens_with_it = GOLD in self.clauses[0].text and not topic(self.clauses[0].text)
        if opens_with_it or wording.NEGATION.search(self.text):
            return False
        if ends_on_it and replaces and not wording.PAST.search(self.question):
            return True
        if ends_on_it and concludes and not self.news(last.text):
            return True
        # "..., which is 64%" has no word of the question, but may still answer it.
        refers_back = any(not self.news(clause.text) for clause in holders)
        return is_closer and not ours and not refers_back
