"""Write the tables of docs/benchmarks.md from the stored outcomes.

python -m benchmarks.report
"""

import re
from collections.abc import Iterable
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any

from course_lib.evaluation.intervals import paired, rate
from course_lib.evaluation.stored import stored

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
TABLE = re.compile(r"(<!-- table: (\w+) -->\n\n)(?:\|.*\n)*")
BASELINES = {
    "atlas": "create_agent, our examples",
    "means": "all means",
    "gsm8k": "CoT",
    "hotpotqa": "ReAct",
    "fever": "ReAct",
}
Line = dict[str, str]


def right(rows: Iterable[Any]) -> str:
    share = rate(rows)
    return f"{share.hits}/{share.total} ({share.low * 100:.0f}–{share.high:.0%})"


def hits(rows: list[Any]) -> str:
    return f"{rate(rows).hits}/{len(rows)}"


def mean(rows: list[Any], column: str, digits: int = 0) -> str:
    return f"{fmean(getattr(row, column) for row in rows):.{digits}f}"


def grouped(rows: list[Any], column: str) -> dict[Any, list[Any]]:
    groups: dict[Any, list[Any]] = {}
    for row in rows:
        groups.setdefault(getattr(row, column), []).append(row)
    return groups


def gap(rows: list[Any], baseline: list[Any]) -> str:
    if rows is baseline:
        return ""
    text = str(paired(rows, baseline))
    return text.replace(" points", "").replace("95% interval ", "")


def details(benchmark: str, rows: list[Any]) -> Line:
    if benchmark == "atlas":
        by_hops = grouped(rows, "hops")
        return {f"{hops}-hop": right(by_hops[hops]) for hops in sorted(by_hops)}
    if benchmark == "sealed":
        by_kind = grouped(rows, "kind")
        return {kind.capitalize(): hits(some) for kind, some in by_kind.items()}
    return {"F1": mean(rows, "f1", 2)} if benchmark == "hotpotqa" else {}


def accuracy(benchmark: str) -> list[Line]:
    methods = stored(benchmark)
    if benchmark == "means":
        methods["all means"] = stored("atlas")["text"][:30]
    baseline = BASELINES.get(benchmark, "text")
    return [
        {
            "Method": name,
            "Right": right(rows),
            f"Points against {baseline}": gap(rows, methods[baseline]),
            **details(benchmark, rows),
            "Calls": mean(rows, "model_calls", 1),
            "Tokens written": mean(rows, "output_tokens"),
        }
        for name, rows in sorted(methods.items(), key=lambda item: -rate(item[1]).value)
    ]


def per_right(rows: list[Any]) -> float:
    count = rate(rows).hits
    return sum(row.seconds for row in rows) / count if count else inf


def timing() -> list[Line]:
    """The peer's time is taken over the same questions as each method's."""
    methods, lines = stored("timing"), []
    for name, rows in sorted(methods.items(), key=lambda item: per_right(item[1])):
        seconds = per_right(rows)
        peer = per_right(methods[BASELINES["atlas"]][: len(rows)])
        uncached = sum(row.uncached_tokens for row in rows)
        steps = sum(row.steps for row in rows)
        lines.append(
            {
                "Method": name,
                "Right": hits(rows),
                "Seconds a question": mean(rows, "seconds", 1),
                "Seconds per right answer": f"{seconds:.1f}",
                "Times the peer's": f"{seconds / peer:.2f}",
                "Uncached tokens a question": f"{uncached / len(rows):.0f}",
                "Uncached tokens a step": f"{uncached / steps:.0f}",
            }
        )
    return lines


def servers() -> list[Line]:
    outcomes = stored("servers")
    ours, theirs = (grouped(outcomes[name], "job") for name in ("engine", "Ollama"))

    def both(job: str, show: Any) -> str:
        return f"{show(ours[job])} and {show(theirs[job])}"

    return [
        {
            "Measure": job,
            "Engine": f"{rows[0].job_seconds:.0f} s",
            "Ollama": f"{theirs[job][0].job_seconds:.0f} s",
            "Times as fast": f"{theirs[job][0].job_seconds / rows[0].job_seconds:.1f}",
            "Right": both(job, hits),
            "Tokens written": both(job, lambda r: sum(x.output_tokens for x in r)),
        }
        for job, rows in ours.items()
    ]


def markdown(benchmark: str) -> str:
    special = {"timing": timing, "servers": servers}
    lines = special[benchmark]() if benchmark in special else accuracy(benchmark)
    cells = [list(lines[0]), ["---"] * len(lines[0])]
    cells += [list(line.values()) for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def refreshed(page: str) -> str:
    """The page with a fresh table under each `<!-- table: NAME -->` line."""
    return TABLE.sub(lambda found: found[1] + markdown(found[2]), page)


if __name__ == "__main__":
    fresh = refreshed(PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(fresh, encoding="utf-8", newline="\n")
