"""Mutants of a function: copies of it that each have one small change."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import commonprefix

OPERATORS = {
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv, ast.Mult],
}
CONTEXT = 2  # words
NAMES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list"}
REGEX_TOKEN = re.compile(
    r"""
    (?P<comment> \s+\#[ ].* | \s+ )
    | \[\^?(?:\\.|[^]])+\]   # a class
    | \\.                    # an escape
    | \w+(?:[ ]\w+)*         # some words
    | \(\?: | .
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Mutant:
    change: str  # "before => after", with a little of the line on either side
    source: str


def but(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def each_left_out(items):
    return [items[:n] + items[n + 1 :] for n in range(len(items))]


def sliced(iterable, part):
    return ast.parse(f"list({ast.unparse(iterable)})[{part}]", mode="eval").body


def changed_text(text):
    """A regular expression loses each token in turn. Other text is replaced."""
    if "\\" not in text:
        yield "?"
        return
    for token in REGEX_TOKEN.finditer(text):
        if not token["comment"]:
            yield text[: token.start()] + text[token.end() :]


def changed_values(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value - 1, value + 1]
    if isinstance(value, str):
        return changed_text(value)
    return ["?"]


def changed_calls(call):
    for keywords in each_left_out(call.keywords):
        yield but(call, keywords=keywords)
    if len(call.args) == 1:
        yield call.args[0]  # int(x) becomes x
    match call.func:
        case ast.Name(id=name) if name in NAMES:
            yield but(call, func=ast.Name(NAMES[name]))
        case ast.Attribute(value=text, attr="startswith" | "endswith"):
            yield ast.Compare(call.args[0], [ast.In()], [text])
        case ast.Attribute(value=owner):
            yield owner  # x.strip() becomes x


def changed_operators(node):
    if isinstance(node, ast.Compare):
        for operator in OPERATORS[type(node.ops[0])]:
            yield but(node, ops=[operator(), *node.ops[1:]])
    else:
        for operator in OPERATORS.get(type(node.op), []):
            yield but(node, op=operator())


def replacements(node) -> Iterator[ast.AST]:
    """What may take the place of one node."""
    if isinstance(node, ast.Compare | ast.BoolOp | ast.BinOp | ast.AugAssign):
        yield from changed_operators(node)
    match node:
        case ast.Constant():
            yield from map(ast.Constant, changed_values(node.value))
        case ast.Call():
            yield from changed_calls(node)
        case ast.BoolOp():
            yield from node.values
        case ast.BinOp():
            yield from [node.left, node.right]
            if not isinstance(node.op, ast.Mult | ast.BitOr):
                yield but(node, left=node.right, right=node.left)
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[right]):
            yield but(node, left=right, comparators=[node.left])
        case ast.UnaryOp():
            yield node.operand
        case ast.If() | ast.IfExp():
            yield but(node, test=ast.Constant(True))
            yield but(node, test=ast.Constant(False))
        case ast.For() | ast.comprehension():
            yield but(node, iter=sliced(node.iter, ":1"))
            yield but(node, iter=sliced(node.iter, "1:"))
            yield but(node, iter=sliced(node.iter, ":-1"))
            if isinstance(node, ast.For) and ast.unparse(node.target) != "_":
                yield but(node, iter=sliced(node.iter, "::-1"))
            for conditions in each_left_out(getattr(node, "ifs", [])):
                yield but(node, ifs=conditions)
        case ast.List(ctx=ast.Load()) | ast.Tuple(ctx=ast.Load()):
            for items in each_left_out(node.elts):
                yield but(node, elts=items)
        case ast.Dict():
            pairs = zip(
                each_left_out(node.keys), each_left_out(node.values), strict=True
            )
            for keys, values in pairs:
                yield but(node, keys=keys, values=values)
        case ast.AugAssign():
            yield ast.Pass()
            yield ast.Assign([node.target], node.value, lineno=node.lineno)
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield from [ast.Break(), ast.Pass()]
        case ast.Return(value=ast.Constant(value=None)):
            pass  # to leave it out would mostly change nothing
        case ast.Expr() | ast.Assign() | ast.Return() | ast.Delete():
            yield ast.Pass()


def places(node):
    """Each node below this one, as its parent, its field and its index in that."""
    for field, value in ast.iter_fields(node):
        if field == "annotation":
            continue
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if isinstance(child, ast.AST):
                yield node, field, index, child
                yield from places(child)


def put(parent, field, index, child):
    if index is None:
        setattr(parent, field, child)
    else:
        getattr(parent, field)[index] = child


def lines_of(source):
    """With a verbose regex spread over its lines again, less its comments."""
    lines = source.replace(r"\n ", "\n").splitlines()
    return [line.partition(" # ")[0].strip() for line in lines]


def describe(original, mutated):
    pairs = zip(lines_of(original), lines_of(mutated), strict=False)
    old, new = next((a.split(), b.split()) for a, b in pairs if a != b)
    head = len(commonprefix([old, new]))
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
    start = max(head - CONTEXT, 0)
    end = -(tail - CONTEXT) if tail > CONTEXT else None
    return " ".join([*old[start:end], "=>", *new[start:end]])


def mutated_sources(tree):
    for parent, field, index, node in list(places(tree)):
        for replacement in list(replacements(node)):
            put(parent, field, index, replacement)
            yield ast.unparse(tree)
            put(parent, field, index, node)


def mutants(source) -> Iterator[Mutant]:
    """Each has a description of its own: the second of two alike ends in (2)."""
    tree = ast.parse(source)
    original = ast.unparse(tree)
    seen = Counter()
    for mutated in dict.fromkeys(mutated_sources(tree)):
        if mutated != original:
            change = describe(original, mutated)
            seen[change] += 1
            if seen[change] > 1:
                change += f" ({seen[change]})"
            yield Mutant(change, mutated)
