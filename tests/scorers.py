"""Run exported models where they are meant to run, and compare their answers with the library's."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest

from maxent_core.export.packing import standalone_module, standalone_predictor
from maxent_core.export.sql_dialects import DIALECTS
from tests.conftest import skip_outside_ci
from tests.node import NODE

REASONS = 3


def cells_of(rows):
    """Return the rows as JSON values, with None for a blank number."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def in_node(folder, source, expression, given):
    """Evaluate an expression, which sees the module's exports as `model`, and `given`."""
    (folder / "model.mjs").write_text(source, "utf-8")
    script = (
        'import * as model from "./model.mjs"; import { readFileSync } from "node:fs";'
        f'const given = JSON.parse(readFileSync(0, "utf8"));'
        f"console.log(JSON.stringify({expression}));"
    )
    command = [NODE, "--input-type=module", "--eval", script]
    ran = subprocess.run(
        command, input=json.dumps(given), cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert ran.returncode == 0, ran.stderr[-2000:]
    return json.loads(ran.stdout)


def by_javascript(model, rows, folder):
    each = f"given.map((row) => model.predict(row, {{ reasons: {REASONS} }}))"
    return in_node(folder, standalone_module(model), each, cells_of(rows))


def by_python(model, rows):
    exec(standalone_predictor(model), module := {})
    return [module["predict"](row, REASONS) for row in cells_of(rows)]


def postgres():
    if not (address := os.environ.get("MAXENT_TEST_POSTGRES")):
        skip_outside_ci("no PostgreSQL server is named; set MAXENT_TEST_POSTGRES to its address")
    return psycopg.connect(address, options="-c jit=off")


def queried(dialect, query, rows, table="rows"):
    """Run a query on a temporary table of the rows, with columns of doubles and of text."""
    own, rows = DIALECTS[dialect], rows.assign(place=np.arange(len(rows), dtype=float))
    types = [own.double if rows[name].dtype == float else "TEXT" for name in rows]
    columns = ", ".join(f"{own.identifier(n)} {t}" for n, t in zip(rows, types, strict=True))
    values, table = [tuple(row.values()) for row in cells_of(rows)], own.identifier(table)
    connect = {
        "sqlite": lambda: sqlite3.connect(""),
        "duckdb": duckdb.connect,
        "postgres": postgres,
    }
    with closing(connect[dialect]()) as database:
        database.execute(f"CREATE TEMPORARY TABLE {table} ({columns})")
        if dialect == "sqlite":
            database.executemany(
                f"INSERT INTO {table} VALUES ({','.join('?' * len(types))})", values
            )
        elif dialect == "duckdb":
            database.from_df(rows).insert_into(table)
        else:
            with database.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        cursor = database.execute(query)
        found = pd.DataFrame(cursor.fetchall(), columns=[own[0] for own in cursor.description])
    return found.sort_values("place").drop(columns="place").reset_index(drop=True)


def as_answers(found):
    """Return a query's rows in the form that the other scorers give."""
    return [
        {
            "label": row["predicted_label"],
            "probabilities": {row["predicted_label"]: row["probability"]},
            "abstain": bool(row["abstain"]),
            "reasons": [
                {"term": row[f"reason_{n}"], "score": row[f"reason_{n}_score"]}
                for n in range(1, REASONS + 1)
                if row[f"reason_{n}"] is not None
            ],
        }
        for row in cells_of(found)
    ]


def assert_agrees(answers, made):
    """`made` are the library's predictions, with reasons."""
    assert [answer["label"] for answer in answers] == made.labels.tolist()
    assert [answer["abstain"] for answer in answers] == made.abstain.tolist()
    places = {label: n for n, label in enumerate(made.classes)}
    gaps = (
        abs(probability - own[places[label]])
        for answer, own in zip(answers, made.probabilities.tolist(), strict=True)
        for label, probability in answer["probabilities"].items()
    )
    assert all(gap < 1e-5 for gap in gaps)
    for key, same in (("term", list), ("score", lambda own: pytest.approx(own, abs=1e-4))):
        theirs = [reason[key] for answer in answers for reason in answer["reasons"]]
        assert theirs == same([reason[key] for own in made.reasons for reason in own])
