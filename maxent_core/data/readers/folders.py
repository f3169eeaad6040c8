"""A folder or zip with one sub-folder per class, and a text in each file."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

from maxent_core.base import limits
from maxent_core.base.errors import InputError, counted, quoted, quoted_listing
from maxent_core.data.names import SPLIT_WORDS
from maxent_core.data.options import DataOptions
from maxent_core.data.readers import archives
from maxent_core.data.source import Source
from maxent_core.data.table import Table, make_cells

Parts = tuple[str, ...]
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")


def recognises(source: Source, start: str) -> bool:
    return source.head.startswith(archives.MAGIC)


def _parts(name: str) -> Parts:
    """Empty for folders and hidden files."""
    path = name.replace("\\", "/")
    parts = tuple(part for part in path.split("/") if part not in ("", ".", ".."))
    is_litter = any(part.startswith(".") or part in _LITTER for part in parts)
    return () if is_litter or path.endswith("/") else parts


def only_file(source: Source) -> Source | None:
    """The file in a zip that holds just one, such as a zipped CSV."""
    with archives.open_zip(source) as archive:
        entries = [entry for entry in archive.infolist() if _parts(entry.filename)]
        if len(entries) != 1:
            return None
        inner = Source(_parts(entries[0].filename)[-1], archives.read_member(archive, entries[0]))
    return Source(inner.name, inner.read())


def read(source: Source, options: DataOptions) -> Table:
    with archives.open_zip(source) as archive:
        if "mimetype" in archive.namelist():
            raise InputError(
                f"{quoted(source.name)} is an OpenDocument file. Save it as xlsx or CSV."
            )
        files = {
            parts: partial(archives.read_member, archive, entry)
            for entry in archive.infolist()
            if (parts := _parts(entry.filename))
        }
        return _table(source.name, files, options)


def read_folder(folder: Path, options: DataOptions) -> Table:
    subject = f"The folder {quoted(folder.resolve().name)}"
    found = list(islice((p for p in folder.rglob("*") if p.is_file()), limits.FILES.most + 1))
    limits.FILES.check(len(found), subject)
    paths = {parts: p for p in found if (parts := _parts(p.relative_to(folder).as_posix()))}
    limits.UNPACKED_BYTES.check(sum(path.stat().st_size for path in paths.values()), subject)
    files = {parts: Source.from_path(path).read for parts, path in paths.items()}
    return _table(folder.resolve().name, files, options)


def _table(name: str, files: Mapping[Parts, Callable[[], bytes]], options: DataOptions) -> Table:
    limits.NESTING.check(max(map(len, files), default=0), f"A path in {quoted(name)}")
    # Folders that wrap everything say nothing; a README beside the classes is no example.
    top = 0
    while len({p[top] for p in files if len(p) > top + 1}) == 1 and any(
        len(p) > top + 2 for p in files
    ):
        top += 1
    has_splits = all(p[top].lower() in SPLIT_WORDS for p in files if len(p) > top + 1) and any(
        len(p) > top + 2 for p in files
    )
    depth = top + has_splits
    rows, skipped = [], []
    for parts in sorted(files):
        path = "/".join(parts[top:] or parts)
        text = _text(Source(path, files[parts]()), options) if len(parts) > depth + 1 else None
        if text is None:
            skipped.append(path)
        else:
            rows.append([text, parts[depth], path, *[parts[top]] * has_splits])
    if not rows:
        raise InputError(
            f"{quoted(name)} has no sub-folders of text files. Give each class a folder, with a "
            "file for each example; or give one table on its own."
        )
    columns = ["text", "label", "file", *["split"] * has_splits]
    notices = []
    if skipped:
        notices.append(
            f"Skipped {counted(len(skipped), 'file')} outside the class folders or without "
            f"plain text: {quoted_listing(skipped)}."
        )
    cells = make_cells(name, columns, rows, range(1, len(rows) + 1))
    return Table(name, cells, {"text": "text", "file": "ignored"}, notices=tuple(notices))


def _text(file: Source, options: DataOptions) -> str | None:
    if file.head.startswith((*archives.MAGIC, b"%PDF")) or "\0" in file.start(options.encoding):
        return None
    text = file.text(options.encoding)
    limits.TEXT_LENGTH.check(len(text), f"The file {quoted(file.name)}")
    return text
