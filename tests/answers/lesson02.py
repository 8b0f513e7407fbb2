import re

from langchain_core.messages import AIMessage, HumanMessage

from . import right, wrong


@right("cut_invented")
def with_split(reply):
    return re.split(r"(?m)^Observation\s*\d*:", reply)[0].strip()


@right("cut_invented")
def line_by_line(reply):
    kept = []
    for line in reply.splitlines():
        if re.match(r"Observation( \d+)?:", line.strip()):
            break
        kept.append(line)
    return "\n".join(kept).strip()


@wrong("cut_invented", told="starts a line")
def cuts_mid_line(reply):
    return re.split(r"Observation\s*\d*:", reply)[0].strip()


@wrong("cut_invented", told="colon")
def cuts_at_the_bare_word(reply):
    return re.split(r"(?m)^Observation", reply)[0].strip()


@wrong("cut_invented", told="first line")
def needs_a_line_before(reply):
    return re.split(r"\nObservation\s*\d*:", reply)[0].strip()


@wrong("cut_invented", told="digit")
def one_digit(reply):
    return re.split(r"(?m)^Observation( \d)?:", reply)[0].strip()


def parse(reply):
    found = re.search(r"Action:\s*(\w+)\[(.+?)\]", reply)
    return found.groups() if found else None


def observe(action, tools):
    if action is None:
        return "Write an action."
    if action[0] not in tools:
        return "No such tool."
    return tools[action[0]].invoke(action[1])


@right("react_loop")
def appends_in_place(model, tools, messages, max_steps):
    for _ in range(max_steps):
        reply = model.invoke(messages)
        action = parse(reply.text)
        if action and action[0] == "finish":
            return action[1]
        messages.append(reply)
        messages.append(HumanMessage("Observation: " + observe(action, tools)))
    return None


@right("react_loop")
def builds_new_lists(model, tools, messages, max_steps):
    while max_steps:
        max_steps -= 1
        text = model.invoke(messages, stop=["Observation:"]).text
        action = parse(text)
        if action and action[0] == "finish":
            return action[1]
        result = HumanMessage(f"Observation: {observe(action, tools)}")
        messages = [*messages, AIMessage(text), result]
    return None


def loop_that_sends(model, tools, messages, max_steps, next_request):
    for _ in range(max_steps):
        reply = model.invoke(messages)
        action = parse(reply.text)
        if action and action[0] == "finish":
            return action[1]
        result = f"Observation: {observe(action, tools)}"
        messages = next_request(messages, reply, result)
    return None


@wrong("react_loop", told="AIMessage")
def replies_as_user_turns(*arguments):
    def send(messages, reply, result):
        return [*messages, HumanMessage(reply.text), HumanMessage(result)]

    return loop_that_sends(*arguments, send)


@wrong("react_loop", told="HumanMessage")
def results_as_the_models_turns(*arguments):
    def send(messages, reply, result):
        return [*messages, reply, AIMessage(result)]

    return loop_that_sends(*arguments, send)


@wrong("react_loop", told="label")
def results_with_no_label(*arguments):
    def send(messages, reply, result):
        return [*messages, reply, HumanMessage(result.removeprefix("Observation: "))]

    return loop_that_sends(*arguments, send)


@wrong("react_loop", told="reply")
def forgets_the_reply(*arguments):
    def send(messages, reply, result):
        return [*messages, HumanMessage(result)]

    return loop_that_sends(*arguments, send)


@wrong("react_loop", told="so far")
def sends_only_the_last_step(model, tools, messages, max_steps):
    def send(_, reply, result):
        return [*messages, reply, HumanMessage(result)]

    return loop_that_sends(model, tools, messages, max_steps, send)


@wrong("react_loop", told="max_steps")
def one_step_too_many(model, tools, messages, max_steps):
    return appends_in_place(model, tools, messages, max_steps + 1)


@wrong("react_loop", told="tool")
def always_searches(model, tools, messages, max_steps):
    searches = dict.fromkeys(tools, tools["search"])
    return appends_in_place(model, searches, messages, max_steps)


LABEL = r"(?:\*\*)?Action(?: \d+)?:(?:\*\*)?\s*(\w+)\["


def balanced(found, reply):
    depth = 1
    for end in range(found.end(), len(reply)):
        depth += {"[": 1, "]": -1}.get(reply[end], 0)
        if depth == 0:
            return found[1], reply[found.end() : end]
    return None


@right("read_action")
def counts_brackets(reply):
    found = re.search(f"(?m)^{LABEL}", reply)
    return balanced(found, reply) if found else None


@right("read_action")
def counts_brackets_on_each_line(reply):
    for line in reply.splitlines():
        found = re.match(rf"\s*{LABEL}", line)
        if found and balanced(found, line):
            return balanced(found, line)
    return None


@wrong("read_action", told="wrongly parsed")
def anywhere_in_a_line(reply):
    found = re.search(LABEL, reply)
    return balanced(found, reply) if found else None


@wrong("read_action", told="wrongly parsed")
def to_the_last_bracket(reply):
    found = re.search(rf"(?m)^{LABEL}(.+)\]", reply)
    return found.groups() if found else None


@wrong("read_action", told="wrongly parsed")
def the_last_action(reply):
    found = list(re.finditer(f"(?m)^{LABEL}", reply))
    return balanced(found[-1], reply) if found else None


TWO_LINES = r"Action:\s*(\w+)\s*\nAction Input:\s*(.+)"
FINAL = r"Final Answer:\s*(.+)"


@right("read_two_lines")
def one_pattern(reply, start="(?m)^"):
    found = re.search(f"{start}(?:{TWO_LINES}|{FINAL})", reply)
    if not found:
        return None
    if found[1]:
        return found[1], found[2].strip()
    return "finish", found[3].strip()


@right("read_two_lines")
def remembers_the_name(reply):
    name = None
    for line in reply.splitlines():
        label, _, rest = line.partition(":")
        if label == "Final Answer":
            return "finish", rest.strip()
        if label == "Action":
            name = rest.strip()
        if label == "Action Input" and name:
            return name, rest.strip()
    return None


@wrong("read_two_lines", told="first")
def answer_always_wins(reply):
    found = re.search(FINAL, reply)
    return ("finish", found[1].strip()) if found else one_pattern(reply)


@wrong("read_two_lines", told="first")
def action_always_wins(reply):
    found = re.search(TWO_LINES, reply)
    return (found[1], found[2].strip()) if found else one_pattern(reply)


@wrong("read_two_lines", told="colon")
def splits_at_every_colon(reply):
    found = one_pattern(reply)
    return found and (found[0], found[1].split(":")[0])


@wrong("read_two_lines", told="starts a line")
def a_label_anywhere(reply):
    return one_pattern(reply, start="")
