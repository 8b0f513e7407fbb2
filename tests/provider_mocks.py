"""A strict mock of each provider, as a rule for the loopback server.

Each refuses what its provider's documents or users report that it refuses, in those
words, and otherwise acts as a scripted model that thinks first. None supplies a result.

PYTEST_DONT_REWRITE
"""

import json
import re
from itertools import count, pairwise

from model_server import call, error, reply

THINKING_TOKENS = 1500  # spent out of the cap, before any reply is written
STANDARD = {"model", "messages", "stream", "stream_options", "tools", "tool_choice"}
STANDARD |= {"stop", "temperature", "max_tokens", "response_format", "reasoning_effort"}
SAMPLES = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}


class Mock:
    """What every server checks. A subclass adds its own `objections`."""

    provider = "openai-compatible"
    parameters = STANDARD | {"seed"}

    def __init__(self):
        self.refusals, self.cut_off, self.numbers = [], 0, count(1)

    @property
    def spec(self):
        return f"{self.provider}:mock"

    def __call__(self, body):
        for objection in self.all_objections(body):
            self.refusals.append(objection)
            return self.refuse(objection) if isinstance(objection, str) else objection
        if (self.cap(body) or THINKING_TOKENS + 1) <= THINKING_TOKENS:
            self.cut_off += 1
            return reply("", finish="length", **self.reasoning())
        text, calls = self.write(body)
        for stop in body.get("stop") or []:
            text = text.partition(stop)[0]
        return reply(text, *calls, **self.reasoning())

    def all_objections(self, body):
        for name in body.keys() - self.parameters:
            yield f"Unsupported parameter: '{name}'."
        if body.get("tool_choice") and not body.get("tools"):
            yield "'tool_choice' is only allowed when 'tools' are specified."
        unanswered = set()
        for turn in self.turns(body):
            if turn["role"] == "tool":
                if turn["tool_call_id"] not in unanswered:
                    yield "A tool message must answer a preceding call."
                unanswered.discard(turn["tool_call_id"])
                continue
            if unanswered:
                yield "A call must be followed by its tool message."
            for each in turn.get("tool_calls", []):
                unanswered.add(each["id"])
                if not isinstance(json.loads(each["function"]["arguments"]), dict):
                    yield "invalid tool call arguments"
        yield from self.objections(body)

    def objections(self, body):
        return ()

    def refuse(self, message):
        return error(400, message)

    def turns(self, body):
        return body["messages"]

    def own_turns(self, body):
        return [turn for turn in self.turns(body) if turn["role"] == "assistant"]

    def cap(self, body):
        return body.get("max_tokens")

    def reasoning(self):
        return {}

    def new_call(self, name, arguments):
        return call(name, json.dumps(arguments), f"call_{next(self.numbers)}")

    def write(self, body):
        """One call to the first tool, and then an answer, in the form asked for."""
        sent = json.dumps(self.turns(body))
        tools = body.get("tools")
        if tools and body.get("tool_choice") != "none":
            tool = tools[0].get("function", tools[0])
            schema = tool["parameters"]
            arguments = {
                name: sample(schema["properties"][name])
                for name in schema.get("required", [])
            }
            made = [c for t in self.turns(body) for c in t.get("tool_calls", [])]
            if arguments in [json.loads(c["function"]["arguments"]) for c in made]:
                return "Onhava", []
            return "", [self.new_call(tool["name"], arguments)]
        if not tools and "Action" in sent:
            if "I should look" not in sent:
                step = "Thought: I should look.\nAction: search[Zembla]"
                return f"{step}\nObservation: Invented.", []
            if "finish[" in sent:
                return "Thought: I have it.\nAction: finish[Onhava]", []
        return "Thought: I need the capital.\nFinal Answer: Onhava", []


def sample(schema):
    return schema.get("enum", [SAMPLES.get(schema.get("type"), "Zembla")])[0]


class OpenAI(Mock):
    """A reasoning model under the Responses API, which has no `stop` or `seed`."""

    provider = "openai"
    parameters = {"model", "input", "stream", "tools", "tool_choice", "text"}
    parameters |= {"store", "include", "reasoning", "max_output_tokens"}

    def cap(self, body):
        return body.get("max_output_tokens")

    def turns(self, body):
        turns = []
        for item in body["input"]:
            if item["type"] == "function_call":
                if turns[-1]["role"] != "assistant":
                    turns.append({"role": "assistant"})
                made = call(item["name"], item["arguments"], item["call_id"])
                turns[-1].setdefault("tool_calls", []).append(made)
            elif item["type"] == "function_call_output":
                turns.append(item | {"role": "tool", "tool_call_id": item["call_id"]})
            elif item["type"] == "message":
                turns.append(dict(item))
        return turns

    def objections(self, body):
        if (self.cap(body) or 16) < 16:
            yield "Invalid 'max_output_tokens': integer below minimum value."
        if body.get("reasoning", {}).get("effort") == "none":
            yield "Unsupported value: 'reasoning.effort' does not support 'none'."
        ids = [item.get("id") or "" for item in body["input"]]
        if len(set(filter(None, ids))) < len(list(filter(None, ids))):
            yield "Duplicate item found."
        for item, following in pairwise([*body["input"], {}]):
            if item["type"] != "reasoning":
                continue
            if not item.get("encrypted_content"):
                yield error(404, "Items are not persisted when `store` is false.")
            if not following or following.get("role", "assistant") != "assistant":
                yield "Item was provided without its required following item."


class Anthropic(Mock):
    """A newer model: it thinks unless told not to, and has no budget or prefill."""

    provider = "anthropic"
    parameters = Mock.parameters | {"thinking"}

    def objections(self, body):
        yield from self.thinking_objections(body, body.get("thinking", {}))
        for turn in self.turns(body):
            if not str(turn["content"] or "").strip() and not turn.get("tool_calls"):
                yield "messages: text content blocks must be non-empty"
        if any(not stop.strip() for stop in body.get("stop") or []):
            yield "stop_sequences: each stop sequence must contain non-whitespace"

    def thinking_objections(self, body, thinking):
        if thinking.get("type") == "enabled":
            yield '"thinking.type.enabled" is not supported for this model.'
        if "temperature" in body:
            yield "`temperature` is deprecated for this model."
        if self.turns(body)[-1]["role"] == "assistant":
            yield "This model does not support assistant message prefill."


class OlderAnthropic(Anthropic):
    def thinking_objections(self, body, thinking):
        if thinking.get("type") == "adaptive":
            yield "thinking: Input tag 'adaptive' does not match any of the tags"
        if thinking.get("budget_tokens", 1024) < 1024:
            yield "thinking.enabled.budget_tokens: Input should be at least 1024"
        if thinking.get("budget_tokens", 0) >= body.get("max_tokens", 10**5):
            yield "`max_tokens` must be greater than `thinking.budget_tokens`."


class Gemini(Mock):
    provider = "gemini"
    parameters = STANDARD

    def refuse(self, message):
        fault = {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}
        return 400, [{"error": fault}]

    def new_call(self, name, arguments):
        signature = {"google": {"thought_signature": "sealed"}}
        return super().new_call(name, arguments) | {"extra_content": signature}

    def objections(self, body):
        if body.get("reasoning_effort") == "none":
            yield "Request contains an invalid argument."
        for turn in self.own_turns(body):
            if turn.get("tool_calls") and "extra_content" not in turn["tool_calls"][0]:
                yield "Function call is missing a thought_signature in functionCall."


class Groq(Mock):
    """On the free plan, which counts the cap against 8,000 tokens a minute."""

    provider = "groq"

    def reasoning(self):
        return {"reasoning": "Hmm."}

    def objections(self, body):
        if len(json.dumps(body)) // 4 + body.get("max_tokens", 0) > 8000:
            yield error(413, "Request too large on tokens per minute: Limit 8000")
        if body.get("reasoning_effort") == "none":
            yield "`reasoning_effort` must be one of `low`, `medium`, or `high`"
        for number, turn in enumerate(self.turns(body)):
            for name in turn.keys() & {"reasoning_content", "reasoning_details"}:
                yield f"'messages.{number}' : property '{name}' is unsupported"


class DeepSeek(Mock):
    provider = "deepseek"
    parameters = Mock.parameters | {"thinking"}

    def reasoning(self):
        return {"reasoning_content": "Hmm."}

    def objections(self, body):
        if body.get("thinking") == {"type": "disabled"} or "tools" not in body:
            return
        if any("reasoning_content" not in turn for turn in self.own_turns(body)):
            yield "The `reasoning_content` in the thinking mode must be passed back."
        if body.get("tool_choice") not in (None, "none", "auto"):
            yield "Thinking mode does not support this tool_choice"


class Kimi(Mock):
    """Any other server that wants its reasoning back."""

    reasoning = DeepSeek.reasoning

    def objections(self, body):
        for turn in self.own_turns(body):
            if turn.get("tool_calls") and not turn.get("reasoning_content"):
                yield "thinking is enabled but reasoning_content is missing in message"


class Nebius(Mock):
    provider = "nebius"
    reasoning = DeepSeek.reasoning


class OpenRouter(Mock):
    provider = "openrouter"
    parameters = Mock.parameters | {"reasoning"}
    details = [{"type": "reasoning.encrypted", "data": "sealed", "index": 0}]

    def reasoning(self):
        return {"reasoning": "Hmm.", "reasoning_details": self.details}

    def objections(self, body):
        if body.get("reasoning") == {"enabled": False}:
            yield "Reasoning is mandatory for this endpoint and cannot be disabled."
        for turn in self.own_turns(body):
            if turn.get("reasoning_details", self.details) != self.details:
                yield "Invalid `signature` in a block"


class Ollama(Mock):
    provider = "ollama"
    reasoning = Groq.reasoning


class Mistral(Mock):
    """A Mistral template under vLLM."""

    context = 8192

    def new_call(self, name, arguments):
        return super().new_call(name, arguments) | {"id": f"{next(self.numbers):09}"}

    def objections(self, body):
        prompt, cap = len(json.dumps(body)) // 4, body.get("max_tokens", 0)
        if prompt + cap > self.context:
            yield (
                f"This model's maximum context length is {self.context} tokens. "
                f"However, you requested {prompt + cap} tokens ({prompt} in the "
                f"messages, {cap} in the completion)."
            )
        roles = [turn["role"] for turn in self.turns(body)]
        for pair in pairwise(roles):
            if pair in (("user", "user"), ("assistant", "assistant")):
                yield "Conversation roles must alternate user/assistant/user/..."
            if pair == ("tool", "user") or pair[1] == "system":
                yield f"Unexpected role '{pair[1]}' after role '{pair[0]}'"
        if roles[-1] == "assistant":
            yield "Expected last role User or Tool for serving but got assistant"
        for turn in self.own_turns(body):
            for each in turn.get("tool_calls", []):
                if not re.fullmatch(r"[a-zA-Z0-9]{9}", each["id"]):
                    yield "Tool call IDs should be alphanumeric strings with length 9!"


MOCKS = [OpenAI, Anthropic, OlderAnthropic, Gemini, Groq, DeepSeek, Kimi]
MOCKS += [Nebius, OpenRouter, Ollama, Mistral]
