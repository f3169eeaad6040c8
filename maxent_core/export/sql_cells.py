"""How a query reads a cell: a number, a date, a time, or a category in one of its spellings."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from maxent_core.export.sql_dialects import Dialect
from maxent_core.features.parts import Part
from maxent_core.reading.cells.dates import SECONDS_A_YEAR
from maxent_core.reading.cells.numbers import MISSING, TRUTH_VALUES
from maxent_core.reading.cells.spelling import normalise, places_by_value, value_key

# A condition, and the result where it holds.
Branch = tuple[str, str]
_QUOTED_OR_BREAK = re.compile(r"""'[^']*'|"[^"]*"|\n""")
# A double tells whole numbers apart up to about here.
_LARGEST_EXACT = 10**15


def case(branches: Iterable[Branch], otherwise: str | None = None) -> str:
    """Write a CASE with a line for each branch."""
    lines = [f"WHEN {condition} THEN {result}" for condition, result in branches]
    if not lines:
        return otherwise or "NULL"
    lines += [f"ELSE {otherwise}"] if otherwise else []
    return "CASE\n" + indented("\n".join(lines)) + "\nEND"


def indented(sql: str) -> str:
    """Indent each line, but for one that continues a quoted name or text."""
    return "  " + _QUOTED_OR_BREAK.sub(lambda own: "\n  " if own[0] == "\n" else own[0], sql)


def among(value: str, literals: list[str]) -> str:
    """Write the test that a value is one of these."""
    return (
        f"{value} = {literals[0]}" if len(literals) == 1 else f"{value} IN ({', '.join(literals)})"
    )


def number_cell(dialect: Dialect, cell: str, name: str, holds: str) -> str:
    """Write a cell's number, which is NULL for a blank. Any other cell stops the query."""
    text = dialect.text.format(cell)
    wanted = {"date": "date such as 2024-02-05", "time": "time such as 21:30"}.get(holds, "number")
    refusal = dialect.refusal.format(
        f"{dialect.string(f'Column {name} needs a {wanted}: ')} || {text}"
    )
    branches = []
    if holds in ("number", "unknown"):
        branches.append((dialect.is_number.format(cell, text), dialect.number.format(cell, text)))
        branches += [(f"LOWER({text}) = '{word}'", f"{n}.0") for word, n in TRUTH_VALUES.items()]
    if holds in ("date", "unknown"):
        years = f"1970 + {dialect.date_seconds.format(text)} / {SECONDS_A_YEAR!r}"
        branches.append((f"{text} LIKE '____-__-__%'", f"COALESCE({years}, {refusal})"))
    if holds == "time":
        hours = f"{dialect.time_seconds.format(text)} / 3600.0"
        branches.append((f"{text} LIKE '%:%'", f"COALESCE({hours}, {refusal})"))
    blanks = ", ".join(map(dialect.string, sorted(MISSING)))
    return case([*branches, (f"LOWER({text}) NOT IN ({blanks})", refusal)])


def category_text(dialect: Dialect, cell: str, letter_case: str) -> str:
    """Write a cell as trimmed text, in small letters unless the model tells cases apart."""
    text = f"COALESCE({dialect.text.format(cell)}, '')"
    return text if letter_case == "keep" else f"LOWER({text})"


def category_key(dialect: Dialect, text: str, part: Part) -> str:
    """Write the lookup's key that `category_text` stands for, or that text itself."""
    keys, by_value = part["keys"], places_by_value(part["keys"])
    places = {key: n for n, key in enumerate(keys)}
    others: dict[str, set[str]] = {}
    for spelling in _spellings(part):
        spelt = normalise(spelling, part["case"])
        if (place := places.get(spelt, by_value.get(value_key(spelt), -1))) >= 0:
            forms = {spelling} if part["case"] == "keep" else _lowered(spelling)
            others.setdefault(keys[place], set()).update(f for f in forms if f not in places)
    branches = [
        (among(text, [dialect.string(form) for form in sorted(forms)]), dialect.string(key))
        for key, forms in others.items()
        if forms
    ]
    number = dialect.number.format(text, text)
    if numbers := [
        (f"{number} = {float(value)!r}", dialect.string(keys[place]))
        for value, place in by_value.items()
        if isinstance(value, Decimal | int) and place >= 0 and abs(float(value)) < _LARGEST_EXACT
    ]:
        branches.append((dialect.is_number.format(text, text), case(numbers, text)))
    return case(branches, text)


def _spellings(part: Part) -> Iterator[str]:
    """Yield what a table may hold for a key, since SQL can't normalise text as the model does."""
    yield from part["spellings"]
    for key in part["keys"]:
        yield from (key.upper(), key.title(), key.capitalize())
        if day := re.fullmatch(r"(\d{4}-\d\d-\d\d)( 00:00:00)?", key):
            yield from (day[1], f"{day[1]} 00:00:00")
    for word in sorted({*MISSING, *TRUTH_VALUES}):
        yield from (word, word.upper(), word.title())


def _lowered(text: str) -> set[str]:
    """Return what LOWER may make of a text. SQLite's changes only A to Z."""
    letterwise = "".join(letter.lower()[0] for letter in text)
    return {text.encode().lower().decode(), letterwise, text.lower()}
