"""The largest inputs that are accepted. Each is checked before the memory is spent."""

from dataclasses import dataclass, replace

from maxent_core.base.errors import Cure, InputError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    advice: str
    cures: tuple[Cure, ...] = ()

    def check(self, amount: int, subject: str) -> None:
        if amount > self.most:
            raise self.refusal(subject)

    def refusal(self, subject: str) -> InputError:
        past = f"{subject} is past the limit of {self.most:,} {self.unit}."
        return InputError(f"{past} {self.advice}", *self.cures)

    def divided(self, parts: int, unit: str) -> "Limit":
        return replace(self, most=self.most // parts, unit=unit)


FILE_BYTES = Limit(200_000_000, "bytes in a file", "Use a sample of the rows.")
UNPACKED_BYTES = Limit(400_000_000, "bytes when unpacked", "Use a sample of the rows.")
ROWS = Limit(1_000_000, "rows", "Use a sample of the rows.")
COLUMNS = Limit(5_000, "columns", "Remove some columns.")
TABLE_CELLS = Limit(30_000_000, "cells (rows × columns)", "Use fewer rows or columns.")
FILES = Limit(200_000, "files", "Use a sample of them, or one table with a text a row.")
NESTING = Limit(32, "levels of nesting", "Flatten it.")
JSON_PARTS = Limit(5_000_000, "lists and records", "Use a sample of the rows, or CSV.")
TEXT_LENGTH = Limit(
    1_000_000, "characters in one text", "Shorten it, or look for an unclosed quotation mark."
)
CLASSES = Limit(2_000, "classes", "Check that the right column is the label.", (Cure("label"),))
WEIGHTS = Limit(
    250_000_000,
    "weights (features × classes)",
    "Use shorter n-grams or fewer classes, or raise the minimum count.",
    (Cure("min_count"),),
)
MATRIX_CELLS = Limit(
    400_000_000,
    "numbers in one matrix (rows × classes, or rows × numeric features)",
    "Use fewer rows, classes, columns or knots.",
)
MODEL_BYTES = Limit(4_500_000_000, "bytes in a model", "No training makes a model this large.")
PINS = Limit(1_000, "pinned rows", "Pin the few that matter most, and train on the others.")
GRID_CELLS = Limit(2_000, "fits in one grid", "Use fewer values, seeds, folds or draws.")

# On a shared server, where no visitor may take the whole machine.
SHARED = {
    "FILE_BYTES": 10_000_000,
    "UNPACKED_BYTES": 12_000_000,
    "ROWS": 100_000,
    "TABLE_CELLS": 2_000_000,
    "JSON_PARTS": 500_000,
    "WEIGHTS": 12_000_000,
    "MATRIX_CELLS": 10_000_000,
    "GRID_CELLS": 250,
}


def tighten_for_sharing() -> None:
    for name, most in SHARED.items():
        globals()[name] = replace(globals()[name], most=most)
