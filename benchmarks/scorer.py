"""How far the scorer agrees with model-labelled answers: python -m benchmarks.scorer

Add --list to see each answer that it marks wrongly or leaves undecided.
docs/scores.md says how the sets were made.
"""

import json
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from course_lib.tasks.question import Question
from course_lib.tasks.scoring import is_correct

SETS = Path(__file__).parent / "marking"


@dataclass(frozen=True)
class Pair:
    origin: str  # "reference model" or "model-written"
    question: Question
    answer: str
    right: bool  # the label

    @property
    def mark(self) -> bool | None:
        return is_correct(self.question, self.answer)


def pairs(name: str) -> list[Pair]:
    found = []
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
    for path in sorted(SETS.glob("*.jsonl")):
        labelled = pairs(path.stem)
        groups = {"all": labelled}
        for pair in labelled:
            groups.setdefault(pair.origin, []).append(pair)
        for origin, group in groups.items():
            shares = (
                f"{name} {count}/{total} ({count / total:.1%})"
                for name, (count, total) in figures(group).items()
            )
            print(f"{path.stem}, {origin}: {'; '.join(shares)}")
        for pair in labelled if "--list" in sys.argv else []:
            if pair.mark != pair.right:
                gold = pair.question.answer
                print(f"  {pair.right} marked {pair.mark}: {gold} | {pair.answer!r}")


if __name__ == "__main__":
    main()
