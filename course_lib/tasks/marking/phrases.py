"""Names, codes and other phrases in a reply."""

import regex
from rapidfuzz import fuzz

from course_lib.tasks.marking.prose import (
    GOLD,
    NEAR,
    RIVAL,
    is_continental,
    topic,
    words,
)
from course_lib.tasks.marking.wording import (
    CONTINENTAL,
    NEGATION,
    OTHER_NAMES,
    SOURCE,
    UNSPACED,
)
from course_lib.tasks.question import Question

LETTER = rf"[\w--[{UNSPACED}]]"
WORD = rf"\p{{Lu}}(?:{LETTER}|-)*"
NAME = regex.compile(rf"(?<!{LETTER}|['-]){WORD}(?: {WORD})*", regex.V1)
CODE = regex.compile(r"(?<![\w-])-{0,2}\w+(?:[-./@:]\w+)*[+#]*", regex.ASCII)
TITLE = regex.compile(r"(?:Mr|Mrs|Ms|Dr|Prof|Mayor|Herr|Frau|Madame|Monsieur)")
SIMILAR = 60  # of 100: München is this near to Munich


def core(gold: str) -> str:
    """An expected answer without its article and its full stop. `A` alone stays."""
    gold = regex.sub(r"^(?:[Tt]he|an?|An?(?= \p{Ll})) (?=\w)", "", gold)
    return regex.sub(r"(?<=\w\w)[.。!]$", "", gold)


def is_code(phrase: str) -> bool:
    """Whether it is written like B-2, -k or notes.txt, which have no synonyms."""
    return bool(CODE.fullmatch(phrase) and regex.search(r"[\d./@+#_]|^-", phrase))


def pattern_for(phrase: str) -> regex.Pattern[str]:
    """The phrase, where it is no part of a longer word, number, code or symbol."""
    parts = [
        # One letter keeps its case: -k is not -K, nor is "a" the grade A.
        f"(?-i:{regex.escape(part)})"
        if regex.fullmatch(r"-?[A-Za-z]", part) and part == phrase
        else regex.escape(part)
        for part in regex.split(r",?\s+|(?<=\p{L}{2})-(?=\p{L}{2})", phrase)
    ]
    body = r",?[-\s]+".join(parts)
    joined = r"[-+#<>=!&|*/@]"
    before = rf"(?<!{LETTER}|{LETTER}[-./@]|{joined})"
    after = rf"(?!{LETTER}|[-./@:,]\d|[-./@]{LETTER}|[+#<>=&|])"
    if regex.search(f"[{UNSPACED}]$", phrase):
        after = ""
    return regex.compile(before + body + after, regex.IGNORECASE | regex.V1)


def is_part_of_more(found: regex.Match[str], known: set[str]) -> bool:
    """Whether a neighbour may alter it: New York, deputy treasurer, 東京都."""
    text, phrase = found.string, found[0]
    before = text[max(0, found.start() - 40) : found.start()]
    after = text[found.end() : found.end() + 40]
    for script in (r"\p{Han}", r"[\p{Katakana}ー]", r"\p{Hangul}", r"\p{Thai}"):
        if regex.search(rf"{script}(?<![是为為在于由])$", before):
            return bool(regex.match(script, phrase))
        ending = r"(?!입니|이에|예요|이다|[은는이가을를]\b)"
        if regex.match(ending + script, after) and regex.match(script, phrase[-1]):
            return True
    if regex.match(r"'s\b", after) or (
        phrase in ("A", "I") and regex.match(r" \w", after)
    ):
        return True
    if phrase.endswith("ed") and regex.search(r"\b(?:be|being) $", before):
        return True  # what will be refunded has not been
    left = regex.search(r"\b(?!(?:currently|now|already) )(\w+) $", before)
    right = regex.match(r" (\w+)", after)
    is_name = phrase[0].isupper()
    if left and topic(left[1]) - known and not NEGATION.search(before[-20:]):
        modifies = left[1][0].isupper() or not is_name
        if modifies and not TITLE.fullmatch(left[1]) and not is_code(phrase):
            return True
    if right and (right[1].isdigit() or topic(right[1]) - known):
        # A verb that the question lacks may say anything: "X ran for mayor".
        return not (right[1].islower() and is_code(phrase))
    return False


def resembles(candidate: str, gold: str) -> bool:
    """Whether a name could be the expected one: shortened, misspelt or translated."""
    ours, theirs = candidate.casefold().split(), gold.casefold().split()
    if len(ours) == len(theirs) > 1 and set(ours) & set(theirs):
        # Gate B is not Gate A, nor Hans Torard Olga Torard. But Bill may be William.
        pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
        if all(len(a) < 3 > len(b) or regex.search(r"\d", a + b) for a, b in pairs):
            return False
        return ours[-1] in theirs or any(fuzz.ratio(*pair) > 75 for pair in pairs)
    abbreviated = candidate.isupper() or gold.isupper()
    return (
        (abbreviated and not (candidate.isupper() and gold.isupper()))
        or bool(set(ours) & set(theirs))
        or fuzz.ratio(candidate.casefold(), gold.casefold()) >= SIMILAR
    )


def is_latin(text: str) -> bool:
    return not regex.search(r"[\p{L}--\p{Latin}]", text, regex.V1)


def is_symbols(text: str) -> bool:
    """Whether it is one letter or less with some signs, as >= and C++ are."""
    return bool(regex.fullmatch(r"[^\w\s]*[A-Za-z]?[^\w\s]*", text))


def has_rivals(gold: str) -> bool:
    """Whether another answer of this sort can be told from the words around it."""
    return is_code(gold) or core(gold)[0].isupper()


def shape(code: str) -> str:
    return regex.sub(r"\d+", "0", regex.sub(r"\p{L}+", "a", code))


def mask(text: str, gold: str, question: Question) -> str:
    """Put a placeholder for the expected phrase, and for others of its sort."""
    gold, known = core(gold), topic(question.text)
    opening = set(words(text)[:1])  # the article of "Die Donau"
    is_foreign = is_continental(text) or opening & CONTINENTAL
    translated = is_foreign and not is_continental(question.text)
    is_offered = bool(pattern_for(gold).search(question.text))

    def the_phrase(found: regex.Match[str]) -> str:
        return NEAR if is_part_of_more(found, known) else GOLD

    def another_code(found: regex.Match[str]) -> str:
        if shape(found[0]) != shape(gold) or found[0] in question.text:
            return found[0]
        return NEAR if found[0].lstrip("0") == gold.lstrip("0") else RIVAL

    def another_name(found: regex.Match[str]) -> str:
        name = found[0]
        start = found.string[max(0, found.start() - 4) : found.start()]
        opens = regex.search(r"(?:^|[.!?:\n])[\s\"(]*$", start)
        follows = found.string[found.end() : found.end() + 8]
        is_subject = regex.match(r"\W*$|[.!]| (?:is|was|has|and|or)\b", follows)
        unheard = topic(SOURCE.sub("", name)) - (set() if is_offered else known)
        is_sibling = words(name)[:1] == words(gold)[:1] and " " in name
        if not (unheard or (is_sibling and name not in question.text)):
            return name
        if SOURCE.match(found.string[found.end() + 1 : found.end() + 20]):
            return name  # the CRM record
        if NEGATION.fullmatch(name) or (opens and " " not in name and not is_subject):
            return name
        same_script = is_latin(name) == is_latin(gold)
        # München is Munich in German, but a person's two names are not translated.
        is_foreign = not same_script or (
            translated and not (" " in name and " " in gold)
        )
        return NEAR if is_foreign or resembles(name, gold) else RIVAL

    alone = text.removesuffix(".")
    if is_symbols(gold) and is_symbols(alone) and alone.casefold() != gold.casefold():
        return RIVAL if alone.isascii() and alone.strip("()") != gold else NEAR
    for rival in question.rivals:
        if not pattern_for(rival).search(gold):
            text = pattern_for(rival).sub(RIVAL, text)
    text = pattern_for(gold).sub(the_phrase, text)
    if is_code(gold):
        return CODE.sub(another_code, text)
    if label := regex.fullmatch(r"(\p{L}+) (?:\p{L}|\p{L}?-?\d\w*)", gold):
        sibling = rf"\b(?i:{label[1]}) (?:\p{{Lu}}|\p{{L}}?-?\d\w*)\b(?![-.]\w)"
        return regex.sub(sibling, RIVAL, text)  # Gate B, or room 12
    if NAME.fullmatch(gold) or (NAME.match(gold) and gold.split()[-1][0].isupper()):
        return NAME.sub(another_name, text)
    return text


def is_absent(gold: str, text: str) -> bool:
    """Whether an English text lacks these letters, the surname and any other name."""
    if gold in OTHER_NAMES and OTHER_NAMES[gold].search(text):
        return False
    wanted, given = (regex.sub(r"\W", "", each.casefold()) for each in (gold, text))
    surname = regex.escape(gold.split()[-1])
    shortened = regex.search(rf"(?<!\p{{Lu}}\w\w\w+ )\b{surname}\b", text)
    is_english = is_latin(text) and not is_continental(text)
    return is_english and wanted not in given and not shortened
