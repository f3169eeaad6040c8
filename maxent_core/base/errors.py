"""The one error that users are meant to see, and helpers for wording it."""

from collections.abc import Iterable
from dataclasses import dataclass


def flag(name: str) -> str:
    """Python keeps the word "class" for itself, so that one setting has a longer name."""
    return "--class" if name == "target_class" else "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Cure:
    """A setting or option that mends a fault, with the value to give it if one is known."""

    name: str
    value: str | None = None

    def __str__(self) -> str:
        return flag(self.name) if self.value is None else f"{flag(self.name)} {self.value}"


def with_cures(message: str, *cures: object) -> str:
    """The message with the cures in brackets, at the end of its last sentence."""
    return f"{message.removesuffix('.')} ({', '.join(map(str, cures))})." if cures else message


class InputError(ValueError):
    """Data or settings that can't be used. It is a `ValueError`.

    Its text names the cause and the cure. A cure is spelled as a flag: `--skip-rows` is `skip_rows`
    in Python.

    Attributes
    ----------
    message : str
        The text without the flags.
    cures : tuple
        The settings or options that would mend it. Each has a `name`, and a `value` if one is
        known.

    Examples
    --------
    >>> from maxent_core import Config, InputError
    >>> try:
    ...     Config(knots=0)
    ... except InputError as error:
    ...     print(error.cures[0].name)
    knots
    """

    def __init__(self, message: str, *cures: Cure) -> None:
        super().__init__(with_cures(message, *cures))
        self.message, self.cures = message, cures


def quoted(value: object, longest: int = 60) -> str:
    """A user's value, set off from the sentence around it and cut to a readable length."""
    text = " ".join(str(value).splitlines())
    return f'"{text[:longest]}…"' if len(text) > longest else f'"{text}"'


def listing(items: Iterable[object], most: int = 5) -> str:
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def quoted_listing(items: Iterable[object], most: int = 5) -> str:
    return listing(map(quoted, items), most)


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """Every count in a sentence goes through this. A verb can too: "row is", "rows are"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
