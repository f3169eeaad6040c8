"""What a user can say about a data file, to overrule a guess."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

from maxent_core.base import docstrings
from maxent_core.base.errors import Cure, InputError, flag, quoted
from maxent_core.config import parsers

# The options that decide how a file becomes cells and numbers, as opposed to roles and splits.
READING = (
    *("format", "encoding", "sheet", "records", "separator", "quote"),
    *("skip_rows", "header", "header_rows", "decimal", "date_order", "last_year"),
)
FORMATS = ("csv", "xlsx", "parquet", "json", "fasttext", "rasa", "arff", "libsvm", "zip")
SEPARATORS = ("comma", "semicolon", "tab", "pipe", "space", "none")
QUOTES = ("double", "single", "none")
DATE_ORDERS = ("dmy", "mdy")
MULTI_LABEL = ("first", "each", "drop", "whole")


def _option(default: Any, metavar: str | None, help: str, parse: Any = str) -> Any:
    return field(default=default, metadata={"metavar": metavar, "help": help, "parse": parse})


def _columns(help: str) -> Any:
    return _option((), "COL", f"{help} May be repeated.", _names)


def _names(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value))


def _conditions(value: Any) -> tuple[str, ...]:
    if not all("=" in condition[1:] for condition in _names(value)):
        raise ValueError("a column and a value, such as answer=accept")
    return _names(value)


def _separator(value: Any) -> str:
    marks = {",": "comma", ";": "semicolon", "\t": "tab", "\\t": "tab", "|": "pipe", " ": "space"}
    return parsers.choice(*SEPARATORS)(marks.get(str(value), value))


@dataclass(frozen=True, kw_only=True, repr=False)
class DataOptions:
    """How to read a data file, where a guess needs to be overruled.

    Each option is also a flag. One that is None is guessed from the file, or has no effect.

    Parameters
    ----------
    {parameters}

    Examples
    --------
    >>> from maxent_core import DataOptions, load_dataset
    >>> load_dataset("tickets", DataOptions(ignore="plan")).roles["plan"]
    'ignored'
    """

    label: str | None = _option(None, "COL", "The column to predict.")
    new_label: str | None = _option(
        None, "COL", "For a file with no label column: add an empty one of this name, to fill in."
    )
    text: tuple[str, ...] = _columns("A column of free text.")
    number: tuple[str, ...] = _columns("A column of numbers.")
    category: tuple[str, ...] = _columns("A column of categories.")
    ignore: tuple[str, ...] = _columns("A column to leave out.")
    group: str | None = _option(
        None,
        "COL",
        "Rows that share this column's value stay on one side of every split. An id that recurs "
        "is taken for it, unless this is none.",
    )
    weight: str | None = _option(
        None,
        "COL",
        "A column of relative weights, such as a survey's. Their scale changes nothing.",
    )
    frequency: str | None = _option(
        None, "COL", "A column of counts: each row stands for that many identical rows."
    )
    split_by_time: str | None = _option(
        None, "COL", "Train on the earliest rows by this column, and test on the latest."
    )
    off_topic_label: str | None = _option(
        None, "LABEL", "This label is no class: from its rows the model learns when to abstain."
    )
    missing_label: str | None = _option(
        None,
        "LABEL",
        "This label, such as -1, marks rows that have none. With blank, no label does.",
    )
    where: tuple[str, ...] = _option(
        (), "COL=VALUE", "Keep only the rows with this value. May be repeated.", _conditions
    )
    shots: int | None = _option(
        None, "N", "Keep only this many training rows per class.", parsers.whole(0, 1_000_000)
    )
    labels_optional: bool = _option(
        False,
        None,
        "Accept data with no labels, or with one class. It is on whenever keywords or an earlier "
        "model are given.",
        parsers.switch,
    )
    seed: int = _option(
        0,
        "N",
        "Fixes which rows the split, and any shots, draw at random.",
        parsers.whole(0, 2**32 - 1),
    )
    format: str | None = _option(
        None, "NAME", f"The file's format: {', '.join(FORMATS)}.", parsers.choice(*FORMATS)
    )
    sheet: str | None = _option(None, "NAME", "The sheet of a workbook.")
    records: str | None = _option(
        None, "PATH", "The list in a JSON file that holds the rows, such as intents[].examples."
    )
    encoding: str | None = _option(None, "NAME", "The text encoding, such as utf-8 or cp1252.")
    separator: str | None = _option(
        None,
        "NAME",
        "What separates the cells: comma, semicolon, tab, pipe, space or none.",
        _separator,
    )
    quote: str | None = _option(
        None, "|".join(QUOTES), "The quotation mark around cells.", parsers.choice(*QUOTES)
    )
    skip_rows: int | None = _option(
        None, "N", "How many rows stand above the table.", parsers.whole(0, 1_000_000)
    )
    header: bool | None = _option(
        None, None, "Whether the first row names the columns.", parsers.switch
    )
    header_rows: int | None = _option(
        None, "N", "How many rows the header has.", parsers.whole(0, 20)
    )
    decimal: str | None = _option(
        None, "point|comma", "The decimal mark of numbers.", parsers.choice("point", "comma")
    )
    date_order: str | None = _option(
        None,
        "|".join(DATE_ORDERS),
        "Whether the day or the month comes first in dates such as 02/05/2024.",
        parsers.choice(*DATE_ORDERS),
    )
    last_year: int | None = _option(
        None,
        "YEAR",
        "The latest year that two digits can stand for: with 2020, 03/04/55 is in 1955.",
        parsers.whole(1100, 2999),
    )
    multi_label: str | None = _option(
        None,
        "|".join(MULTI_LABEL),
        "For rows with several labels: keep the first, train on each and count any as right, "
        "drop the rows, or take each cell as one whole label.",
        parsers.choice(*MULTI_LABEL),
    )
    merge_labels: bool = _option(
        True,
        None,
        "Merge labels that differ only in case or surrounding spaces, and match those that another "
        "file or an earlier model spells in another way.",
        parsers.switch,
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            if (value := getattr(self, option.name)) is None:
                continue
            try:
                object.__setattr__(self, option.name, option.metadata["parse"](value))
            except ValueError as error:
                name = flag(option.name)
                raise InputError(f"{name} must be {error}, not {quoted(value)}.") from None
        if self.new_label is not None and self.label not in (None, self.new_label):
            raise InputError(
                f"The labels can't be in {quoted(self.label)} and in a new column. Choose one.",
                Cure("new_label"),
            )

    def __repr__(self) -> str:
        return f"DataOptions({', '.join(f'{n}={v!r}' for n, v in self.changes().items())})"

    def conditions(self) -> dict[str, list[str]]:
        """`where` by column: a row is kept if each of these columns has one of its values."""
        wanted: dict[str, list[str]] = {}
        for column, _, value in (condition.partition("=") for condition in self.where):
            wanted.setdefault(column.strip(), []).append(value.strip())
        return wanted

    def row_options(self) -> dict[str, str]:
        """Return those that are set and say what a row stands for, in any file of such rows."""
        names = ("group", "weight", "frequency", "off_topic_label", "missing_label", "multi_label")
        return {name: value for name, value in self.changes().items() if name in names}

    def changes(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {option.name: (getattr(self, option.name), option) for option in fields(self)}
        return {name: value for name, (value, option) in values.items() if value != option.default}


def _documented(option: Field[Any]) -> str:
    choices = (option.metadata["metavar"] or "").split("|")
    kind = docstrings.type_of(option, choices if len(choices) > 1 else ())
    meaning = option.metadata["help"].removesuffix(" May be repeated.")
    return docstrings.entry(option.name, kind, option.default, meaning)


docstrings.fill_parameters(DataOptions, map(_documented, fields(DataOptions)))


@dataclass(frozen=True)
class Origin:
    """How a data set was loaded, so that it can be loaded again."""

    data: str
    options: DataOptions = field(default_factory=DataOptions)
    dev: str | None = None
    test: str | None = None
    # Further training files.
    more: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: str, options: DataOptions, others: Mapping[str, str]) -> "Origin":
        """`others` names the other files by part: "dev", "test", or any other for training."""
        more = tuple(name for part, name in others.items() if part not in ("dev", "test"))
        return cls(data, options, others.get("dev"), others.get("test"), more)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any] | None) -> "Origin | None":
        """The inverse of `dataclasses.asdict`."""
        if not values:
            return None
        options, more = DataOptions(**values["options"]), tuple(values.get("more", ()))
        return cls(**{**values, "options": options, "more": more})
