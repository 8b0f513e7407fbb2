import json

from langchain_core.messages import ToolMessage

from . import right, wrong


def schema(amount=None, **changes):
    return {
        "type": "object",
        "properties": {
            "amount": amount or {"type": "number", "minimum": 0},
            "currency": {"type": "string", "enum": ["Orot", "Malot"]},
        },
        "required": ["amount", "currency"],
        "additionalProperties": False,
    } | changes


@right("convert_schema")
def plain():
    return schema()


@right("convert_schema")
def with_descriptions():
    return schema(
        properties={
            "currency": {"enum": ["Malot", "Orot"], "description": "Its name"},
            "amount": {"type": "number", "minimum": 0.0, "description": "A sum"},
        }
    )


@wrong("convert_schema", told='"number"')
def pythons_type_name():
    return schema({"type": "float", "minimum": 0})


@wrong("convert_schema", told="whole")
def whole_numbers():
    return schema({"type": "integer", "minimum": 0})


@wrong("convert_schema", told="Zero")
def refuses_zero():
    return schema({"type": "number", "exclusiveMinimum": 0})


@wrong("convert_schema", told="required")
def one_required():
    return schema(required=["currency"])


@wrong("convert_schema", told="additionalProperties")
def false_as_text():
    return schema(additionalProperties="false")


def failed(call, why):
    return ToolMessage(why, tool_call_id=call["id"], status="error")


@right("dispatch")
def builds_each_message(calls, tools):
    results = []
    for call in calls:
        try:
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(str(result), tool_call_id=call["id"]))
        except Exception as error:
            results.append(failed(call, str(error)))
    return results


@right("dispatch")
def lets_the_tool_build_it(calls, tools):
    def run(call):
        if call["name"] not in tools:
            return failed(call, "Unknown tool.")
        try:
            return tools[call["name"]].invoke(call | {"type": "tool_call"})
        except Exception as error:
            return failed(call, repr(error))

    return [run(call) for call in calls]


@wrong("dispatch", told="has no attribute 'invok'")
def hides_its_own_slip(calls, tools):
    results = []
    for call in calls:
        try:
            result = tools[call["name"]].invok(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except Exception as error:
            results.append(failed(call, str(error)))
    return results


@wrong("dispatch", told="other calls")
def stops_at_a_failure(calls, tools):
    results = []
    for call in calls:
        results += builds_each_message([call], tools)
        if results[-1].status == "error":
            break
    return results


@wrong("dispatch", told="why")
def does_not_say_why(calls, tools):
    results = builds_each_message(calls, tools)
    return [
        failed(call, "The call failed.") if result.status == "error" else result
        for call, result in zip(calls, results, strict=True)
    ]


@wrong("dispatch", told="status")
def no_status(calls, tools):
    results = builds_each_message(calls, tools)
    return [ToolMessage(r.content, tool_call_id=r.tool_call_id) for r in results]


@right("unanswered_calls")
def keeps_a_waiting_list(messages):
    waiting = []
    for message in messages:
        if message.type == "ai":
            waiting += [call["id"] for call in message.tool_calls]
        elif message.type == "tool" and message.tool_call_id in waiting:
            waiting.remove(message.tool_call_id)
    return waiting


@right("unanswered_calls")
def looks_ahead(messages):
    missing = []
    for place, message in enumerate(messages):
        later = [m.tool_call_id for m in messages[place:] if m.type == "tool"]
        for call in getattr(message, "tool_calls", []):
            if call["id"] not in later:
                missing.append(call["id"])
    return missing


@wrong("unanswered_calls", told="before it")
def any_result_will_do(messages):
    return looks_ahead(sorted(messages, key=lambda m: m.type == "tool"))


@wrong("unanswered_calls", told="every message")
def only_the_last_reply(messages):
    replies = [n for n, message in enumerate(messages) if message.type == "ai"]
    return looks_ahead(messages[max(replies, default=0) :])


@wrong("unanswered_calls", told="in order")
def sorted_ids(messages):
    return sorted(looks_ahead(messages))


def objects_in(text):
    for position, character in enumerate(text):
        if character == "{":
            try:
                yield json.JSONDecoder().raw_decode(text, position)[0]
            except ValueError:
                continue


@right("recover_call")
def tries_every_brace(text):
    for value in objects_in(text):
        if "name" in value and "arguments" in value:
            return value["name"], value["arguments"]
    return None


@right("recover_call")
def skips_what_it_has_read(text):
    position = text.find("{")
    while position >= 0:
        try:
            value, position = json.JSONDecoder().raw_decode(text, position)
            return value["name"], value["arguments"]
        except json.JSONDecodeError:
            position += 1
        except KeyError:
            pass
        position = text.find("{", position)
    return None


@wrong("recover_call", told="keep looking")
def only_the_first_object(text):
    value = next(objects_in(text), {})
    if "name" in value and "arguments" in value:
        return value["name"], value["arguments"]
    return None


@wrong("recover_call", told="no arguments")
def needs_some_arguments(text):
    for value in objects_in(text):
        if value.get("name") and value.get("arguments"):
            return value["name"], value["arguments"]
    return None


@wrong("recover_call", told="both")
def a_name_is_enough(text):
    for value in objects_in(text):
        if "name" in value:
            return value["name"], value.get("arguments")
    return None
