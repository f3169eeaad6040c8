"""One source file from a module and those of ours that it imports."""

import ast
from importlib import import_module
from inspect import getsource


def standalone_source(module: str) -> str:
    """The module's docstring, every import of the standard library, and then each module's code."""
    imports: dict[str, None] = {}
    bodies: dict[str, str] = {}

    def add(name: str) -> str:
        source = getsource(import_module(name))
        docstring, *statements = ast.parse(source).body
        end = docstring.end_lineno
        for statement in statements:
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                break
            end, origin = statement.end_lineno, getattr(statement, "module", "")
            if not origin.startswith("maxent_core"):
                imports[ast.unparse(statement)] = None
            elif origin not in bodies:
                add(origin)
        lines = source.split("\n")
        bodies[name] = "\n".join(lines[end:]).strip()
        return "\n".join(lines[: docstring.end_lineno])

    opening = add(module)
    # The import from __future__ stays first, as it is in every module.
    return f"{opening}\n\n" + "\n\n\n".join(["\n".join(imports), *bodies.values()]) + "\n"
