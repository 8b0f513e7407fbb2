# /// script
# dependencies = ["openai", "bm25s", "pystemmer", "chardet>=7.8"]
# ///
"""A ReAct agent for a folder of Markdown and text files. It is yours to change.

    uv run agent.py FOLDER "A question?"

It asks the course's model, which `react-course local --serve` serves. For any
other, set AGENT_BASE_URL, AGENT_MODEL and AGENT_API_KEY. Ollama's address is
http://127.0.0.1:11434/v1.
"""

import os
import re
import sys
from pathlib import Path
from textwrap import wrap

import bm25s
import chardet
import Stemmer
from openai import OpenAI, OpenAIError

SMALL_MODEL = "react-course-smollm3"
MODEL = os.getenv("AGENT_MODEL", SMALL_MODEL)
URL = os.getenv("AGENT_BASE_URL", "http://127.0.0.1:11435/v1")
KEY = os.getenv("AGENT_API_KEY", "").strip()
OPTIONS = {}  # other models may refuse these, so they get none
if MODEL == SMALL_MODEL:
    OPTIONS = {"temperature": 0, "reasoning_effort": "none", "max_tokens": 300}

RULES = """Answer from your tools only. \
If they cannot tell you, the Final Answer is "unknown".
Reply with a "Thought:" line, then one "Action:" line \
or a "Final Answer:" line. The actions are:"""
CORRECTION = "Reply briefly, with one Action line or a Final Answer line."
EXAMPLE = [
    "Question: How old is the captain of the Osprey?",
    "Thought: I need the Osprey's captain.\nAction: search[Osprey captain]",
    "Observation: [ships.md] The Osprey has 3 masts. Her captain is Ida Roe.",
    "Thought: The captain is Ida Roe. I need her age.\n"
    "Action: search[Ida Roe age]",
    "Observation: [crew.txt] Ida Roe, age 52, lives in Hythe.",
    "Thought: Ida Roe is 52.\nFinal Answer: 52 (crew.txt)",
]
STEP = re.compile(
    r"""^Action:\ * (?P<tool>\w+) \[ (?P<input>.*) \] \s*?$
      | Final\ Answer:\s* (?P<answer>\S[\s\S]*?) \s* (?=^Observation:|\Z)""",
    re.MULTILINE | re.VERBOSE,
)


def say(text, file=sys.stderr):
    """Print without the key, or any character that controls a terminal."""
    text = re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", " ", text)
    if len(KEY) > 7:  # a shorter one is a dummy, and may be a common word
        text = text.replace(KEY, "[key]")
    print(text, file=file)


def passages_in(path):
    try:
        data = path.read_bytes()
        guess = chardet.detect(
            data,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
            max_bytes=len(data) + 1,
        )
        text = data.decode(guess["encoding"])  # None, if it is not text
    except (OSError, TypeError, UnicodeError):
        say(f"Skipped {path.name}: it cannot be read as text.")
        return
    for section in re.split(r"\n(?=#)", text):
        for passage in wrap(" ".join(section.split()), 500):
            yield f"[{path.name}] {passage}"


def searcher(folder):
    passages = []
    for path in sorted(Path(folder).expanduser().glob("[!.]*")):
        if path.suffix.lower() in (".md", ".txt") and not path.is_symlink():
            passages += passages_in(path)
    if not passages:
        raise ValueError(f"{folder} holds no Markdown or text.")
    quiet = {"show_progress": False}
    words = {"stemmer": Stemmer.Stemmer("english"), "token_pattern": r"\w+"}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(passages, **words, **quiet), **quiet)

    def search(query):
        """Search the documents, given a few keywords."""
        keywords = bm25s.tokenize(query, **words, **quiet)
        best = min(3, len(passages))
        found, scores = index.retrieve(keywords, k=best, **quiet)
        text = "\n".join(passages[number] for number in found[scores > 0])
        return text or "Nothing found. Try other keywords."

    return search


def ask(client, system, turns):
    """The model's reply, or "(nothing)" if it was empty or cut off."""
    messages = [{"role": "system", "content": system}]
    for number, turn in enumerate(turns):
        role = "assistant" if number % 2 else "user"
        messages.append({"role": role, "content": turn})
    response = client.chat.completions.create(
        model=MODEL, messages=messages, **OPTIONS
    )
    if not getattr(response, "choices", None):
        raise ValueError(f"The server sent no reply: {response}")
    choice = response.choices[0]
    if choice.finish_reason not in ("stop", None):
        return "(nothing)"
    text = choice.message.content or ""
    text = re.sub(r"(?s)^\s*<think>.*?</think>", "", text)
    return text.strip() or "(nothing)"


def use(tools, name, text):
    if name not in tools:
        return f"The tools are: {', '.join(tools)}."
    try:
        return str(tools[name](text))[:2000]
    except Exception as error:  # the model gets a chance to recover
        return f"Error: {error}"


def run(question, tools, max_steps=8):
    client = OpenAI(base_url=URL, api_key=KEY or "none", timeout=300)
    menu = [f"{name}[input]: {tool.__doc__}" for name, tool in tools.items()]
    system = "\n".join([RULES, *menu])
    turns = [*EXAMPLE, f"Question: {question}"]
    for _ in range(max_steps):
        reply = ask(client, system, turns)
        step = STEP.search(reply)
        if not step:
            turns += [reply, CORRECTION]
        elif step["answer"]:
            return step["answer"]
        else:
            result = use(tools, step["tool"], step["input"])
            turns.append(reply[: step.end()])
            turns.append(f"Observation: {result}\nQuestion: {question}")
        say("\n".join(turns[-2:]))
    raise ValueError("No answer within the step limit.")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        say(run(sys.argv[2], {"search": searcher(sys.argv[1])}), sys.stdout)
    except (OpenAIError, ValueError) as error:
        # A server may quote the key with only its middle starred out.
        cause = re.sub(r"[\w-]*\*{3,}[\w-]*", "[key]", str(error))
        say(f"Failed, with the model {MODEL}: {cause}")
        sys.exit(1)
