"""Numbers in a reply, each with its sign, its magnitude and its unit."""

from dataclasses import dataclass
from fractions import Fraction

import regex

from course_lib.tasks.marking.prose import GOLD, NEAR, RIVAL, is_continental, topic
from course_lib.tasks.marking.units import (
    UNSPACED_NAME,
    Unit,
    unit_named,
    units_in,
)
from course_lib.tasks.marking.wording import UNSPACED

SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NAMED = {name: value for value, name in enumerate(SMALL.split())}
NAMED |= {name: 10 * value for value, name in enumerate(TENS.split(), 2)}
MAGNITUDES = {
    name: size
    for size, names in {
        12: "dozen",
        100: "hundred 百",
        10**3: "thousand k tausend mille mil тысяч 千",
        10**4: "万 만",
        10**5: "lakh",
        10**6: "million millions millionen mio millones milioni milhões млн",
        10**7: "crore",
        10**8: "億 亿",
        10**9: "billion bn milliarden milliards млрд",
        10**12: "trillion",
    }.items()
    for name in names.split()
}
OF_MONEY = {"m": 10**6, "b": 10**9}  # $5m, whereas 5m is a length
LETTER = rf"[\w--[{UNSPACED}]]"
QUANTITY = regex.compile(
    rf"""(?<!{LETTER}|\d[.,:/^]|[\p{{L}}--[{UNSPACED}]]-)   # not the 2 of B-2 or 1.0.2
    (?P<sign>(?<![\d)]\ ?)(?:[-–]|(?:minus|negative)\ ))?
    (?:(?P<currency>\p{{Sc}}|USD|EUR|GBP)\ ?(?P<sign>-)?)?
    (?>   (?P<fraction>(?:\d{{1,9}}\ )?\d{{1,9}}/[1-9]\d{{0,8}})
        | (?P<digits>\d{{1,3}}(?:[\ ']\d{{3}})+(?!\d)(?:[.,]\d+)?
                    |\d+(?:[.,]\d+)*|\.\d+)
        | (?P<named>(?:{"|".join(TENS.split())})(?:[-\ ](?:{"|".join(SMALL.split())}))?
                    |{"|".join(SMALL.split())})\b )
    (?![:/^]\d|e[-+]?\d)
    (?:\ ?(?P<magnitude>{"|".join(MAGNITUDES)})(?!{LETTER}|[克米]))*
    (?(currency)(?P<magnitude>[mb]\b)?)
    (?:[-\ ]?(?:(?:working|business|calendar|paid|vacation|full|US|degrees?)\ )?
        (?P<noun>per\ cent\b|%|[\p{{Sc}}]|°\ ?[CF]?|{UNSPACED_NAME.pattern}
                |[\p{{L}}--[{UNSPACED}]]+(?:/\p{{L}}+|[23]\b)?))?
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.V1,
)
REFERENCE = regex.compile(
    r"""(?:\b(?:section|page|pp?\.|chapter|step|clause|table|article|line|abschnitt
        |seite|sección|página)|§)\ ?$""",
    regex.VERBOSE | regex.IGNORECASE,
)
PERIOD = regex.compile(r"\D{0,30}?(?:/|\b(?:per|an?|each) )(hour|day|week|month|year)")
PART = regex.compile(r"(?i)(?:half|halves|thirds?|quarters?|fifths?|tenths?)$")
# The left side of a sum: "57,460 (Jorby) + 42,940" in front of "= 100,400".
TERM = rf"[{GOLD}{RIVAL}{NEAR}\d][\d.,]*+(?:\ \p{{L}}+)?(?:\ \([^()]*\))?"
WORKING = regex.compile(rf"{TERM}(?:\ ?[-+*/×÷x]\ ?\$?{TERM}){{1,20}}\ ?(?==)")


@dataclass(frozen=True)
class Quantity:
    value: Fraction
    other_reading: Fraction | None  # 1.200 is 1.2 here, and 1200 there
    unit: Unit | None
    noun: str  # the word after the number, which may be its unit

    @property
    def is_year(self) -> bool:
        whole = self.value.denominator == 1
        return whole and 1000 <= self.value <= 2100 and self.other_reading is None


def number(digits: str, point: str) -> Fraction | None:
    """The value of some digits where `point` is the decimal mark, if they have one."""
    whole, _, decimals = digits.partition(point)
    grouped = regex.fullmatch(r"\d*|[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3}", whole)
    if not grouped or not regex.fullmatch(r"\d*", decimals) or len(digits) > 400:
        return None
    return Fraction(regex.sub(r"\D", "", whole) + f".{decimals or 0}")


def read(found: regex.Match[str], continental: bool = False) -> Quantity | None:
    if found["fraction"]:
        values = [sum(map(Fraction, found["fraction"].split()), Fraction())]
    elif found["named"]:
        names = regex.split("[- ]", found["named"].casefold())
        values = [Fraction(sum(NAMED.get(name, 0) for name in names))]
    else:
        readings = [number(found["digits"], p) for p in (",." if continental else ".,")]
        values = [value for value in dict.fromkeys(readings) if value is not None]
    if not values:
        return None
    scale = -1 if found["sign"] else 1
    for magnitude in found.captures("magnitude"):
        scale *= (MAGNITUDES | OF_MONEY).get(magnitude.casefold(), 1)
    noun = (found["noun"] or "").replace(" ", "")
    unit = unit_named(found["currency"] or noun)
    other = values[1] * scale if values[1:] else None
    return Quantity(values[0] * scale, other, unit, noun)


def as_quantity(gold: str) -> Quantity | None:
    """The expected answer, if it is one number with at most a word after it."""
    found = QUANTITY.fullmatch(gold.removesuffix("."))
    if not found or regex.match(r"0\d", gold):  # 007 is a code
        return None
    quantity = read(found)
    is_label = quantity and not quantity.unit and regex.search(r"\d\p{L}", gold)
    return None if is_label and not found["magnitude"] else quantity  # seat 12B


def is_rounding(short: Fraction, long: Fraction) -> bool:
    """Whether one number could be another, with its last digits left off."""
    places = (place for place in range(-12, 13) if place != -1)
    close = abs(short - long) <= abs(long) / 20
    return close and any(round(long, place) == short for place in places)


def compare(given: Quantity, gold: Quantity, asked: set[Unit]) -> str:
    """The placeholder for a number. `asked` holds the units that the question names."""
    value, unit = given.value, given.unit
    wanted = {gold.unit} if gold.unit else asked
    if unit and wanted and unit not in wanted:
        alike = [each for each in wanted if each.measure == unit.measure]
        if not alike:
            return RIVAL if value == gold.value and gold.unit else NEAR
        converted = value * unit.size / alike[0].size
        if converted == gold.value:
            return GOLD if gold.unit else NEAR
        if value == gold.value:
            return RIVAL
        # Five weeks may be 25 working days, and 11 lb is about 5 kg.
        return NEAR if 0.5 < converted / (gold.value or 1) < 2 else RIVAL
    if value == gold.value:
        return GOLD if same_thing(given, gold, asked) else NEAR
    shares = unit_named("%") in (unit, gold.unit) and unit != gold.unit
    if shares and (value * 100 == gold.value or value == gold.value * 100):
        return NEAR
    if gold.value in (given.other_reading, -value) and not gold.is_year:
        return NEAR  # "a fall of 5" may be -5
    if gold.other_reading == value:
        return NEAR
    rounded = is_rounding(value, gold.value) or (
        value.denominator > 1 and is_rounding(gold.value, value)
    )
    return NEAR if rounded and not gold.is_year else RIVAL


def same_thing(given: Quantity, gold: Quantity, asked: set[Unit]) -> bool:
    """Whether two equal numbers surely count the same thing."""
    if gold.unit:
        unnamed = not given.unit and not topic(given.noun)
        return given.unit == gold.unit or (unnamed and gold.unit in asked)
    if gold.noun:
        return topic(given.noun) in (set(), topic(gold.noun))
    return given.unit != unit_named("%") or given.unit in asked


def mask(text: str, gold: Quantity, question: str) -> str:
    """Put a placeholder for each number that could be the answer."""
    continental = is_continental(text)
    wanted = regex.search(r"(?i)how (?:many|much) (\w+(?: \w+)?)", question)
    asked = units_in(wanted[1]) if wanted else set()
    if not asked:  # the 6 months of "after 6 months" are not what is asked for
        asked = units_in(QUANTITY.sub("", question))
        asked = {unit for unit in asked if unit.measure not in ("time", "months")}
    asked_period = regex.search(
        r"\b(?:per|an?|each) (hour|day|week|month|year)", question
    )
    stated = {each.value for each in map(read, QUANTITY.finditer(question)) if each}

    def placeholder(found: regex.Match[str]) -> str:
        given = read(found, continental)
        before = text[max(0, found.start() - 12) : found.start()]
        if not given or (REFERENCE.search(before) and not REFERENCE.search(question)):
            return found[0] if not given or given.value != gold.value else NEAR
        verdict = compare(given, gold, asked)
        if given.value == -gold.value != 0 and found[0] == text.strip("."):
            verdict = RIVAL  # no word is left that could carry the sign
        period = PERIOD.match(text, found.end("digits") if found["digits"] else 0)
        if verdict == GOLD and period and asked_period:
            named = {unit_named(period[1]), unit_named(asked_period[1])}
            verdict = GOLD if len(named) == 1 else NEAR
        if verdict == GOLD and counts_something_else(given):
            verdict = NEAR
        if verdict == RIVAL and gold.unit and found["magnitude"] and not given.unit:
            verdict = NEAR  # 900k may be short for 900 kB
        if verdict == RIVAL and PART.match(given.noun):
            verdict = NEAR  # three quarters of an hour
        glued = regex.search(
            rf"\d(?!st|nd|rd|th)[\p{{L}}--[{UNSPACED}]](?V1)", found[0]
        )
        if glued and not given.unit and not found["magnitude"]:
            verdict = NEAR  # 12B, or 3M
        if verdict == GOLD and found["named"] and topic(given.noun) - topic(question):
            verdict = GOLD if given.unit or gold.noun else NEAR  # "one reason is"
        if verdict != GOLD and is_beside_the_point(given):
            return found[0]
        end = found.start("noun") if given.noun else found.end()
        named_unit = given.unit and not found["currency"]
        kept = text[end : found.end()]
        return (
            f"{verdict} {kept}" if kept and not (named_unit and gold.unit) else verdict
        )

    def counts_something_else(given: Quantity) -> bool:
        """As 84 mph does, if the question says in km/h, or how many pears."""
        is_named = regex.search(r"(?i)how many|\bin \S+\?", question) and not gold.noun
        is_english = text.isascii() and not continental
        unasked = topic(given.noun) - topic(question)
        return bool(is_named and is_english and unasked and not given.unit)

    def is_beside_the_point(given: Quantity) -> bool:
        wanted = {unit.measure for unit in ({gold.unit} if gold.unit else asked)}
        other_measure = given.unit and wanted and given.unit.measure not in wanted
        if given.value == gold.value:
            return False
        return bool(
            (given.value in stated and gold.value not in stated and len(text) > 30)
            or (given.is_year and abs(gold.value) < 200 and len(text) > 30)
            or (gold.is_year and not given.is_year and given.noun and len(text) > 30)
            or (other_measure and len(text) > 30)
        )

    return WORKING.sub("", QUANTITY.sub(placeholder, text))
