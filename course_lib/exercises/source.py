"""Read functions' source: to show a solution, and to tell whether a stub was edited."""

import ast
import copy
import inspect
import textwrap

from course_lib.exercises.cases import Function


def without_type_hints(function: Function) -> str:
    """The function's text, with plain headers and no decorator."""
    text = inspect.getsource(function)
    lines = text.splitlines()
    tree = ast.parse(text)
    definitions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    # From the bottom up, because a header may shrink to fewer lines.
    for node in sorted(definitions, key=lambda node: -node.lineno):
        if node.returns:
            for argument in ast.walk(node.args):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            indent = " " * node.col_offset
            header = f"{indent}def {node.name}({ast.unparse(node.args)}):"
            lines[node.lineno - 1 : node.returns.end_lineno] = [header]
    return "\n".join(lines[tree.body[0].lineno - 1 :])


def as_typed(solution: Function) -> str:
    """A solution as a learner would type it, below the imports that it needs."""
    text = without_type_hints(solution)
    used = {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
    module = inspect.getsource(inspect.getmodule(solution) or solution)
    imports = []
    for node in ast.parse(module).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            needed = copy.copy(node)
            needed.names = [a for a in node.names if (a.asname or a.name) in used]
            if needed.names:
                imports.append(ast.unparse(needed))
    return "\n".join([*imports, "", "", text]).lstrip()


def body_of(function: Function) -> list[ast.stmt]:
    """A function's statements, less its docstring. Empty if its source is unknown."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):  # typed at a prompt, or not a `def`
        return []
    definition = tree.body[0]
    if not isinstance(definition, ast.FunctionDef):
        return []
    has_docstring = ast.get_docstring(definition) is not None
    return definition.body[1:] if has_docstring else definition.body


def has_placeholder(function: Function) -> bool:
    """Whether a `...` still stands for a statement, or for a statement's value."""
    return any(
        isinstance(node.value, ast.Constant) and node.value.value is ...
        for statement in body_of(function)
        for node in ast.walk(statement)
        if isinstance(node, ast.Expr | ast.Assign | ast.Return)
    )


def same_code(first: Function, second: Function) -> bool:
    """Whether two functions' bodies differ only in layout and comments."""
    return [*map(ast.dump, body_of(first))] == [*map(ast.dump, body_of(second))]
