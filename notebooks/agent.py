# /// script
# dependencies = ["openai", "bm25s", "pystemmer"]
# ///
"""A ReAct agent for a folder of Markdown and text files. It is yours to change.

    uv run agent.py FOLDER "A question?"

For a hosted model, set AGENT_BASE_URL, AGENT_MODEL and AGENT_API_KEY.
"""

import os
import re
import sys
from pathlib import Path
from textwrap import wrap

import bm25s
import Stemmer
from openai import OpenAI, OpenAIError

OLLAMA = "http://127.0.0.1:11434/v1"
URL, MODEL = (
    os.getenv("AGENT_BASE_URL", OLLAMA),
    os.getenv("AGENT_MODEL", "react-course-smollm3"),
)
OPTIONS = (
    {"temperature": 0, "reasoning_effort": "none", "max_tokens": 300}
    if URL == OLLAMA
    else {}
)
RULES = """Answer from your tools only. If they cannot tell you, the Final Answer is "unknown".
Reply with a "Thought:" line, then one "Action:" line or a "Final Answer:" line. The actions are:"""
EXAMPLE = [
    "Question: How old is the captain of the Osprey?",
    "Thought: I need the Osprey's captain.\nAction: search[Osprey captain]",
    "Observation: [ships.md] The Osprey has 3 masts. Her captain is Ida Roe.",
    "Thought: The captain is Ida Roe. I need her age.\nAction: search[Ida Roe age]",
    "Observation: [crew.txt] Ida Roe, age 52, lives in Hythe.",
    "Thought: Ida Roe is 52.\nFinal Answer: 52 (crew.txt)",
]
STEP = re.compile(
    r"^Action: *(\w+)\[(.*)\] *$|Final Answer:\s*(\S[\s\S]*?)\s*(?=^Observation:|\Z)",
    re.M,
)


def searcher(folder):
    passages = [
        f"[{path.name}] {passage}"
        for path in sorted(Path(folder).expanduser().glob("[!.]*"))
        if path.suffix.lower() in (".md", ".txt")
        and path.is_file()
        and not path.is_symlink()
        for section in re.split(
            r"\n(?=#)", path.read_text(encoding="utf-8-sig")
        )
        for passage in wrap(" ".join(section.split()), 500)
    ]
    if not passages:
        sys.exit(f"{folder} holds no Markdown or text.")
    index, options = (
        bm25s.BM25(),
        {"stemmer": Stemmer.Stemmer("english"), "show_progress": False},
    )
    index.index(bm25s.tokenize(passages, **options), show_progress=False)

    def search(query):
        """Search the documents, given a few keywords."""
        found, scores = index.retrieve(
            bm25s.tokenize(query, **options),
            k=min(3, len(passages)),
            show_progress=False,
        )
        return (
            "\n".join(passages[i] for i in found[scores > 0])
            or "Nothing found. Try other keywords."
        )

    return search


def run(question, tools, max_steps=8):
    client = OpenAI(
        base_url=URL, api_key=os.getenv("AGENT_API_KEY", "none"), timeout=300
    )
    system = "\n".join(
        [
            RULES,
            *(f"{name}[input]: {tool.__doc__}" for name, tool in tools.items()),
        ]
    )
    turns = [*EXAMPLE, f"Question: {question}"]
    for _ in range(max_steps):
        messages = [
            {"role": ("user", "assistant")[i % 2], "content": turn}
            for i, turn in enumerate(turns)
        ]
        messages.insert(0, {"role": "system", "content": system})
        choice = client.chat.completions.create(
            model=MODEL, messages=messages, **OPTIONS
        ).choices[0]
        reply = (choice.message.content or "").rpartition("</think>")[
            2
        ].strip() or "(nothing)"
        if choice.finish_reason == "length" or not (step := STEP.search(reply)):
            turns += [
                reply,
                "Reply briefly, with one Action line or a Final Answer line.",
            ]
        elif step[3]:
            return step[3]
        else:
            try:
                result = (
                    tools[step[1]](step[2])
                    if step[1] in tools
                    else f"The tools are: {', '.join(tools)}."
                )
            except Exception as error:  # the model gets a chance to recover
                result = f"Error: {error}"
            turns += [
                reply[: step.end()],
                f"Observation: {str(result)[:2000]}\nQuestion: {question}",
            ]
        print(
            re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", " ", "\n".join(turns[-2:])),
            file=sys.stderr,
        )
    return None


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        answer = run(sys.argv[2], {"search": searcher(sys.argv[1])})
    except UnicodeDecodeError:
        sys.exit(
            f"A file in {sys.argv[1]} is not UTF-8 text. Save it again as UTF-8."
        )
    except OpenAIError as error:
        sys.exit(f"{MODEL} at {URL} failed: {error}")
    print(
        re.sub(
            r"[\0-\t\v-\x1f\x7f-\x9f]",
            " ",
            answer or sys.exit("No answer within the step limit."),
        )
    )
