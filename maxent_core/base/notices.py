"""What the user should know beside a result."""

from collections.abc import Iterable
from typing import Any, Self

from maxent_core.base.errors import Cure, with_cures


class Notice(str):
    """A notice is its own text, with the cures spelled as flags.

    Programs and tests go by its `code`. A *grave* one says that the result is not what was asked
    for or can't be taken at face value, so every front end shows it beside the figures.
    """

    code: str
    message: str
    cures: tuple[Cure, ...]
    is_grave: bool

    def __new__(cls, code: str, message: str, *cures: Cure, is_grave: bool = False) -> Self:
        notice = super().__new__(cls, with_cures(message, *cures))
        notice.code, notice.message, notice.cures, notice.is_grave = code, message, cures, is_grave
        return notice

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.code, self.message, *self.cures

    def to_dict(self) -> dict[str, Any]:
        cures = [[cure.name, cure.value] for cure in self.cures]
        return {"code": self.code, "message": self.message, "cures": cures, "grave": self.is_grave}

    @classmethod
    def from_dict(cls, values: dict[str, Any] | str) -> "Notice":
        """Stores of the first two versions hold only the text."""
        if isinstance(values, str):
            return cls("stored", values)
        cures = (Cure(name, value) for name, value in values["cures"])
        return cls(values["code"], values["message"], *cures, is_grave=values["grave"])


def grave(notices: Iterable[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.is_grave]
