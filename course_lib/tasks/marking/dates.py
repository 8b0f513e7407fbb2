"""Dates and times of day in a reply, however they are written."""

import regex

from course_lib.tasks.marking.prose import GOLD, NEAR, RIVAL

NAMES = """january jan januar janvier enero gennaio janeiro января
february feb februar février febrero febbraio fevereiro февраля
march mar märz mars marzo março марта
april apr avril abril aprile апреля
may mai mayo maggio maio мая
june jun juni juin junio giugno junho июня
july jul juli juillet julio luglio julho июля
august aug août agosto августа
september sept sep septembre septiembre settembre setembro сентября
october oct oktober octobre octubre ottobre outubro октября
november nov novembre noviembre novembro ноября
december dec dezember décembre diciembre dicembre dezembro декабря"""
MONTHS = {
    name: number
    for number, names in enumerate(NAMES.splitlines(), 1)
    for name in names.split()
}
MONTH = rf"(?P<name>{'|'.join(MONTHS)})\b"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
YEAR = r"(?:\.?,?\ (?:de\ )?(?P<year>\d{4}))?"
DATE = regex.compile(
    rf"""(?<![\da-z])
    (?: (?P<year>\d{{4}})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)
      | (?:(?P<year>\d{{4}})年)?(?P<month>\d\d?)月(?P<day>\d\d?)日
      | (?P<either>\d\d?)[./](?P<either>\d\d?)[./](?P<year>\d{{4}})
      | {DAY}\.?\ (?:of\ |de\ )?{MONTH}{YEAR}
      | {MONTH}\.?\ (?:the\ )?{DAY}(?!\d){YEAR}
    )(?!\d)""",
    regex.VERBOSE | regex.IGNORECASE,
)
HALF = r"\ ?(?P<half>[ap])(?:m\b|\.m\.?)"
TIME = regex.compile(
    rf"""(?<![\d:.a-z])
    (?: (?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?{HALF}
      | (?P<hour>\d\d?)[:h](?P<minute>\d\d)(?!:?\d)(?:\ Uhr)?
      | (?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?\ Uhr
    )""",
    regex.VERBOSE | regex.IGNORECASE,
)
Readings = set[tuple[int, int]]


def days(found: regex.Match[str]) -> Readings:
    """Each month and day that a date could mean: 03/04/2024 has two."""
    if found["either"]:
        first, second = map(int, found.captures("either"))
        return {pair for pair in [(first, second), (second, first)] if pair[0] <= 12}
    month = found["month"] or MONTHS.get(found["name"].casefold(), 0)
    return {(int(month), int(found["day"]))}


def times(found: regex.Match[str]) -> Readings:
    """Each hour and minute that a time could mean, the likelier being the smaller."""
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if found["half"]:
        return {(hour % 12 + 12 * (found["half"].lower() == "p"), minute)}
    if hour > 12 or found["hour"].startswith("0"):
        return {(hour, minute)}
    return {(hour, minute), (hour + 12, minute)}


def mask_dates(text: str, gold: regex.Match[str]) -> str:
    def placeholder(found: regex.Match[str]) -> str:
        years = {found["year"], gold["year"]} - {None}
        if len(years) > 1 or not days(found) & days(gold):
            return RIVAL
        ambiguous = len(days(found) | days(gold)) > 1 and found[0] != gold[0]
        return NEAR if ambiguous or (gold["year"] and not found["year"]) else GOLD

    return DATE.sub(placeholder, text)


def mask_times(text: str, gold: regex.Match[str]) -> str:
    def placeholder(found: regex.Match[str]) -> str:
        if not times(found) & times(gold):
            return RIVAL
        return GOLD if min(times(found)) == min(times(gold)) else NEAR

    return TIME.sub(placeholder, text)
