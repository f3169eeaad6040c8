"""A folder or zip with one sub-folder per class, and a text in each file."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

from maxent_core.base import limits
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.reading.names import SPLIT_WORDS
from maxent_core.reading.options import DataOptions
from maxent_core.reading.readers import archives, json_records
from maxent_core.reading.source import Source
from maxent_core.reading.table import Table, make_cells

Parts = tuple[str, ...]
_DATA_SUFFIXES = (".csv", ".tsv", ".yml", ".yaml", ".xml", ".arff", ".toml", ".rels", ".lu")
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
        entries = [entry for entry in archive.infolist() if _parts(archives.member_name(entry))]
        if len(entries) != 1:
            return None
        name = _parts(archives.member_name(entries[0]))[-1]
        inner = Source(name, archives.read_member(archive, entries[0]))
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
            if (parts := _parts(archives.member_name(entry)))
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


def _split_of(folder: str) -> str | None:
    """The split that a name such as "test" or "20news-bydate-train" stands for."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", folder).lower())
    splits = {SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS}
    return splits.pop() if len(splits) == 1 else None


def _unwrapped(paths: list[Parts]) -> int:
    """How many folders wrap everything, and so say nothing. A README beside them is no example."""
    top = 0
    while len({p[top] for p in paths if len(p) > top + 1}) == 1 and any(
        len(p) > top + 2 for p in paths
    ):
        top += 1
    return top


def _places(paths: list[Parts], top: int) -> dict[Parts, list[str]]:
    """The class of each file that has one, and then its split, if the folders give splits."""
    folders = {p[top] for p in paths if len(p) > top + 1}
    deep = {p[top] for p in paths if len(p) > top + 2}
    splits = {folder: split for folder in folders if (split := _split_of(folder))}
    has_both = (
        "train" in splits.values() and len(set(splits.values())) > 1 and splits.keys() <= deep
    )
    if not (has_both or (deep and splits.keys() == folders)):
        return {p: [p[top]] for p in paths if len(p) > top + 1}
    places: dict[Parts, list[str]] = {}
    for folder, split in splits.items():
        own = [p for p in paths if len(p) > top + 1 and p[top] == folder]
        # As in train/train/CLASS, which unpacking an archive leaves.
        is_doubled = all(len(p) > top + 3 and p[top + 1] == folder for p in own)
        depth = top + (2 if is_doubled else 1)
        places |= {p: [p[depth], split] for p in own if len(p) > depth + 1}
    return places


def _table(name: str, files: Mapping[Parts, Callable[[], bytes]], options: DataOptions) -> Table:
    limits.NESTING.check(max(map(len, files), default=0), f"A path in {quoted(name)}")
    top = _unwrapped(list(files))
    places = _places(list(files), top)
    rows, skipped = [], []
    data_files: Counter[str] = Counter()
    for parts in sorted(files):
        path = "/".join(parts[top:] or parts)
        file = Source(path, files[parts]()) if parts in places else None
        text = None if file is None else _text(file, options)
        if file is None or text is None:
            skipped.append(path)
        else:
            label, *split = places[parts]
            rows.append([text, label, path, *split])
            data_files[label] += file.suffix in _DATA_SUFFIXES or json_records.recognises(
                file, text
            )
    if not rows:
        raise InputError(
            f"{quoted(name)} has no sub-folders of text files. Give each class a folder, with a "
            "file for each example; or give one table on its own."
        )
    sizes = Counter(row[1] for row in rows)
    if not options.format and (odd := [f for f in sizes if data_files[f] > sizes[f] / 2]):
        raise InputError(
            f"In {quoted(name)}, the files in {quoted_listing(odd)} hold data, such as JSON or "
            "tables, and not one text each. Give the files with the examples on their own. If each "
            "folder is a class and each file an example, name the format.",
            Cure("format", "zip"),
        )
    columns = ["text", "label", "file", "split"][: len(rows[0])]
    notices = []
    if skipped:
        notices.append(
            Notice(
                "files-skipped",
                f"Skipped {counted(len(skipped), 'file')} outside the class folders or without "
                f"plain text: {quoted_listing(skipped)}.",
            )
        )
    cells = make_cells(name, columns, rows, range(1, len(rows) + 1))
    return Table(
        name, cells, {"text": "text"}, {"file": "it holds file names"}, notices=tuple(notices)
    )


def _text(file: Source, options: DataOptions) -> str | None:
    if file.head.startswith((*archives.MAGIC, b"%PDF")) or "\0" in file.start(options.encoding):
        return None
    text = file.text(options.encoding)
    limits.TEXT_LENGTH.check(len(text), f"The file {quoted(file.name)}")
    return text
