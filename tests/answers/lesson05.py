import re

from . import right, wrong


def names_in(message):
    return [call["function"]["name"] for call in message.get("tool_calls") or []]


@right("split_reply")
def with_partition(message):
    text = message["content"] or ""
    reasoning = message.get("reasoning") or message.get("reasoning_content") or ""
    if "</think>" in text:
        reasoning, _, text = text.partition("</think>")
    elif "<think>" in text:
        text, _, reasoning = text.partition("<think>")
    return reasoning.replace("<think>", "").strip(), text.strip(), names_in(message)


@right("split_reply")
def mends_the_tags_first(message):
    text = message.get("content") or ""
    for field in ["reasoning_content", "reasoning"]:
        if message.get(field):
            return message[field].strip(), text.strip(), names_in(message)
    if "</think>" in text and "<think>" not in text:
        text = "<think>" + text
    found = re.search(r"<think>(.*?)(</think>|$)", text, re.S)
    if not found:
        return "", text.strip(), names_in(message)
    return found[1].strip(), text.replace(found[0], "").strip(), names_in(message)


@wrong("split_reply", told="cut off")
def unclosed_is_visible(message):
    text = message["content"] or ""
    if "<think>" in text and "</think>" not in text:
        return "", text.strip(), names_in(message)
    return with_partition(message)


@wrong("split_reply", told="several")
def first_call_only(message):
    reasoning, text, names = with_partition(message)
    return reasoning, text, names[:1]


@wrong("split_reply", told="None")
def calls_are_never_none(message):
    names = [call["function"]["name"] for call in message.get("tool_calls", [])]
    return *with_partition(message)[:2], names


def share(replies, budget):
    return sum(ok and tokens <= budget for tokens, ok in replies) / len(replies)


@right("smallest_budget")
def with_min(replies, budgets, target):
    return min((b for b in budgets if share(replies, b) >= target), default=None)


@right("smallest_budget")
def in_rising_order(replies, budgets, target):
    for budget in sorted(budgets):
        good = [tokens for tokens, ok in replies if ok and tokens <= budget]
        if len(good) >= target * len(replies):
            return budget
    return None


@wrong("smallest_budget", told="order")
def first_that_is_enough(replies, budgets, target):
    return next((b for b in budgets if share(replies, b) >= target), None)


@wrong("smallest_budget", told="exactly")
def must_be_under(replies, budgets, target):
    return with_min([(n + 1, ok) for n, ok in replies], budgets, target)


@wrong("smallest_budget", told="changed")
def sorts_in_place(replies, budgets, target):
    budgets.sort()
    return first_that_is_enough(replies, budgets, target)


def loop(send, use_tool, question, keep=lambda reply: reply, calls=slice(None)):
    messages = [{"role": "user", "content": question}]
    for _ in range(5):
        reply = send(messages)
        if not reply.get("tool_calls"):
            return reply["content"]
        messages.append(keep(reply))
        for call in reply["tool_calls"][calls]:
            result = use_tool(call)
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": result}
            )
    return None


@right("reasoning_loop")
def sends_the_reply_back(send, use_tool, question):
    return loop(send, use_tool, question)


@right("reasoning_loop")
def sends_a_copy_back(send, use_tool, question):
    return loop(send, use_tool, question, lambda r: {**r, "role": "assistant"})


@wrong("reasoning_loop", told="extra_content")
def knows_only_some_fields(send, use_tool, question):
    def keep(reply):
        fields = ["id", "type", "function"]
        calls = [{f: call[f] for f in fields} for call in reply["tool_calls"]]
        return reply | {"tool_calls": calls}

    return loop(send, use_tool, question, keep)


@wrong("reasoning_loop", told="use_tool")
def runs_no_tool(send, use_tool, question):
    return loop(send, lambda call: "", question)


@wrong("reasoning_loop", told="result")
def runs_the_first_call(send, use_tool, question):
    return loop(send, use_tool, question, calls=slice(1))


REFUSABLE = ["temperature", "stop"]


def dropping(request, named):
    rest = {key: value for key, value in request.items() if key not in named}
    return None if rest == request else rest


@right("without_refused")
def with_word_boundaries(request, error):
    return dropping(request, [k for k in REFUSABLE if re.search(rf"\b{k}\b", error)])


@right("without_refused")
def pops_from_a_copy(request, error):
    copy = dict(request)
    for word in re.findall(r"\w+", error.lower()):
        if word in REFUSABLE:
            copy.pop(word, None)
    return copy if len(copy) < len(request) else None


@wrong("without_refused", told="changed")
def changes_the_request(request, error):
    rest = with_word_boundaries(request, error)
    if rest is None:
        return None
    for key in set(request) - set(rest):
        del request[key]
    return request


@wrong("without_refused", told="whole word")
def parts_of_words(request, error):
    return dropping(request, [key for key in REFUSABLE if key in error])


@wrong("without_refused", told="both")
def drops_one(request, error):
    return dropping(request, re.findall(r"\b(temperature|stop)\b", error)[:1])


@wrong("without_refused", told="Only")
def drops_anything_named(request, error):
    return dropping(request, re.findall(r"\w+", error))
