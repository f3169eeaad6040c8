"""The files in an encoder's folder."""

import json
import mmap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from maxent_core.base import paths
from maxent_core.base.errors import Cure, InputError, quoted
from maxent_core.features.encoder_recipe import DECLARING_FILES, Declarations

TOKENIZER_FILE = "tokenizer.json"


def network_places(is_quantised: bool) -> tuple[str, ...]:
    return ("onnx/model_quantized.onnx",) if is_quantised else ("onnx/model.onnx", "model.onnx")


def is_path(name: str) -> bool:
    """Whether this can only be a folder, on any system, and never a name on the hub."""
    return name.startswith((".", "~", "/")) or "\\" in name or ":" in name or name.count("/") > 1


def folders_like(name: str) -> list[Path]:
    """The folder itself, then where it would be had it moved along with the working folder."""
    parts = PureWindowsPath(name).parts if is_path(name) else ()  # which splits at both slashes
    places = [Path(name), *(Path(*parts[start:]) for start in range(1, len(parts)))]
    return list(filter(None, map(paths.folder_named, places)))


def network_in(folder: Path, places: Sequence[str]) -> Path | None:
    return next((folder / file for file in places if (folder / file).is_file()), None)


def weight_files(network: Path) -> list[Path]:
    """The files beside a network in which it keeps weights, as any above 2 GB must."""
    import onnx

    with network.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find(b"location") < 0:  # the key that names such a file; parsing is slower
            return []
    places = set(_locations(onnx.load(network, load_external_data=False)))
    if any(place.anchor or ".." in place.parts for place in map(PureWindowsPath, places)):
        raise ValueError("weights outside the network's folder")
    return [network.parent / place for place in sorted(places)]


def _locations(part: Any) -> Iterator[str]:
    """Tensors lie at any depth: in the graph, in its nodes, and in their graphs."""
    if hasattr(part, "external_data"):
        yield from (entry.value for entry in part.external_data if entry.key == "location")
        return
    for field, value in part.ListFields():
        if field.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _locations(inner)


def lacks_files(name: str, places: Sequence[str]) -> InputError:
    return InputError(
        f"The encoder {quoted(name, 200)} needs {TOKENIZER_FILE} and "
        f"{' or '.join(places)}. Choose one that is exported to ONNX.",
        Cure("encoder"),
    )


def declared_in(folder: Path, files: Iterable[str] = DECLARING_FILES) -> Declarations:
    return {
        file: json.loads((folder / file).read_bytes())
        for file in files
        if (folder / file).is_file()
    }
