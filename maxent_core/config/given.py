"""A file that a setting names. It is known by its content, so a run outlives the file."""

import base64
import csv
import hashlib
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from maxent_core.base import limits, paths
from maxent_core.base.errors import InputError, quoted

# The keywords that are the words of the classes' names.
NAMES = "names"
# The sample that comes with keywords and unlabelled texts, for which its name stands.
SAMPLE = "call_routing"
_REFERENCE = re.compile(r"(.*)@([0-9a-f]{24})", re.DOTALL)
_may_read_paths = True


def forbid_paths() -> None:
    """For a shared server, where no visitor may name one of its files."""
    global _may_read_paths
    _may_read_paths = False


@dataclass(frozen=True)
class GivenFile:
    """Saved settings hold only its reference, "name@digest". The run store holds its content."""

    name: str = field(compare=False)
    digest: str
    content: bytes | Callable[[], bytes | None] | None = field(
        default=None, compare=False, repr=False
    )

    @classmethod
    def of(cls, name: str, content: bytes) -> "GivenFile":
        return cls(name, hashlib.sha256(content).hexdigest()[:24], content)

    @classmethod
    def of_rows(cls, name: str, rows: Iterable[Iterable[object]]) -> "GivenFile":
        """As CSV, with the header first among the `rows`."""
        text = io.StringIO()
        csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
        return cls.of(name, text.getvalue().encode())

    def __str__(self) -> str:
        return f"{self.name}@{self.digest}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process can't reach the run store, so the content goes along."""
        return GivenFile, (self.name, self.digest, self.at_hand())

    @property
    def title(self) -> str:
        return PurePath(self.name).name

    def at_hand(self) -> bytes | None:
        return self.content() if callable(self.content) else self.content

    def packed(self) -> str | None:
        """Return the content as JSON can hold it."""
        return None if (content := self.at_hand()) is None else base64.b64encode(content).decode()

    @classmethod
    def unpacked(cls, reference: str, packed: str | None) -> "GivenFile":
        """Return the file of this reference, with the content that `packed` gave."""
        name, digest = reference.rsplit("@", 1)
        return (
            cls.of(name, base64.b64decode(packed, validate=True)) if packed else cls(name, digest)
        )

    def read(self) -> bytes:
        if (content := self.at_hand()) is None:
            raise InputError(
                f"The settings name {quoted(self.title)}, which is not at hand. Give it again."
            )
        return content


def _file(value: Any, from_python: Callable[[Any], GivenFile], most: str) -> GivenFile | None:
    if value is None or isinstance(value, GivenFile):
        return value
    if not isinstance(value, str | os.PathLike):
        try:
            return from_python(value)
        except (TypeError, AttributeError):
            raise ValueError("a file") from None
    if (name := os.fspath(value).strip()).lower() in ("", "none"):
        return None
    if reference := _REFERENCE.fullmatch(name):
        return GivenFile(reference[1], reference[2])
    if not _may_read_paths:
        raise InputError("On a shared server no setting may name a file. Upload it instead.")
    try:
        if not Path(name).is_file():
            raise InputError(f"There is no file {quoted(name, 200)}. Check the name.")
        getattr(limits, most).check(Path(name).stat().st_size, f"The file {quoted(name)}")
        return GivenFile.of(name, Path(name).read_bytes())
    except OSError as error:
        raise InputError(f"Can't read {quoted(name, 200)}: {error.strerror}.") from error


def _sample(value: Any, part: str) -> GivenFile | None:
    if not (isinstance(value, str) and value.strip() == SAMPLE):
        return None
    file = paths.app_folder() / "sample_data" / f"{SAMPLE}_{part}.csv"
    return GivenFile.of(SAMPLE, file.read_bytes())


def _frame(name: str, frame: Any) -> GivenFile:
    return GivenFile.of(name, frame.to_csv(index=False, lineterminator="\n").encode())


def keywords(value: Any) -> GivenFile | str | None:
    """Also "names", a DataFrame, or a mapping from each class to its keywords."""

    def from_python(given: Any) -> GivenFile:
        if not isinstance(given, Mapping):
            return _frame("keywords.csv", given)
        rows = [
            (str(label), words if isinstance(words, str) else ", ".join(map(str, words)))
            for label, words in given.items()
        ]
        return GivenFile.of_rows("keywords.csv", [("label", "keywords"), *rows])

    if isinstance(value, str) and value.strip().lower() == NAMES:
        return NAMES
    return _sample(value, "keywords") or _file(value, from_python, "FILE_BYTES")


def weights(value: Any) -> GivenFile | None:
    """Also a DataFrame with a column per class, or a mapping from class to feature to weight."""

    def from_python(given: Any) -> GivenFile:
        if not isinstance(given, Mapping):
            named = given if "feature" in given.columns else given.reset_index(names="feature")
            return _frame("weights.csv", named)
        features = dict.fromkeys(name for own in given.values() for name in own)
        rows = [(str(n), *(float(own.get(n, 0)) for own in given.values())) for n in features]
        return GivenFile.of_rows("weights.csv", [("feature", *map(str, given)), *rows])

    return _file(value, from_python, "FILE_BYTES")


def curves(value: Any) -> GivenFile | None:
    """Also a DataFrame."""
    return _file(value, lambda given: _frame("curves.csv", given), "FILE_BYTES")


def pins(value: Any) -> GivenFile | None:
    """Also a DataFrame, or a mapping from each text to its label."""

    def from_python(given: Any) -> GivenFile:
        if isinstance(given, Mapping):
            return pin_file(({"text": str(text)}, str(label)) for text, label in given.items())
        # JSON holds numbers as such, whatever decimal mark the training file has.
        how = {"date_format": "iso", "double_precision": 15, "force_ascii": False}
        return GivenFile.of(
            "pins.jsonl", given.to_json(orient="records", lines=True, **how).encode()
        )

    if isinstance(value, Sized) and not len(value):
        return None
    return _file(value, from_python, "FILE_BYTES")


def pin_file(pinned: Iterable[tuple[Mapping[str, Any], str]], name: str = "pins") -> GivenFile:
    """Write pairs of a row's cells and its label as JSON Lines."""
    lines = []
    for row, label in pinned:
        key = "pinned label" if "label" in map(str.casefold, row) else "label"
        lines.append(json.dumps({**row, key: label}, ensure_ascii=False) + "\n")
    return GivenFile.of(f"{PurePath(name).stem}.jsonl", "".join(lines).encode(errors="replace"))


def texts(value: Any) -> GivenFile | None:
    """Also a DataFrame, or a list of texts."""

    def from_python(given: Any) -> GivenFile:
        if hasattr(given, "columns"):
            return _frame("unlabelled.csv", given)
        return GivenFile.of_rows("unlabelled.csv", [["text"], *([str(text)] for text in given)])

    return _sample(value, "unlabelled") or _file(value, from_python, "FILE_BYTES")


def model(value: Any) -> GivenFile | None:
    def from_python(given: Any) -> GivenFile:
        raise ValueError("the path of a model file, as save_model writes")

    return _file(value, from_python, "MODEL_BYTES")
