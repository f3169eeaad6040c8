"""A description's parts as SQL. With the weights folded in, each term is one expression."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import count

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import InputError
from maxent_core.export.description import Description
from maxent_core.export.sql_cells import among, case, category_key, category_text, number_cell
from maxent_core.export.sql_dialects import Dialect
from maxent_core.features.parts import Part

# The alias of the user's table.
SOURCE = "maxent_row"
# PostgreSQL cuts a name after 63 bytes.
_LONGEST_NAME = 55


def constant(value: float) -> str:
    """Write a number to twelve digits, never as an integer, whose division would round."""
    if not math.isfinite(value):
        raise InputError("A column's numbers lie too close or too far apart for SQL. Rescale it.")
    return repr(float(f"{value:.12g}") + 0.0)


def total(summands: Iterable[str], gap: str = " ") -> str:
    """Write a sum, with a minus for a summand that is negative."""
    first, *others = summands
    return first + "".join(f"{gap}- {s[1:]}" if s[0] == "-" else f"{gap}+ {s}" for s in others)


class Steps:
    """Named expressions, in steps of which each may use the names of those before it."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.named: dict[str, dict[str, str]] = defaultdict(dict)
        self._taken = {SOURCE}

    def add(self, step: str, wanted: str, expression: str) -> str:
        """Name an expression, and return its quoted name, which no other has."""
        stem = " ".join(wanted.split()).encode()[:_LONGEST_NAME].decode(errors="ignore")
        names = (f"{stem} {n}" if n > 1 else stem for n in count(1))
        name = next(name for name in names if name and name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        self.named[step][quoted := self.dialect.identifier(name)] = expression
        return quoted


class PartWriter:
    """Writes parts. What several of them use is worked out once, in a step before the terms."""

    def __init__(self, description: Description, steps: Steps) -> None:
        self._columns = {column["name"]: column for column in description["columns"]}
        self._steps, self._dialect = steps, steps.dialect
        self._names: dict[Hashable, str] = {}
        self._keys: dict[int, str] = {}

    def weighted(self, part: Part, weights: Floats) -> str:
        """Write the weighted sum of a part's features. It is NULL where the part gives nothing."""
        writers = {"polynomial": self._polynomial, "lookup": self._lookup, "product": self._product}
        return writers[part["kind"]](part, weights)

    def _polynomial(self, part: Part, weights: Floats) -> str:
        of, edges = part["of"], part["edges"]
        x = self._number(of) if isinstance(of, str) else self._feature(of, 0, "position")
        pieces = np.einsum("pfk,f->pk", part["pieces"], weights[: len(part["pieces"][0])])
        branches = [
            (f"{x} < {end!r}", _horner(x, start, end - start, powers))
            for start, end, powers in zip(edges, edges[1:], pieces, strict=False)
            if start < end
        ]
        if not isinstance(of, str):  # another part's feature stays within the edges
            last = f"{x} >= {edges[-2]!r}", branches[-1][1]
            return case([*branches[:-1], last]) if len(branches) > 1 else last[1]
        below = f"{x} <= {edges[0]!r}", constant(pieces[0, 0])
        return case([below, *branches, (f"{x} >= {edges[-1]!r}", constant(pieces[-1].sum()))])

    def _lookup(self, part: Part, weights: Floats) -> str:
        x = self._category(part) if part["case"] else self._number(part["column"])
        literal = self._dialect.string if part["case"] else repr
        keys_by_result, branches = defaultdict(list), []
        for key, features in zip(part["keys"], part["features"], strict=True):
            result = constant(sum(weights[n] * v for n, v in features)) if features else "NULL"
            if key is None:
                branches.append((f"{x} IS NULL", result))
            else:
                keys_by_result[result].append(literal(key))
        branches += [(among(x, keys), result) for result, keys in keys_by_result.items()]
        otherwise = part["otherwise"] and self.weighted(part["otherwise"], weights)
        return case(branches, otherwise) if otherwise else self._as_double(case(branches))

    def _product(self, part: Part, weights: Floats) -> str:
        by_first = defaultdict(list)
        for (j, k), weight in zip(part["pairs"], weights, strict=False):
            by_first[j].append(f"{constant(weight)} * {self._feature(part['second'], k, 'shape')}")
        products = [
            f"{self._feature(part['first'], j, 'shape')} * ({total(own)})"
            for j, own in by_first.items()
        ]
        return total(products, "\n  ") if products else self._as_double("NULL")

    def _as_double(self, expression: str) -> str:
        """Bare numbers would be decimals, which are slow."""
        return f"CAST({expression} AS {self._dialect.double})"

    def _feature(self, part: Part, n: int, noun: str) -> str:
        def written() -> str:
            return self.weighted(part, np.eye(1, _width(part), n)[0])

        column, depth = _origin(part)
        noun = "cosine" if (noun, depth) == ("position", 2) else noun
        name = f"{column} {noun} {n + 1}" if noun == "shape" else f"{column} {noun}"
        if id(part) not in self._keys:  # equal parts share their features
            self._keys[id(part)] = json.dumps(part)
        return self._once((self._keys[id(part)], n), f"features_{depth}", name, written)

    def _number(self, column: str) -> str:
        holds = self._columns[column]["reading"]["holds"]
        read = number_cell(self._dialect, self._cell(column), column, holds)
        return self._once(column, "cells", f"{column} value", lambda: read)

    def _category(self, part: Part) -> str:
        column = part["column"]
        read = category_text(self._dialect, self._cell(column), part["case"])
        text = self._once(column, "cells", f"{column} text", lambda: read)
        if (key := category_key(self._dialect, text, part)) == text:
            return text
        return self._once(key, "features_0", f"{column} value", lambda: key)

    def _cell(self, column: str) -> str:
        return f"{SOURCE}.{self._dialect.identifier(column)}"

    def _once(self, what: Hashable, step: str, name: str, written: Callable[[], str]) -> str:
        if (key := (step, what)) not in self._names:
            self._names[key] = self._steps.add(step, name, written())
        return self._names[key]


def _origin(part: Part) -> tuple[str, int]:
    """Return the column that a part reads, and through how many steps."""
    if part["kind"] == "lookup":
        return _origin(part["otherwise"]) if part["otherwise"] else (part["column"], 1)
    column, depth = (part["of"], 0) if isinstance(part["of"], str) else _origin(part["of"])
    return column, depth + 1


def _width(part: Part) -> int:
    if part["kind"] == "polynomial":
        return len(part["pieces"][0])
    own = max((n + 1 for features in part["features"] for n, _ in features), default=0)
    return max(own, _width(part["otherwise"])) if part["otherwise"] else own


def _horner(x: str, start: float, width: float, powers: Floats) -> str:
    """Write one piece, in powers of the distance from its start."""
    distance = f"({total([x, repr(-start)])})" if start else x
    powers = powers[: max(np.flatnonzero(powers), default=0) + 1]
    with np.errstate(all="ignore"):
        *lower, result = map(constant, powers / width ** np.arange(len(powers)))
    for n, coefficient in enumerate(reversed(lower)):
        result = total([coefficient, f"({result}) * {distance}" if n else f"{result} * {distance}"])
    return result
