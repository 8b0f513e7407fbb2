"""A reply as plain prose: without markup and citations, in sentences and clauses."""

import unicodedata

import regex

from course_lib.tasks.marking.wording import (
    CANNOT_TELL,
    CONTINENTAL,
    ENGLISH,
    SOURCE,
    UNSPACED_GRAMMAR,
    WITHHELD,
)

# Placeholders, from Unicode's private area, for what could be the answer.
GOLD = "\ue000"  # the expected answer
RIVAL = "\ue001"  # surely something else of the same sort
NEAR = "\ue002"  # perhaps the expected answer, put another way
PLACEHOLDERS = GOLD + RIVAL + NEAR

LABEL = regex.compile(
    r"""(?: \bfinal\ answer | ^\W*(?:short\ )?answer | ^\W*(?:antwort|réponse|respuesta)
        | ^\W*(?:答案|答え|ответ) ) [*_\ ]* [:：] (?:\*\*(?=\s))?""",
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)
BOLD = regex.compile(r"\*\*([^*\n]+)\*\*|\\boxed\{((?:[^{}]|\{[^{}]*\})+)\}")
CITATION = regex.compile(
    r"""\[\^?\d+(?:,\ ?\d+)*\](?<=\S.{3,})                  # [1], after some text
      | 【[^】\n]*】
      | (?<=\])\(https?://[^)\s]*\)                       # a link's address
      | [(\[] (?:sources?|see|cf|quelle|fuente)\b [^()\[\]\n]* [)\]]
      | [(\[] [\w/-]+\.(?:md|pdf|txt|docx|html?) [^()\[\]\n]* [)\]] (?<=\w.+[(\[].+)
      | \n\W* (?:sources?|references?|quelle|fuente) \W*: .*
      | ^\ * (?:[-*•]|\d{1,2}[.)]) \ +(?=\S) (?=.*\n|(?<=\n.*))   # a list's bullet
      | ^\ * (?:\#+|>) \ +(?=\p{L})
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.MULTILINE,
)
MARKUP = regex.compile(
    r"""\*\*(?=\w)|(?<=\S)\*\*|`|\\(?:boxed|text|mathrm|textbf)|\\[()\[\]!]|\$\$
      | (?<!\w)\*(?=\p{L})|(?<=\p{L})\*(?!\w)""",
    regex.VERBOSE,
)
SPELLINGS = str.maketrans({"’": "'", "−": "-", "‑": "-", "⁄": "/"})
SENTENCE_END = regex.compile(
    r"""(?<=[.!?]["”]?) (?<!\b(?:\p{L}|Dr|Mrs?|Ms|St|approx|ca)\.) \s+
      | (?<=。) | \n+""",
    regex.VERBOSE,
)
CLAUSE_END = regex.compile(
    r"[,;、—] | \s[-–]\s | \s(?=(?:but|and|while|whereas|because)\s)", regex.VERBOSE
)
ASIDE = regex.compile(r"\(([^()]*)\)")


def plain(text: str) -> str:
    """One spelling for each character and digit, and no Markdown or LaTeX."""
    text = regex.sub(f"[{PLACEHOLDERS}]", "", text)
    text = regex.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)  # or 2½ would become 21/2
    text = regex.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹])", "^", text)
    text = unicodedata.normalize("NFKC", text).translate(SPELLINGS)
    text = regex.sub(r"\d", lambda digit: str(int(digit[0])), text)
    text = regex.sub(r"\\d?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)
    text = regex.sub(r"\\([$%])", r"\1", text.replace("{,}", ","))
    if "\\boxed" in text or "\\text" in text:
        text = regex.sub("[{}]", "", text)
    return (MARKUP.sub("", text) or text).strip()


def without_citations(text: str) -> str:
    return CITATION.sub("", text)


def ending(text: str) -> str:
    """The last paragraph, or only its value if that stands in a box."""
    paragraph = text.strip().rpartition("\n\n")[2]
    boxes = [boxed for _, boxed in BOLD.findall(paragraph) if boxed]
    return f"\\boxed{{{boxes[0]}}}" if len(boxes) == 1 else paragraph


def emphasised(text: str) -> list[str]:
    return [plain(bold or boxed) for bold, boxed in BOLD.findall(text)]


def sentences(text: str) -> list[str]:
    """The sentences. What stood in brackets follows its sentence, still in them."""
    found = []
    for sentence in SENTENCE_END.split(text):
        found.append(ASIDE.sub("", sentence))
        found += [f"({aside})" for aside in ASIDE.findall(sentence)]
    has_text = regex.compile(rf"[\w{PLACEHOLDERS}]").search
    return [sentence.strip() for sentence in found if has_text(sentence)]


def clauses(sentence: str) -> list[str]:
    return [clause.strip() for clause in CLAUSE_END.split(sentence) if clause.strip()]


def words(text: str) -> list[str]:
    return regex.findall(r"[\p{L}\p{M}]+", text.casefold())


def topic(text: str) -> set[str]:
    """The words that carry meaning, cut short so that `founder` meets `founded`."""
    codes = regex.compile(r"\b(?:[A-Za-z]+-?)?\d[\d,.]*(?<=\d)")
    return set(codes.findall(text.casefold())) | {
        word.removesuffix("s").removesuffix("e")[:5]
        for word in words(codes.sub("", text))
        if word not in ENGLISH and word not in CONTINENTAL
    }


def topic_in_order(text: str) -> list[str]:
    return [stem for word in text.split() for stem in sorted(topic(word))]


def neighbours(text: str) -> set[tuple[str, str]]:
    """Each pair of telling words that stand side by side, as `premium plan` does."""
    pairs = regex.findall(r"\b([\w-]+) ([\w-]+)", text, overlapped=True)
    return {(a, b) for one, other in pairs for a in topic(one) for b in topic(other)}


def is_continental(text: str) -> bool:
    """Whether a text is in German, French or the like. Los Angeles is only a name."""
    found = words(text)
    counted = found if len(found) > 3 else regex.findall(r"\b\p{Ll}+", text)
    continental = sum(word in CONTINENTAL for word in counted)
    return continental >= max(1, sum(word in ENGLISH for word in found))


def is_readable(text: str) -> bool:
    """Whether a text is in a language whose ways of saying "not" we know."""
    found = words(text)
    common = sum(word in ENGLISH or word in CONTINENTAL for word in found)
    return 5 * common >= len(found) or bool(UNSPACED_GRAMMAR.search(text))


def refuses(text: str) -> bool:
    """Whether a text says that something is not known."""
    if CANNOT_TELL.search(text):
        return True
    withheld = WITHHELD.search(text)
    return bool(withheld and (SOURCE.search(text) or withheld[0] == text.strip(" .")))
