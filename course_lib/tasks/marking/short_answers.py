"""Marking a reply when the expected answer is yes, no, or that there is none."""

import regex

from course_lib.tasks.marking import wording
from course_lib.tasks.marking.prose import (
    clauses,
    is_readable,
    refuses,
    sentences,
    topic,
    topic_in_order,
)

ANSWER_IS = r"(?:\W*(?:so|therefore|thus),? )?(?:\W*the (?:short )?answer is)?"


def polarity(clause: str) -> bool | None:
    """True if a clause is just a yes, and False if it is just a no."""
    word = regex.sub(rf"(?i)^{ANSWER_IS}\W*|\W+$", "", clause)
    if wording.YES.fullmatch(word):
        return True
    return False if wording.NO.fullmatch(word) else None


def yes_or_no(text: str, expected: bool, question: str) -> bool | None:
    parts = [
        part
        for sentence in sentences(text)
        for clause in clauses(sentence)
        for part in clause.split(":")
    ]
    said = {polarity(part) for part in parts if not part.endswith("?")} - {None}
    if not said and len(parts) == 1:
        if wording.CANNOT_TELL.search(text):
            return False
        said = {restated(text, question)} - {None}
    if not said:
        return None
    opening = sentences(text)[0]
    unsure = wording.CANNOT_TELL.search(opening) or regex.search(
        r"(?i)\b(?:maybe|perhaps|depends|and no|or no|or yes)\b", text
    )
    if len(said) > 1 or unsure or wording.RETRACTION.search(text):
        return None
    return said == {expected}


def restated(sentence: str, question: str) -> bool | None:
    """Yes or no, from the question in its own words: "Parking is not provided"."""
    rest, negations = wording.NEGATION.subn("", sentence)
    is_tangled = wording.NEGATION.search(question) or wording.ALTERNATIVE.search(
        question
    )
    if is_tangled or negations > 1 or "?" in sentence or not topic(rest):
        return None
    if topic_in_order(rest) != topic_in_order(question):
        return None
    return not negations


def no_answer(text: str, question: str) -> bool | None:
    """Right if the reply says that it cannot tell, and does not answer after all."""
    found = sentences(text)
    if not found:
        return None
    if not any(map(refuses, found)):
        first = found[0]
        lacking = wording.NEGATION.search(first) or wording.LACK.search(text)
        is_bare = len(first.split()) <= 3 and first.isascii()
        if lacking or "?" in text or not (is_readable(first) or is_bare):
            return None
        return False if is_bare or not wording.NEGATION.search(text) else None
    asked = topic(question)
    about_it = any(is_about(sentence, asked) for sentence in found if refuses(sentence))
    harmless = all(offers_nothing(sentence, asked) for sentence in found)
    return True if about_it and harmless else None


def is_about(refusal: str, asked: set[str]) -> bool:
    """Whether a refusal is of the question, and not of some side matter."""
    rest = refusal
    for known in (wording.CANNOT_TELL, wording.WITHHELD, wording.SOURCE):
        rest = known.sub("", rest)
    subject = topic(wording.COURTESY.sub("", rest))
    is_english = refusal.isascii() and not regex.search(
        r"\b(?:nicht|keine|pas)\b", refusal
    )
    return len(subject) <= 1 or bool(subject & asked) or not is_english


def offers_nothing(sentence: str, asked: set[str]) -> bool:
    """Whether a sentence only refuses, apologises, or says where else to look."""
    if regex.search(
        r"(?i)\b(?:probabl|likel|typical|usual|general|guess|assum|estimat|presum)",
        sentence,
    ):
        return False
    for clause in regex.split(r"[;:—]|, (?=it|so|though|however)|\bbut\b", sentence):
        if refuses(clause) and regex.search(r",.* (?:is|are|was) ", clause):
            return False  # a second statement, tacked on with a comma
        if refuses(clause) or not topic(wording.CORRECTION.sub("", clause)) - asked:
            continue
        if regex.search(r"\d", clause):
            return False
        describes_source = wording.SOURCE.search(clause) or regex.search(
            r"(?i)\b(?:only|covers?)\b", clause
        )
        on_topic = topic(clause) & asked and not regex.search(r"(?i)\bsearch", clause)
        states = regex.search(r"(?i)\b(?:is|are|was|says?|states?|requires?)\b", clause)
        is_advice = wording.COURTESY.search(sentence) and not states
        if is_advice or regex.match(r"(?i) ?not\b", clause):
            continue
        if not describes_source or on_topic or states:
            return False
    return True
