"""What the databases spell differently. In a template, {0} and {1} are expressions."""

from dataclasses import dataclass, replace

from sqlglot import exp

# SQLite's functions may take no more than 100 arguments.
_MOST_ARGUMENTS = 90


@dataclass(frozen=True)
class Dialect:
    # As sqlglot knows it.
    name: str
    title: str
    # Of one SELECT.
    most_columns: int
    # What keeps the database from working out a step's column again at each of its uses.
    step: str
    double: str
    largest: str
    text: str
    # Whether the cell {0} holds a number, and that number. {1} is the cell as text.
    is_number: str
    number: str
    # From 1970 to an ISO date, and from midnight to a time.
    date_seconds: str
    time_seconds: str
    # Stops the query, with the text {0} in its error.
    refusal: str

    def identifier(self, name: str) -> str:
        """Quote the name of a table or column."""
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def string(self, text: str) -> str:
        """Quote a text."""
        return exp.Literal.string(text).sql(self.name)

    def greatest(self, values: list[str]) -> str:
        """Write the largest of some expressions, none of which is NULL."""
        if len(values) > _MOST_ARGUMENTS:
            values = [*values[:_MOST_ARGUMENTS], self.greatest(values[_MOST_ARGUMENTS:])]
        listed = (",\n  " if len(values) > 2 else ", ").join(values)
        return f"{self.largest}({listed})" if len(values) > 1 else listed


_POSTGRES = Dialect(
    name="postgres",
    title="PostgreSQL",
    most_columns=1600,
    step="AS MATERIALIZED",
    double="DOUBLE PRECISION",
    largest="GREATEST",
    text=r"TRIM(CAST({0} AS TEXT), E' \t\r\n')",
    is_number="{1} ~ '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{{1,3}})?$'",
    # Through its text, a REAL such as 0.1 stays 0.1.
    number="CAST({1} AS DOUBLE PRECISION)",
    date_seconds=(
        "DATE_PART('epoch', CASE WHEN {0} ~ ':.*[-+Z]' THEN CAST({0} AS TIMESTAMPTZ) "
        "ELSE CAST({0} AS TIMESTAMP) AT TIME ZONE 'UTC' END)"
    ),
    time_seconds="DATE_PART('epoch', CAST({0} AS INTERVAL))",
    refusal="CAST({0} AS DOUBLE PRECISION)",
)
_DUCKDB = replace(
    _POSTGRES,
    name="duckdb",
    title="DuckDB",
    most_columns=100_000,
    step="AS",
    double="DOUBLE",
    is_number="ISFINITE(TRY_CAST({0} AS DOUBLE))",
    number="TRY_CAST({0} AS DOUBLE)",
    date_seconds=(
        "CASE WHEN REGEXP_MATCHES({0}, ':.*[-+Z]') THEN EPOCH(CAST({0} AS TIMESTAMPTZ)) "
        "ELSE EPOCH(CAST({0} AS TIMESTAMP)) END"
    ),
    refusal="ERROR({0})",
)
_SQLITE = Dialect(
    name="sqlite",
    title="SQLite",
    most_columns=2000,
    step="AS MATERIALIZED",
    double="REAL",
    largest="MAX",
    text="TRIM({0}, CHAR(32, 9, 13, 10))",
    # A cast alone would take "12 kg" for 12, and "" for 0.
    is_number="CAST({0} AS REAL) = {0}",
    number="CAST({0} AS REAL)",
    date_seconds="(JULIANDAY({0}) - 2440587.5) * 86400",
    time_seconds="(STRFTIME('%s', SUBSTR('0', 1, {0} LIKE '_:%') || {0}) % 86400)",
    # SQLite has no way to raise an error in a SELECT, but a bad JSON path quotes itself.
    refusal="JSON_EXTRACT('0', {0})",
)
DIALECTS = {dialect.name: dialect for dialect in (_SQLITE, _DUCKDB, _POSTGRES)}
