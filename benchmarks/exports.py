"""The exported scorers beside the library: one message, a million rows, and the files' sizes."""

import gzip
import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks.common import argument_parser, load, publish, timed
from maxent_core import Model, save_model, train
from maxent_core.export.packing import standalone_module, standalone_predictor
from maxent_core.export.sql import sql_query, why_not_sql
from tests.node import NODE

_MESSAGES = 1000
_TIMER = """
import { readFileSync } from "node:fs";
const began = performance.now();
const { predict } = await import("./model.mjs");
const loading = performance.now() - began;
const times = JSON.parse(readFileSync(0, "utf8")).map((text) => {
  const start = performance.now();
  predict(text);
  return performance.now() - start;
});
console.log(JSON.stringify([loading, times]));
"""


def one_message(model: Model, texts: list[str], folder: Path) -> list[str]:
    """Compare the median times, each from a fresh start and one message a call."""
    (folder / "model.mjs").write_text(standalone_module(model), "utf-8")
    command = [NODE, "--input-type=module", "--eval", _TIMER]
    ran = subprocess.run(
        command, input=json.dumps(texts), cwd=folder, capture_output=True, text=True, check=True
    )
    loading, times = json.loads(ran.stdout)
    library = np.median([timed(partial(model.predict, text))[1] for text in texts])
    module = f"{np.median(times):.3f} ms in Node.js, after {loading:.0f} ms to load"
    return ["One BANKING77 message", f"{1000 * library:.3f} ms", module]


def many_rows(model: Model, rows: pd.DataFrame) -> list[str]:
    """Each starts from its own kind of table, in memory, and keeps all of its answers."""
    made, library = timed(lambda: model.predict(rows))
    query = f"CREATE OR REPLACE TABLE answers AS {sql_query(model, 'rows', 'duckdb')}"
    seconds = []
    with duckdb.connect() as database:
        database.from_df(rows).create("rows")
        for threads in ("RESET threads", "SET threads = 1"):
            database.execute(threads)
            seconds.append(timed(lambda: database.execute(query))[1])
        if not np.array_equal(database.table("answers").df()["predicted_label"], made.labels):
            raise SystemExit("DuckDB's answers are not the library's.")
    in_duckdb = f"{seconds[0]:.1f} s in DuckDB, or {seconds[1]:.1f} s on one thread"
    return [f"{len(rows):,} Adult rows", f"{library:.1f} s", in_duckdb]


def sizes(name: str, model: Model, folder: Path) -> list[str]:
    def size(content: bytes) -> str:
        return (
            f"{len(content) / 1e6:.1f} MB" if len(content) > 1e6 else f"{len(content) // 1000} kB"
        )

    save_model(model, folder / "model")
    module = standalone_module(model).encode()
    files = (folder / "model").read_bytes(), standalone_predictor(model).encode(), module
    query = "–" if why_not_sql(model) else size(sql_query(model, "rows").encode())
    return [name, *map(size, files), size(gzip.compress(module, 1)), query]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="how many Adult rows to score")
    options = parser.parse_args()
    data = {name: load(name, options.data) for name in ("banking77", "adult")}
    models = {name: train(own, curves=False).model for name, own in data.items()}
    texts = data["banking77"].part("test").inputs.iloc[:, 0].sample(_MESSAGES, random_state=0)
    rows = data["adult"].inputs.sample(options.rows, replace=True, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        times = [
            one_message(models["banking77"], texts.tolist(), Path(folder)),
            many_rows(models["adult"], rows.reset_index(drop=True)),
        ]
        files = [sizes(name, model, Path(folder)) for name, model in models.items()]
    publish("exports", ["To answer", "`Model.predict`", "Exported"], times, options.write)
    header = ["Model", "Model file", "Python", "JavaScript", "JavaScript, gzipped", "SQL"]
    publish("export sizes", header, files, options.write)


if __name__ == "__main__":
    main()
