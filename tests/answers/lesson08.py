import copy
import re

from langchain_core.messages import ToolMessage

from . import right, wrong


@right("forget_old_results")
def from_the_end(messages, keep):
    trimmed = []
    for message in reversed(messages):
        if message.type == "tool":
            keep -= 1
            if keep < 0:
                message = ToolMessage("(forgotten)", tool_call_id=message.tool_call_id)
        trimmed.insert(0, message)
    return trimmed


def forget_in_place(messages, keep):
    results = [message for message in messages if message.type == "tool"]
    for result in results[::-1][keep:]:
        result.content = "(forgotten)"
    return messages


@right("forget_old_results")
def on_a_deep_copy(messages, keep):
    return forget_in_place(copy.deepcopy(messages), keep)


@wrong("forget_old_results", told="changed")
def on_a_shallow_copy(messages, keep):
    return forget_in_place(list(messages), keep)


@wrong("forget_old_results", told="[:-0]")
def minus_zero(messages, keep):
    messages = copy.deepcopy(messages)
    for result in [m for m in messages if m.type == "tool"][:-keep]:
        result.content = "(forgotten)"
    return messages


@wrong("forget_old_results", told="place")
def drops_them(messages, keep):
    return [m for m in from_the_end(messages, keep) if m.text != "(forgotten)"]


def needs(step, pattern=r"#(\d+)"):
    return [int(number) for number in re.findall(pattern, step)]


@right("broken_steps")
def by_range(steps):
    numbered = enumerate(steps, 1)
    return [n for n, step in numbered if any(not 0 < k < n for k in needs(step))]


@right("broken_steps")
def by_what_is_filled(steps):
    filled, broken = set(), []
    for number, step in enumerate(steps, 1):
        if set(needs(step)) - filled:
            broken.append(number)
        filled.add(number)
    return broken


@wrong("broken_steps", told="#0")
def allows_step_zero(steps):
    return [n for n, step in enumerate(steps, 1) if any(k >= n for k in needs(step))]


@wrong("broken_steps", told="once")
def once_for_each_placeholder(steps):
    return [n for n, step in enumerate(steps, 1) for k in needs(step) if not 0 < k < n]


@wrong("broken_steps", told="every placeholder")
def first_placeholder_only(steps):
    return by_range(["#".join(step.split("#")[:2]) for step in steps])


@wrong("broken_steps", told="digit")
def one_digit(steps):
    return by_range([re.sub(r"(#\d)\d+", r"\1", step) for step in steps])


@right("rounds_needed")
def by_depth(steps):
    rounds = []
    for step in steps:
        rounds.append(1 + max((rounds[k - 1] for k in needs(step)), default=0))
    return max(rounds, default=0)


@right("rounds_needed")
def by_running_it(steps):
    done, rounds = set(), 0
    while len(done) < len(steps):
        done = {n for n, step in enumerate(steps, 1) if set(needs(step)) <= done}
        rounds += 1
    return rounds


@wrong("rounds_needed", told="last step")
def round_of_the_last_step(steps):
    rounds = [0]
    for step in steps:
        rounds.append(1 + max((rounds[k] for k in needs(step)), default=0))
    return rounds[-1]


@wrong("rounds_needed", told="slowest")
def waits_for_the_highest_number(steps):
    rounds = [0]
    for step in steps:
        rounds.append(1 + rounds[max(needs(step), default=0)])
    return max(rounds)


def usable(answer):
    return answer is not None and answer.lower() != "unknown"


@right("escalate")
def with_a_loop(question, methods):
    for method in methods:
        answer = method(question)
        if usable(answer):
            return answer
    return None


@right("escalate")
def lazily(question, methods):
    return next(filter(usable, (method(question) for method in methods)), None)


@wrong("escalate", told="called")
def calls_them_all(question, methods):
    return next(filter(usable, [method(question) for method in methods]), None)


@wrong("escalate", told="called")
def calls_twice(question, methods):
    return next((m(question) for m in methods if usable(m(question))), None)


@wrong("escalate", told="whole answer")
def unknown_anywhere(question, methods):
    answers = (method(question) for method in methods)
    return next((a for a in answers if a and "unknown" not in a.lower()), None)
