"""What a user can say about a data file, to overrule a guess."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from maxent_core.base.errors import InputError, quoted
from maxent_core.config import parsers

# The options that decide how a file becomes cells and numbers, as opposed to roles and splits.
READING = ("format", "encoding", "sheet", "separator", "header", "decimal")
FORMATS = ("csv", "xlsx", "parquet", "json", "fasttext", "rasa", "arff", "libsvm", "zip")
SEPARATORS = ("comma", "semicolon", "tab", "pipe", "space", "none")


def _option(default: Any, metavar: str | None, help: str, parse: Any = str) -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": help, "parse": parse})


def _columns(help: str) -> Any:
    return _option((), "COL", f"{help} May be repeated.", _names)


def _names(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value))


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    """Each field is also a flag. `seed` is shared with the training settings' flag."""

    label: str | None = _option(None, "COL", "The column to predict.")
    text: tuple[str, ...] = _columns("A column of free text.")
    number: tuple[str, ...] = _columns("A column of numbers.")
    category: tuple[str, ...] = _columns("A column of categories.")
    ignore: tuple[str, ...] = _columns("A column to leave out.")
    group: str | None = _option(
        None, "COL", "Rows that share this column's value stay on one side of every split."
    )
    shots: int | None = _option(
        None, "N", "Keep only this many training rows per class.", parsers.whole(1, 1_000_000)
    )
    seed: int = _option(0, "N", "Fixes the split and the shots.", parsers.whole(0, 2**32 - 1))
    format: str | None = _option(
        None, "NAME", f"The file's format: {', '.join(FORMATS)}.", parsers.choice(*FORMATS)
    )
    sheet: str | None = _option(None, "NAME", "The sheet of a workbook.")
    encoding: str | None = _option(None, "NAME", "The text encoding, such as utf-8 or cp1252.")
    separator: str | None = _option(
        None,
        "NAME",
        "What separates the cells: comma, semicolon, tab, pipe, space or none.",
        parsers.choice(*SEPARATORS),
    )
    header: bool | None = _option(
        None, None, "Whether the first row names the columns.", parsers.switch
    )
    decimal: str | None = _option(
        None, "point|comma", "The decimal mark of numbers.", parsers.choice("point", "comma")
    )
    multi_label: str | None = _option(
        None,
        "first|drop",
        "For rows with several labels: keep the first, or drop the rows.",
        parsers.choice("first", "drop"),
    )
    merge_labels: bool = _option(
        True, None, "Merge labels that differ only in case or surrounding spaces.", parsers.switch
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            if (value := getattr(self, option.name)) is None:
                continue
            try:
                object.__setattr__(self, option.name, option.metadata["parse"](value))
            except ValueError as error:
                name = option.name.replace("_", "-")
                raise InputError(f"--{name} must be {error}, not {quoted(value)}.") from None

    def changes(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {option.name: (getattr(self, option.name), option) for option in fields(self)}
        return {name: value for name, (value, option) in values.items() if value != option.default}


@dataclass(frozen=True)
class Origin:
    """How a data set was loaded, so that it can be loaded again."""

    data: str
    options: DataOptions = field(default_factory=DataOptions)
    dev: str | None = None
    test: str | None = None

    @classmethod
    def from_dict(cls, values: Mapping[str, Any] | None) -> "Origin | None":
        """The inverse of `dataclasses.asdict`."""
        return cls(**{**values, "options": DataOptions(**values["options"])}) if values else None
