import re
from urllib.parse import urlparse

from . import right, wrong


@right("first_wrong_turn")
def with_sets(opened, path):
    if set(path) <= set(opened):
        return None
    return next((page for page in opened if page not in path), None)


@right("first_wrong_turn")
def with_lists(opened, path):
    off = [page for page in opened if page not in path]
    missed = [page for page in path if page not in opened]
    return off[0] if off and missed else None


@wrong("first_wrong_turn", told="detour")
def blames_a_detour(opened, path):
    return next((page for page in opened if page not in path), None)


@wrong("first_wrong_turn", told="first")
def the_last_wrong_turn(opened, path):
    return with_sets(opened[::-1], path)


@wrong("first_wrong_turn", told="every page")
def the_last_page_is_enough(opened, path):
    return None if path[-1] in opened else blames_a_detour(opened, path)


def guard(use_tool, key, done, succeeded=lambda text: not text.startswith("Error")):
    def guarded(name, text):
        if key(name, text) in done:
            return "Already done: " + done[key(name, text)]
        observation = use_tool(name, text)
        if succeeded(observation):
            done[key(name, text)] = observation
        return observation

    return guarded


def tidy(name, text):
    return name, text.strip().lower()


@right("refuse_repeats")
def with_a_dictionary(use_tool):
    return guard(use_tool, tidy, {})


@right("refuse_repeats")
def with_a_log(use_tool):
    log = []

    def guarded(name, text):
        for call, observation in log:
            if call == tidy(name, text) and observation[:5] != "Error":
                return f"Already done: {observation}"
        log.append((tidy(name, text), use_tool(name, text)))
        return log[-1][1]

    return guarded


@wrong("refuse_repeats", told="tried again")
def remembers_errors(use_tool):
    return guard(use_tool, tidy, {}, succeeded=lambda text: True)


@wrong("refuse_repeats", told="another tool")
def ignores_the_tool(use_tool):
    return guard(use_tool, lambda name, text: text.strip().lower(), {})


@wrong("refuse_repeats", told="not run")
def runs_it_anyway(use_tool):
    done = {}

    def guarded(name, text):
        observation = use_tool(name, text)
        return guard(lambda *call: observation, tidy, done)(name, text)

    return guarded


@wrong("refuse_repeats", told="as the model wrote")
def sends_the_tidied_text(use_tool):
    return with_a_dictionary(lambda name, text: use_tool(*tidy(name, text)))


NOTHING = "No results. Try another name."


@right("write_observation")
def from_a_count(hits, limit):
    if not hits:
        return NOTHING
    text = "; ".join(hits[:limit])
    if len(hits) > limit:
        text += f" ({len(hits) - limit} more; narrow the search)"
    return text


@right("write_observation")
def from_the_rest(hits, limit):
    rest = hits[limit:]
    ending = f" ({len(rest)} more; narrow the search)" if rest else ""
    return "; ".join(hits[:limit]) + ending or NOTHING


@wrong("write_observation", told="left out")
def zero_more(hits, limit):
    ending = " (0 more; narrow the search)" if len(hits) == limit else ""
    return from_a_count(hits, limit) + ending


@wrong("write_observation", told="left out")
def counts_them_all(hits, limit):
    return re.sub(r"\(\d+", f"({len(hits)}", from_a_count(hits, limit))


@wrong("write_observation", told="smallest")
def one_left_out_goes_unsaid(hits, limit):
    return from_a_count(hits if len(hits) > limit + 1 else hits[:limit], limit)


@right("may_fetch")
def with_hostname(url, hosts):
    parts = urlparse(url)
    return parts.scheme == "https" and parts.hostname in hosts


@right("may_fetch")
def careful(url, hosts):
    try:
        host = urlparse(url).hostname
    except ValueError:
        return False
    return url.lower().startswith("https://") and any(host == h for h in hosts)


@wrong("may_fetch", told="ends")
def by_its_ending(url, hosts):
    host = urlparse(url).hostname or ""
    return url.startswith("https:") and any(host.endswith(h) for h in hosts)


@wrong("may_fetch", told="host")
def by_its_beginning(url, hosts):
    return any(url.startswith(f"https://{host}") for host in hosts)


@wrong("may_fetch", told="any of")
def first_host_only(url, hosts):
    return with_hostname(url, list(hosts)[:1])


@wrong("may_fetch", told="https")
def any_scheme(url, hosts):
    return urlparse(url).hostname in hosts
