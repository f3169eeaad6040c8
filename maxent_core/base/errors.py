"""The one error that users are meant to see, and helpers for wording it."""

from collections.abc import Iterable


class InputError(ValueError):
    """Data or settings that can't be used. The message names the cause and the cure."""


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
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
