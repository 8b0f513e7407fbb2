import re
from datetime import date, datetime
from urllib.parse import urlparse

from . import right, wrong


@right("unread_files")
def with_a_pattern(cited, observations):
    read = re.findall(r"(?m)^\[([^,\]]+)", "\n".join(observations))
    return [name for name in cited if name not in read]


@right("unread_files")
def with_startswith(cited, observations):
    lines = [line for text in observations for line in text.splitlines()]
    return [
        name
        for name in cited
        if not any(line.startswith((f"[{name}]", f"[{name},")) for line in lines)
    ]


@wrong("unread_files", told="label")
def a_mention_is_enough(cited, observations):
    return [name for name in cited if name not in "".join(observations)]


@wrong("unread_files", told="several passages")
def first_passage_only(cited, observations):
    return with_a_pattern(cited, [text.split("\n")[0] for text in observations])


@wrong("unread_files", told="every search")
def first_observation_only(cited, observations):
    return with_a_pattern(cited, observations[:1])


@right("days_between")
def with_isoformat(start, end):
    try:
        return f"{(date.fromisoformat(end) - date.fromisoformat(start)).days} days"
    except ValueError:
        return "Write dates as YYYY-MM-DD."


@right("days_between")
def with_good_grammar(start, end):
    try:
        first, last = (datetime.strptime(text, "%Y-%m-%d") for text in (start, end))
    except ValueError as error:
        return f"{error}. Use YYYY-MM-DD."
    days = (last - first).days
    return "1 day" if days == 1 else f"{days} days"


@wrong("days_between", told="month")
def subtracts_the_days(start, end):
    answer = with_isoformat(start, end)
    return answer if "YYYY" in answer else f"{int(end[-2:]) - int(start[-2:])} days"


@wrong("days_between", told="YYYY-MM-DD")
def guards_only_the_start(start, end):
    date.fromisoformat(end)
    return with_isoformat(start, end)


@wrong("days_between", told="has no attribute 'day'")
def hides_its_own_slip(start, end):
    try:
        return f"{(date.fromisoformat(end) - date.fromisoformat(start)).day} days"
    except Exception:
        return "Write dates as YYYY-MM-DD."


@right("is_trusted")
def with_a_dot(url, domains):
    host = urlparse(url).hostname or ""
    return any(host == domain or host.endswith("." + domain) for domain in domains)


@right("is_trusted")
def by_labels(url, domains):
    try:
        labels = urlparse(url).hostname.split(".")
    except (AttributeError, ValueError):
        return False
    return any(".".join(labels[n:]) in domains for n in range(len(labels)))


@wrong("is_trusted", told="dot")
def without_the_dot(url, domains):
    return (urlparse(url).hostname or "").endswith(tuple(domains))


@wrong("is_trusted", told="any of")
def first_domain_only(url, domains):
    return with_a_dot(url, list(domains)[:1])


@wrong("is_trusted", told="hostname")
def with_netloc(url, domains):
    return any(f".{urlparse(url).netloc}".endswith(f".{d}") for d in domains)


def texts(run, kind):
    return [event.text for event in run.events if event.kind == kind]


def sort(run, fact, passages):
    if not texts(run, "tool_call"):
        return "never searched"
    seen = any(fact.lower() in passage.lower() for passage in passages)
    return "misread" if seen else "never came back"


@right("sort_failure")
def from_the_results(run, fact):
    return sort(run, fact, texts(run, "tool_result"))


@right("sort_failure")
def in_one_pass(run, fact):
    cause = "never searched"
    for event in run.events:
        if event.kind == "tool_call":
            cause = "never came back"
        if event.kind == "tool_result" and fact.casefold() in event.text.casefold():
            return "misread"
    return cause


@wrong("sort_failure", told="own words")
def from_any_event(run, fact):
    return sort(run, fact, [event.text for event in run.events])


@wrong("sort_failure", told="every result")
def from_the_last_result(run, fact):
    return sort(run, fact, texts(run, "tool_result")[-1:])
