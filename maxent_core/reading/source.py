"""A file on disk or in memory, gzipped or not, as bytes and as text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any

import chardet

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, quoted

# What Windows and spreadsheets write. Among all that chardet knows, short files often go astray.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949"),
)
_GZIP = b"\x1f\x8b"
_BLOCK = 1 << 23
_START = 1 << 16


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    content: bytes | Path

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        return cls(Path(path).name, Path(path))

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        try:
            content = self.content
            with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
                is_gzip = file.read(2) == _GZIP
                file.seek(0)
                yield gzip.GzipFile(fileobj=file) if is_gzip else file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(
                f"{quoted(self.name)} is a damaged or cut-off gzip file. Compress it again."
            ) from error
        except OSError as error:
            raise InputError(f"Can't read {quoted(self.name)}: {error.strerror}.") from error

    @cached_property
    def head(self) -> bytes:
        with self.open() as file:
            return file.read(_BLOCK)

    def read(self) -> bytes:
        """All the bytes, unpacked. The size is checked first, without holding them."""
        subject, content = f"The file {quoted(self.name)}", self.content
        if isinstance(content, bytes) and not content.startswith(_GZIP):
            return content
        with self.open() as file:
            if isinstance(content, Path):
                limits.FILE_BYTES.check(content.stat().st_size, subject)
            while file.read(_BLOCK):
                limits.UNPACKED_BYTES.check(file.tell(), subject)
            file.seek(0)
            return file.read()

    def encoding(self, chosen: str | None = None) -> str:
        return chosen or self._detected_encoding

    @cached_property
    def _detected_encoding(self) -> str:
        sample = self.content if isinstance(self.content, bytes) else self.head
        if sample.isascii() and b"\0" not in sample:  # which UTF-16 has
            return "utf-8"
        found = chardet.detect(sample, max_bytes=len(sample) or 1, include_encodings=_ENCODINGS)
        return codecs.lookup((found["encoding"] or "utf-8").replace("ascii", "utf-8")).name

    def start(self, encoding: str | None = None) -> str:
        """Enough of the text to tell its format by, whatever the bytes are."""
        name = self.encoding(encoding)
        try:
            return self.head[:_START].decode(name, "replace").removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise self._undecodable(name) from error

    def filled_lines(self) -> int:
        """Quick, and exact only past the limit on rows, which is all that it is for."""
        content = self.read()
        if (lines := content.count(b"\n")) <= limits.ROWS.most:
            return lines
        return sum(
            1 for _ in islice(filter(bytes.strip, io.BytesIO(content)), limits.ROWS.most + 1)
        )

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        """Lines that end in \\n, whatever they ended in. No other character breaks a line."""
        name = self.encoding(encoding)
        file: Any
        with self.open() as file:
            try:
                text = io.TextIOWrapper(file, encoding=name)
                # A row holds several texts, so it may be longer than the longest of them.
                longest = 4 * limits.TEXT_LENGTH.most
                for number, line in enumerate(iter(lambda: text.readline(longest), ""), 1):
                    if len(line) == longest:
                        limits.TEXT_LENGTH.check(longest, f"Line {number} of {quoted(self.name)}")
                    yield line.removeprefix("\ufeff")
            except (LookupError, UnicodeError) as error:
                raise self._undecodable(name) from error

    def text(self, encoding: str | None = None) -> str:
        name = self.encoding(encoding)
        try:
            return self.read().decode(name).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise self._undecodable(name) from error

    def _undecodable(self, encoding: str) -> InputError:
        return InputError(
            f"{quoted(self.name)} is not text in the encoding {quoted(encoding)}. "
            "Save it as UTF-8, or name its encoding.",
            Cure("encoding"),
        )
