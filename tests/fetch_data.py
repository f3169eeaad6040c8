"""Build the part of the public test data that can be downloaded: `make data`."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
from sklearn.model_selection import train_test_split

from maxent_core.base.paths import cache_folder
from maxent_core.data.public import PUBLIC_SETS, public_table


def with_split(rows):
    """Use the official split, or else 70/10/20 within each class."""
    if "split" in rows:
        return rows.replace({"split": {"val": "dev"}})
    # One seed shuffles each class alike, so the smaller part lies inside the larger.
    split = pd.Series("train", rows.index)
    for part, share in (("dev", 0.3), ("test", 0.2)):
        size = round(share * len(rows))
        _, held = train_test_split(rows, test_size=size, stratify=rows["label"], random_state=0)
        split[held.index] = part
    return rows.assign(split=split)


def write(rows, file):
    rows = with_split(rows)
    columns = [*rows.columns.drop(["label", "split"]), "label", "split"]
    rows[columns].to_csv(file, index=False)
    print(f"{file}: {len(rows):,} rows")


def build(folder):
    for name in PUBLIC_SETS:
        rows = public_table(name).cells.reset_index(drop=True)
        rows = rows.apply(lambda cells: cells.str.strip()) if name == "uci_sentiment" else rows
        shutil.copytree(
            cache_folder() / "public" / name, folder / "upstream" / name, dirs_exist_ok=True
        )
        write(rows.rename(columns={"species": "label"}), folder / f"{name}.csv.gz")
    clinc = json.loads((folder / "upstream/clinc150/data_full.json").read_bytes())
    rows = [(*row, part) for part in ("train", "val", "test") for row in clinc[f"oos_{part}"]]
    write(pd.DataFrame(rows, columns=["text", "label", "split"]), folder / "clinc150_oos.csv.gz")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
