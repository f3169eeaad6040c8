"""Parameters' entries in docstrings, made from the descriptions that flags and widgets show too."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import Field
from typing import Any

_WIDTH = 88


def literal(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else repr(value)


def type_of(field: Field[Any], choices: Sequence[str] = ()) -> str:
    """As numpydoc writes it: the choices, or the annotation without its None."""
    if choices:
        return f"{{{', '.join(map(literal, choices))}}}"
    written = field.type.__name__ if type(field.type) is type else str(field.type)
    written = written.replace("tuple[str, ...]", "str or list of str").removesuffix(" | None")
    return written.replace(" | ", " or ")


def entry(name: str, kind: str, default: object, meaning: str) -> str:
    # A flag in a description is a parameter here.
    meaning = re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", meaning)
    lines = [f"    {line}" for line in textwrap.wrap(meaning, _WIDTH, break_on_hyphens=False)]
    return "\n".join([f"{name} : {kind}, default={literal(default)}", *lines])


def fill_parameters(documented: type, entries: Iterable[str]) -> None:
    """Put the entries where the class's docstring says {parameters}."""
    if documented.__doc__:  # python -OO drops docstrings
        text = inspect.cleandoc(documented.__doc__)
        documented.__doc__ = text.replace("{parameters}", "\n".join(entries))
