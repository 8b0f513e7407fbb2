import re

from . import right, wrong

NO_MORE = "No more results."


@right("next_mention")
def by_index(sentences, keyword, seen):
    found = [s for s in sentences if keyword.lower() in s.lower()]
    return found[seen] if seen < len(found) else NO_MORE


@right("next_mention")
def counting_down(sentences, keyword, seen):
    for sentence in sentences:
        if re.search(re.escape(keyword), sentence, re.I):
            if seen == 0:
                return sentence
            seen -= 1
    return NO_MORE


@wrong("next_mention", told="seen")
def skips_any_sentences(sentences, keyword, seen):
    return by_index(sentences[seen:], keyword, 0)


@wrong("next_mention", told="case")
def lowers_only_the_sentence(sentences, keyword, seen):
    found = [s for s in sentences if keyword in s.lower()]
    return found[seen] if seen < len(found) else NO_MORE


LABELS = ("Thought:", "Action:", "Observation:", "Final Answer:")


@right("to_act_example")
def line_by_line(example):
    kept, thinking = [], False
    for line in example.split("\n"):
        if line.startswith(LABELS):
            thinking = line.startswith("Thought:")
        if not thinking:
            kept.append(line)
    return "\n".join(kept)


@right("to_act_example")
def with_a_pattern(example):
    thought = r"^Thought:.*?(?=^Action:|^Observation:|^Final Answer:|\Z)"
    return re.sub(thought, "", example, flags=re.M | re.S)


@wrong("to_act_example", told="several lines")
def first_line_of_a_thought(example):
    lines = example.splitlines()
    return "\n".join(line for line in lines if not line.startswith("Thought:"))


@wrong("to_act_example", told="Observation")
def labelled_lines_only(example):
    lines = example.splitlines()
    return "\n".join(line for line in lines if line.startswith(LABELS[1:]))


@wrong("to_act_example", told="starts a line")
def a_label_anywhere(example):
    thought = r"Thought:.*?(?=Action:|Observation:|Final Answer:|\Z)"
    return re.sub(thought, "", example, flags=re.S)


@right("hybrid_ceiling")
def as_a_share(first, second):
    return sum(a or b for a, b in zip(first, second, strict=True)) / len(first)


@right("hybrid_ceiling")
def as_a_percentage(first, second):
    both_wrong = list(zip(first, second, strict=True)).count((False, False))
    return 100 - 100 * both_wrong / len(first)


@wrong("hybrid_ceiling", told="each question")
def the_better_of_two_scores(first, second):
    return max(sum(first), sum(second)) / len(first)


@wrong("hybrid_ceiling", told="once")
def adds_the_scores(first, second):
    return min(1, (sum(first) + sum(second)) / len(first))


def results_of(run):
    return [event.text for event in run.events if event.kind == "tool_result"]


def up_to_a_gap(path, was_opened):
    return [*map(was_opened, path), False].index(False)


@right("hops_reached")
def by_prefix(run, path):
    def was_opened(title):
        return any(text.startswith(f"[{title}]") for text in results_of(run))

    return up_to_a_gap(path, was_opened)


@right("hops_reached")
def by_titles(run, path):
    found = [re.match(r"\[(.*?)\]", text) for text in results_of(run)]
    titles = {match[1] for match in found if match}
    count = 0
    while count < len(path) and path[count] in titles:
        count += 1
    return count


@wrong("hops_reached", told="mention")
def a_mention_is_enough(run, path):
    return up_to_a_gap(path, lambda title: title in "".join(results_of(run)))


@wrong("hops_reached", told="gap")
def counts_past_a_gap(run, path):
    return sum(by_prefix(run, [title]) for title in path)


@wrong("hops_reached", told="query")
def reads_the_queries(run, path):
    queries = [event.args.get("query") for event in run.events]
    return up_to_a_gap(path, lambda title: title in queries)
