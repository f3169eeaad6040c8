"""Open a zip in memory, within the limits. Nothing is ever extracted to disk."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from maxent_core.base import limits
from maxent_core.base.errors import InputError, quoted
from maxent_core.reading.source import Source

MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_NAME_IS_UTF8 = 0x800
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(RuntimeError, ValueError, OverflowError),
)


@contextmanager
def open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    subject = f"The archive {quoted(source.name)}"
    content = source.read()
    # Each member has one such mark in the archive's index, which is slow to read.
    limits.FILES.check(content.count(b"PK\x01\x02"), subject)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile gives no member more bytes than it declares, so the sum is a true bound.
            limits.UNPACKED_BYTES.check(sum(e.file_size for e in archive.infolist()), subject)
            yield archive
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{quoted(source.name)} is damaged, cut off or protected by a password. Save it again."
        ) from error


def member_name(entry: zipfile.ZipInfo) -> str:
    """Unix tools write UTF-8 without saying so, and zipfile then takes it for code page 437."""
    if not entry.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)
