"""A tool's schema in words, for a model that is offered no tools."""

import json
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

Schema = dict[str, Any]


def schema_of(tool: BaseTool) -> Schema:
    return convert_to_openai_tool(tool)["function"].get("parameters", {})


def signature(tool: BaseTool) -> str:
    """One line for a tool, and then its schema if that line cannot say it all."""
    types = {name: spec.get("type", "value") for name, spec in tool.args.items()}
    shape = json.dumps(types) if len(types) > 1 else "".join(types)
    line = f"{tool.name}[{shape}]: {tool.description}"
    says_more = any(spec.keys() - {"title", "type"} for spec in tool.args.values())
    hides_type = len(types) == 1 and "string" not in types.values()
    if not (says_more or hides_type):
        return line
    return f"{line}\n  Its arguments: {json.dumps(schema_of(tool), ensure_ascii=False)}"


def sketch(tool: BaseTool) -> str:
    """A tool in the shape of a call to it, which a small model copies well.

    As in: pay[{"payee": string, "speed"?: "slow"|"fast" = "slow"}]: Pay a bill.
    """
    description = " ".join(tool.description.split())
    return f"{tool.name}[{fields(schema_of(tool))}]: {description}"


def fields(schema: Schema) -> str:
    parts = []
    for name, spec in schema.get("properties", {}).items():
        optional = "" if name in schema.get("required", []) else "?"
        part = f'"{name}"{optional}: {kind(spec)}'
        if isinstance(spec, dict) and spec.get("default") not in (None, ""):
            part += f" = {json.dumps(spec['default'], ensure_ascii=False)}"
        if isinstance(spec, dict) and spec.get("description"):
            part += f" ({spec['description']})"
        parts.append(part)
    return "{" + ", ".join(parts) + "}"


def kind(spec: Any) -> str:
    match spec:
        case {"anyOf": options} | {"oneOf": options}:
            return "|".join(kind(each) for each in options if each != {"type": "null"})
        case {"enum": values}:
            return "|".join(json.dumps(value, ensure_ascii=False) for value in values)
        case {"const": value}:
            return json.dumps(value, ensure_ascii=False)
        case {"type": "array"}:
            return f"[{kind(spec.get('items'))}]"
        case {"properties": _}:
            return fields(spec)
        case {"format": str(name)} | {"type": str(name)}:
            return name
        case {"type": list(names)}:
            return "|".join(names)
    return "any"
