"""Write the tables of docs/benchmarks.md from the stored outcomes: python -m benchmarks.report"""

import re
from collections.abc import Iterable
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any

from course_lib.evaluation.intervals import paired, rate
from course_lib.evaluation.stored import stored

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
BASELINES = {
    "atlas": "create_agent, our examples",
    "means": "all means",
    "gsm8k": "CoT",
    "hotpotqa": "ReAct",
    "fever": "ReAct",
}


def right(rows: Iterable[Any]) -> str:
    share = rate(row.correct for row in rows)
    return f"{share.hits}/{share.total} ({share.low * 100:.0f}–{share.high:.0%})"


def mean(rows: list[Any], column: str, digits: int = 0) -> str:
    return f"{fmean(getattr(row, column) for row in rows):.{digits}f}"


def accuracy(benchmark: str) -> list[dict[str, str]]:
    methods = stored(benchmark) | (
        {"all means": stored("atlas")["text"][:30]} if benchmark == "means" else {}
    )
    baseline = BASELINES.get(benchmark, "text")
    lines = []
    for name, rows in sorted(
        methods.items(), key=lambda item: -fmean(row.correct for row in item[1])
    ):
        gap = (
            str(paired(rows, methods[baseline]))
            .replace(" points", "")
            .replace("95% interval ", "")
        )
        line = {
            "Method": name,
            "Right": right(rows),
            f"Points against {baseline}": "" if name == baseline else gap,
        }
        if benchmark == "atlas":
            line |= {
                f"{hops}-hop": right(row for row in rows if row.hops == hops)
                for hops in range(1, 5)
            }
        if benchmark == "hotpotqa":
            line["F1"] = mean(rows, "f1", 2)
        lines.append(
            line
            | {
                "Calls": mean(rows, "model_calls", 1),
                "Tokens written": mean(rows, "output_tokens"),
            }
        )
    return lines


def timing() -> list[dict[str, str]]:
    """Accuracy is that of the timed runs themselves. The peer's time is taken over the same questions."""
    methods, lines = stored("timing"), []

    def per_right(rows: list[Any]) -> float:
        hits = sum(row.correct for row in rows)
        return sum(row.seconds for row in rows) / hits if hits else inf

    for name, rows in sorted(methods.items(), key=lambda item: per_right(item[1])):
        seconds, peer = (
            per_right(rows),
            per_right(methods[BASELINES["atlas"]][: len(rows)]),
        )
        uncached = sum(row.uncached_tokens for row in rows)
        lines.append(
            {
                "Method": name,
                "Right": f"{sum(row.correct for row in rows)}/{len(rows)}",
                "Seconds a question": mean(rows, "seconds", 1),
                "Seconds per right answer": f"{seconds:.1f}"
                if seconds < inf
                else "none right",
                "Times the peer's": f"{seconds / peer:.2f}" if seconds < inf else "",
                "Uncached tokens a question": f"{uncached / len(rows):.0f}",
                "Uncached tokens a step": f"{uncached / sum(row.steps for row in rows):.0f}",
            }
        )
    return lines


def markdown(benchmark: str) -> str:
    lines = timing() if benchmark == "timing" else accuracy(benchmark)
    cells = [
        list(lines[0]),
        ["---"] * len(lines[0]),
        *(list(line.values()) for line in lines),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def refreshed(page: str) -> str:
    """The page with a fresh table under each `<!-- table: NAME -->` line."""
    return re.sub(
        r"(<!-- table: (\w+) -->\n\n)(?:\|.*\n)*",
        lambda found: found[1] + markdown(found[2]),
        page,
    )


if __name__ == "__main__":
    PAGE.write_text(
        refreshed(PAGE.read_text(encoding="utf-8")), encoding="utf-8", newline="\n"
    )
