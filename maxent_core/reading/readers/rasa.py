"""Rasa's NLU training data in YAML, through PyYAML."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.reading.options import DataOptions
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table, make_cells

# [low](priority), [urgent]{"entity": …} and [both][{…}, {…}] leave only their words.
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\])")


def recognises(source: Source, start: str) -> bool:
    return source.suffix in (".yml", ".yaml") or bool(re.search(r"(?m)^nlu:\s*\n\s*[-#]", start))


def read(source: Source, options: DataOptions) -> Table:
    import yaml  # slow to import

    # The base loader builds only strings, lists and maps: an intent "yes" stays a word.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    name, text = quoted(source.name), source.text(options.encoding)
    limits.ROWS.check(source.filled_lines(), f"The file {name}")
    try:
        _check_shape(yaml.parse(text, loader), name)
        documents = list(yaml.load_all(text, loader))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        if "nesting" in str(problem):  # the parser looks ahead, and has a limit of its own
            raise limits.NESTING.refusal(f"The file {name}") from error
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(
            f"{name} is not valid YAML{where}: {problem}. Indent with spaces."
        ) from error
    blocks = [b for d in documents if isinstance(d, dict) for b in _as_list(d.get("nlu"))]
    rows = list(islice(_rows(blocks, name), limits.ROWS.most + 1))
    if not rows:
        raise InputError(f'{name} has no "nlu" list of intents with examples, as Rasa writes it.')
    cells = make_cells(source.name, ["text", "intent"], rows, range(1, len(rows) + 1))
    return Table(source.name, cells)


def _check_shape(events: Iterator[Any], name: str) -> None:
    """The loader recurses, and an alias can repeat a block without end; the parser does neither."""
    import yaml

    depth = 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        limits.NESTING.check(depth, f"The file {name}")
        if isinstance(event, yaml.AliasEvent):
            raise InputError(
                f"{name} uses the YAML alias {quoted(event.anchor)}. Write it out in full."
            )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _rows(blocks: list[Any], name: str) -> Iterator[list[str]]:
    for block in blocks:
        # Synonyms, regular expressions and lookup tables have examples too, but no intent.
        if not isinstance(block, dict) or not isinstance(intent := block.get("intent"), str):
            continue
        examples = block.get("examples", "")
        if isinstance(examples, str):
            lines = (line.strip() for line in examples.split("\n"))
            examples = [line.removeprefix("-") for line in lines if line and line[0] != "#"]
        for example in examples if isinstance(examples, list) else [None]:
            text = example.get("text") if isinstance(example, dict) else example
            if not isinstance(text, str):
                raise InputError(
                    f"An example of {quoted(intent)} in {name} is not text. "
                    'Write "examples: |", and under it one "- example" a line.'
                )
            yield [_ENTITY.sub(r"\1", text).strip(), intent]
