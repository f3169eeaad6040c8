"""The three lines that call each kind of exported model, with one of the user's rows in them."""

import json
from typing import Any

import pandas as pd

from maxent_core.model import Model

_LONGEST_TEXT = 80
_CLIENTS = {"sqlite": "sqlite3 -header my.db", "duckdb": "duckdb my.db", "postgres": "psql my_db"}
MODEL_FILE_LINES = """\
maxent predict model.maxent rows.csv --reasons 3
maxent evaluate model.maxent labelled.csv
maxent effects model.maxent"""


def python_lines(model: Model, rows: pd.DataFrame) -> str:
    """Return the Python that calls predictor.py with the first of these rows."""
    return (
        f"import predictor\nrow = {_example(model, rows)!r}\n"
        "print(predictor.predict(row, reasons=3))"
    )


def javascript_lines(model: Model, rows: pd.DataFrame) -> str:
    """Return the JavaScript that calls model.mjs with the first of these rows."""
    row = json.dumps(_example(model, rows), ensure_ascii=False)
    return (
        f'import {{ predict }} from "./model.mjs";\nconst row = {row};\n'
        "console.log(predict(row, { reasons: 3 }));"
    )


def sql_lines(dialect: str) -> str:
    """Return the commands that run model.sql, keep it as a view, and ask that view."""
    client = _CLIENTS[dialect]
    return (
        f"{client} < model.sql\n"
        f'(echo "CREATE VIEW answers AS"; cat model.sql) | {client}\n'
        f'echo "SELECT * FROM answers WHERE NOT abstain;" | {client}'
    )


def _example(model: Model, rows: pd.DataFrame) -> Any:
    def cell(name: str, role: str) -> Any:
        value: Any = rows[name].iloc[0] if len(rows) else ""
        if role != "number":
            return value[:_LONGEST_TEXT] if role == "text" else value
        if value == "" or pd.isna(value):
            return None
        value = float(value)
        if (reading := model.readings.get(name)) and reading.is_timed:
            return reading.show(value)
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)

    row = {name: cell(name, role) for name, role in model.features.roles.items()}
    return next(iter(row.values())) if list(model.features.roles.values()) == ["text"] else row
