"""Does an answer say anything that the agent was never told?"""

import re

NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
WORD = re.compile(r"[^\W\d_]+")
PLAIN = {
    "yes",
    "no",
    "unknown",
    "none",
    "not",
    "the",
    "a",
    "an",
    "i",
    "it",
    "in",
    "true",
    "false",
    "there",
    "both",
}


def unsupported(answer: str, evidence: str) -> list[str]:
    """The names and numbers in `answer` that `evidence` lacks, even rounded."""
    words = set(WORD.findall(evidence.casefold())) | PLAIN
    numbers = {float(number.replace(",", "")) for number in NUMBER.findall(evidence)}
    missing = []
    for sentence in re.split(r"[.!?:]\s+|\n", answer):
        found = WORD.findall(sentence)
        names = found[1:] if len(found) > 3 else found  # any word may open a sentence
        names = [name for name in names if name[0].isupper()]
        missing += [name for name in names if name.casefold() not in words]
    for text in NUMBER.findall(re.sub(r"(?m)^\d+[.)] ", "", answer)):
        value, places = float(text.replace(",", "")), len(text.partition(".")[2])
        if not any(round(number, places) == value for number in numbers):
            missing.append(text)
    return list(dict.fromkeys(missing))
