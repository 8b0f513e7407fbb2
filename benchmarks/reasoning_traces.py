"""Accuracy and length of real replies by DeepSeek-R1, QwQ and GPT-4o.

Run it as python benchmarks/reasoning_traces.py. The replies were published by Fan, Li,
Sun and Zhou 2025, "Missing Premise exacerbates Overthinking" (MIT).
"""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from course_lib.evaluation.intervals import Rate
from course_lib.tasks.public import GITHUB, fetch, gsm8k
from course_lib.tasks.scoring import numbers

COMMIT = "4090d3b15e7bb93cc5ed4d62250fdd0e8c51d5e2"
SOURCE = f"{GITHUB}/tianyi-lab/MiP-Overthinking/{COMMIT}/response"
FILES = {  # (model, set): (folder, the reply's field, sha256)
    ("DeepSeek-R1", "gsm8k"): (
        "gsm8k/normal/deepseekR1",
        "deepseek-reasoner (question)",
        "783b6a0f30d9be2296becabd52c73da61a5a2a541642f485fa196005a90fd289",
    ),
    ("QwQ-32B", "gsm8k"): (
        "gsm8k/normal/QwQ",
        "model_answer",
        "e7b2633736a6219965055fb56800a340ac5deadf7530aaa47d980dc74ee0a79d",
    ),
    ("GPT-4o", "gsm8k"): (
        "gsm8k/normal/gpt4o",
        "gpt-4o (question)",
        "2e6a92dc08b09bbd39e378229c0fbe16db8ad9f0683d371b48bdac0e069e646f",
    ),
    ("DeepSeek-R1", "missing-premise"): (
        "svamp/MiP/deepseekR1",
        "deepseek-reasoner (insufficient_question)",
        "1f40288404264ddbca0128cb0863eb175b6e20c43f22aa773713eb6e6c54b1c6",
    ),
}
COLUMNS = ["model", "set", "id", "correct", "reasoning_words", "visible_words"]


def final_number(reply: str, question: str) -> float | None:
    """The number that a reply ends on, found without the gold answer.

    That is the last boxed number. Without one, it is taken from the last line with a
    number: the result of the last equation if that line states it, else the last
    number that does not merely repeat the question.
    """
    reply = re.sub(r"\{,\}|,\\!|(?<=\d)\\,", ",", reply)
    if "\\boxed" in reply and (boxed := numbers(reply.rpartition("\\boxed")[2])):
        return boxed[0]
    line = next((line for line in reversed(reply.splitlines()) if numbers(line)), "")
    stated, result = numbers(line), numbers(reply.rpartition("=")[2])
    if "=" in reply and result and result[0] in stated:
        return result[0]
    new = [number for number in stated if number not in numbers(question)] or stated
    return new[-1] if new else None


def replies(
    folder: str, field: str, sha256: str
) -> Iterator[tuple[int, dict, str, str]]:
    """Each row with its number, reasoning and visible text.

    Rows that hold an API error are left out.
    """
    data = fetch(
        f"reasoning_traces/{folder}/response.json",
        f"{SOURCE}/{folder}/response.json",
        sha256,
    )
    for number, row in enumerate(json.loads(data)):
        if not row[field].startswith("Error after"):
            reasoning, _, visible = row[field].rpartition("</think>")
            yield number, row, reasoning, visible


def main() -> None:
    questions = {question.text.strip(): question for question in gsm8k(1319)}
    table = []
    for (model, name), source in FILES.items():
        rows: list[list] = []
        for number, row, reasoning, visible in replies(*source):
            key = f"svamp-{number}"
            correct = None  # a question with a missing premise has no answer to score
            if name == "gsm8k":
                question = questions[row["question"].strip()]
                key = question.id
                given = final_number(visible, question.text)
                correct = int([given] == numbers(question.answer or ""))
            rows.append(
                [
                    model,
                    name,
                    key,
                    correct,
                    len(reasoning.split()),
                    len(visible.split()),
                ]
            )
        *_, marks, hidden, shown = zip(*rows, strict=True)
        score = (
            Rate(sum(marks), len(marks)) if name == "gsm8k" else f"{len(rows)} replies"
        )
        print(
            f"{model}, {name}: {score}; median words:"
            f" {median(hidden):g} reasoning, {median(shown):g} visible"
        )
        table += rows
    with (Path(__file__).parent / "results/reasoning_traces.csv").open(
        "w", encoding="utf-8", newline=""
    ) as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *table])


if __name__ == "__main__":
    main()
