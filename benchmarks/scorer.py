"""How far the scorer agrees with model-labelled answers: python -m benchmarks.scorer

Add --list to see each answer that it marks wrongly or leaves undecided, and --gsm8k to
try it on larger models' published replies too, which are downloaded.
docs/scores.md says how the sets were made.
"""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import reasoning_traces
from course_lib.tasks.public import gsm8k
from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct, numbers

SETS = Path(__file__).parent / "marking"


@dataclass(frozen=True)
class Pair:
    origin: str  # "reference model" or "model-written"
    question: Question
    answer: str
    right: bool  # the label

    @cached_property
    def mark(self) -> bool | None:
        return is_correct(self.question, self.answer)


def pairs(name: str) -> list[Pair]:
    found: list[Pair] = []
    for line in (SETS / f"{name}.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        question = Question(
            str(len(found)),
            row["question"],
            row["gold"],
            metric=row.get("metric", "contains"),
            rivals=tuple(row.get("rivals", ())),
        )
        found.append(Pair(row["origin"], question, row["answer"], row["right"]))
    return found


def published() -> list[Pair]:
    """Replies to GSM8K, each labelled by the number that it ends on."""
    questions = {question.text.strip(): question for question in gsm8k(1319)}
    found = []
    for (model, name), source in reasoning_traces.FILES.items():
        if name != "gsm8k":
            continue
        for _, row, _, visible in reasoning_traces.replies(*source):
            question = questions[row["question"].strip()]
            given = reasoning_traces.final_number(visible, question.text)
            right = [given] == numbers(question.answer or "")
            found.append(Pair(model, question, visible, right))
    return found


def figures(labelled: list[Pair]) -> dict[str, tuple[int, int]]:
    """Each way of falling short: how often it did, and how often it could have."""
    tally = Counter((pair.right, pair.mark) for pair in labelled)
    right = sum(pair.right for pair in labelled)
    return {
        "wrong marked right": (tally[False, True], len(labelled) - right),
        "right marked wrong": (tally[True, False], right),
        "undecided": (tally[True, None] + tally[False, None], len(labelled)),
    }


def main() -> None:
    sets = {name: pairs(name) for name in ("held_out", "tuning")}
    if "--gsm8k" in sys.argv:
        sets["gsm8k"] = published()
    for title, labelled in sets.items():
        groups = {"all": labelled}
        for pair in labelled:
            groups.setdefault(pair.origin, []).append(pair)
        for origin, group in groups.items():
            shares = (
                f"{name} {count}/{total} ({count / max(total, 1):.1%})"
                for name, (count, total) in figures(group).items()
            )
            print(f"{title}, {origin}: {'; '.join(shares)}")
        for pair in labelled if "--list" in sys.argv else []:
            if pair.mark != pair.right:
                gold = pair.question.answer
                print(f"  {pair.right} marked {pair.mark}: {gold} | {pair.answer!r}")


if __name__ == "__main__":
    main()
