"""A table's model as one SELECT: the cells, the terms, the scores, the answer and its reasons."""

import base64
import re

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, quoted, quoted_listing
from maxent_core.export.description import Description, describe_model, why_not_describable
from maxent_core.export.sql_cells import case, indented
from maxent_core.export.sql_dialects import DIALECTS, Dialect
from maxent_core.export.sql_parts import SOURCE, PartWriter, Steps, constant, total
from maxent_core.model import Model
from maxent_core.model.term_means import LACKING

_OPENING = """\
-- A maximum-entropy classifier from MaxEnt Lab, for {}.
-- It gives the table's columns, and then {}.
-- Each step adds named columns. A term is NULL where the model knows nothing of the cell.
"""
# PostgreSQL refuses a power of e that is too small for a double.
_LEAST_EXPONENT = "-700.0"
# SQLite compares each constant with all before it, which takes minutes for a large model.
_MOST_BARE_CONSTANTS = 8000
_QUOTED_OR_CONSTANT = re.compile(r"""'[^']*'|"[^"]*"|(\d+\.\d+(?:e[-+]\d+)?)""")
_WRAPPED = "-- IFNULL(1.5, {}) is just 1.5. SQLite prepares so many numbers far sooner this way.\n"


def why_not_sql(model: Model) -> str | None:
    """Return why SQL can't run this model, if it can't."""
    roles = model.features.roles
    if others := [name for name, role in roles.items() if role not in ("number", "category")]:
        return why_not_describable(model) or (
            f"SQL takes only numbers and categories, and this model reads {roles[others[0]]} "
            f"cells in {quoted_listing(others)}. Export it for Python or JavaScript, or train "
            "a model that leaves those out."
        )
    return why_not_describable(model)


def sql_query(model: Model, table: str, dialect: str = "sqlite", reasons: int = 0) -> str:
    """Return the query that answers each row of `table`, whose schema may stand before a dot."""
    if refusal := why_not_sql(model):
        raise InputError(refusal)
    if dialect not in DIALECTS:
        known = ", ".join(DIALECTS)
        raise InputError(f"The dialects are {known}, not {quoted(dialect)}.", Cure("dialect"))
    if not all(names := table.split(".")):
        raise InputError("Name the table or view that holds the rows.", Cure("table"))
    if reasons and not model.has_reasons:
        raise InputError(LACKING)
    query = _Query(describe_model(model), DIALECTS[dialect])
    query.add_reasons(reasons)
    return query.text(".".join(map(query.dialect.identifier, names)))


class _Query:
    def __init__(self, description: Description, dialect: Dialect) -> None:
        self.dialect, self._about, self._steps = dialect, description, Steps(dialect)
        self._labels = [dialect.string(label) for label in description["classes"]]
        # Two classes need only their log odds, unless an off-topic class stands against both.
        self._is_binary = len(self._labels) == 2 and not description["rule"]["off_topic"]
        # What the query gives, by its name there.
        self._outputs: dict[str, str] = {}

        packed, target = (
            description["weights"],
            description["classes"][description["rule"]["target"]],
        )
        dtype = np.dtype(packed["type"]).newbyteorder("<")
        weights = self._acting(np.frombuffer(base64.b64decode(packed["base64"]), dtype))
        writer = PartWriter(description, self._steps)
        suffixes = [""] if self._is_binary else [f" for {c}" for c in description["classes"]]
        self._terms = [
            [
                self._steps.add("terms", term["name"] + suffix, writer.weighted(term["part"], own))
                for suffix, own in zip(suffixes, weights[term["first"] :].T, strict=True)
            ]
            for term in description["terms"]
        ]
        self._scores = []
        for c, suffix in enumerate(suffixes):
            bias = constant(description["bias"] * weights[-1, c])
            score = total([bias, *(f"COALESCE({own[c]}, 0)" for own in self._terms)], "\n  ")
            name = f"log odds of {target}" if self._is_binary else f"score{suffix}"
            self._scores.append(self._steps.add("scores", name, score))
        self._add_answer(*(self._of_two() if len(self._labels) == 2 else self._of_many()))

    def _acting(self, values: Floats) -> Floats:
        """Return weights or means by class, or for two classes as the target's log odds."""
        by_class = values.astype(float).reshape(-1, len(self._labels)) / self._about["temperature"]
        target = self._about["rule"]["target"]
        return by_class[:, [target]] - by_class[:, [1 - target]] if self._is_binary else by_class

    def _exp(self, exponent: str) -> str:
        return f"EXP({self.dialect.greatest([exponent, _LEAST_EXPONENT])})"

    def _of_two(self) -> tuple[str, str, str]:
        """Write the label, its probability and its certainty, as `DecisionRule` has them."""
        rule, scores = self._about["rule"], self._scores
        target = rule["target"]
        odds = scores[0] if self._is_binary else f"({scores[target]} - {scores[1 - target]})"
        smaller = self._exp(f"-ABS({odds})")
        chance = f"CASE WHEN {odds} > 0 THEN 1 ELSE {smaller} END / (1 + {smaller})"
        p = self._steps.add("chances", f"probability of {self._about['classes'][target]}", chance)
        is_target = f"{odds} {'>' if target else '>='} 0"
        if rule["threshold"] is not None:
            is_target = f"{p} >= {rule['threshold']!r}"
        doubt_at = 0.5 if rule["doubt_at"] is None else rule["doubt_at"]
        sides = [f"{p} * {1 - doubt_at!r}", f"(1 - {p}) * {doubt_at!r}"]
        return (
            case([(is_target, self._labels[target])], self._labels[1 - target]),
            case([(is_target, p)], f"1 - {p}"),
            f"{self.dialect.greatest(sides)} / {self.dialect.greatest([total(sides), '1e-300'])}",
        )

    def _of_many(self) -> tuple[str, str, str]:
        top = self._steps.add("best", "best score", self.dialect.greatest(self._scores))
        powers = total((self._exp(f"{score} - {top}") for score in self._scores), "\n  ")
        p = self._steps.add("chances", "best probability", f"1 / ({powers})")
        pairs = zip(self._scores, self._labels, strict=True)
        return case((f"{score} = {top}", label) for score, label in pairs), p, p

    def _add_answer(self, label: str, probability: str, certainty: str) -> None:
        abstain = "\n  AND ".join(f"{own[0]} IS NULL" for own in self._terms)
        least = self._about["rule"]["abstain_below"]
        if self._about["rule"]["off_topic"]:
            certainty = f"{self._on_topic()} * {certainty if least else 1}"
            least = least or 0.5
        if least:
            abstain = f"{certainty} < {least!r}\n  OR {abstain}"
        self._give("answers", "predicted_label", label)
        self._give("answers", "probability", probability)
        self._give("answers", "abstain", f"({abstain})")

    def _on_topic(self) -> str:
        """Write the probability of all the classes together, against a score of 0."""
        top = self._steps.add("best", "top score", self.dialect.greatest([*self._scores, "0.0"]))
        powers = total((self._exp(f"{score} - {top}") for score in self._scores), "\n  ")
        chance = f"1 - {self._exp(f'-{top}')} / ({self._exp(f'-{top}')} + {powers})"
        return self._steps.add("on_topic", "probability of any class", chance)

    def _give(self, step: str, name: str, expression: str) -> str:
        self._outputs[name] = self._steps.add(step, name, expression)
        return self._outputs[name]

    def add_reasons(self, count: int) -> None:
        """Add the terms that speak most for the answer, each from those not yet named."""
        leads = self._leads() if count else []
        named: list[str] = []
        for n in range(1, count + 1):
            free = [
                f" AND {name} NOT IN ({', '.join(named)})" if named else "" for name, _ in leads
            ]
            left = [
                f"CASE WHEN {lead} > 0{is_free} THEN {lead} ELSE 0 END"
                for (_, lead), is_free in zip(leads, free, strict=True)
            ]
            best = f"NULLIF({self.dialect.greatest(left)}, 0)"
            score = self._steps.add(f"strength_{n}", f"reason_{n}_score", best)
            branches = [
                (f"{lead} = {score}{is_free}", name)
                for (name, lead), is_free in zip(leads, free, strict=True)
            ]
            named.append(self._give(f"reason_{n}", f"reason_{n}", case(branches)))
            self._outputs[f"reason_{n}_score"] = score

    def _leads(self) -> list[tuple[str, str]]:
        """Write each term's name, and what it adds to the answer's lead beyond its mean."""
        answer, leads = self._outputs["predicted_label"], []
        runner_up = None if self._is_binary else self._runner_up(answer)
        for term, own, means in zip(
            self._about["terms"],
            self._terms,
            self._acting(np.array(self._about["means"])),
            strict=True,
        ):
            moved = [
                total([f"COALESCE({x}, 0)", constant(-m)]) for x, m in zip(own, means, strict=True)
            ]
            if runner_up:
                first, second = (
                    case(zip([f"{side} = {c}" for c in self._labels], moved, strict=True))
                    for side in (answer, runner_up)
                )
                lead = f"({first} - {second})"
            else:
                target = self._labels[self._about["rule"]["target"]]
                lead = f"({moved[0]}) * CASE WHEN {answer} = {target} THEN 1 ELSE -1 END"
            rounded = f"FLOOR({lead} * 1e6 + 0.5) / 1e6"
            name = self._steps.add("leads", f"{term['name']} lead", rounded)
            leads.append((self.dialect.string(term["name"]), name))
        return leads

    def _runner_up(self, answer: str) -> str:
        pairs = list(zip(self._scores, self._labels, strict=True))
        others = [
            f"CASE WHEN {answer} = {label} THEN -1e300 ELSE {own} END" for own, label in pairs
        ]
        second = self._steps.add("second_best", "second score", self.dialect.greatest(others))
        branches = ((f"{own} = {second} AND {answer} <> {label}", label) for own, label in pairs)
        return self._steps.add("runners_up", "runner-up", case(branches))

    def _wrap_constants(self) -> str:
        """If there are many, make each seem to depend on a column. Return a comment on that."""
        later = [own for step, own in self._steps.named.items() if step != "cells"]
        found = (_QUOTED_OR_CONSTANT.findall(sql) for own in later for sql in own.values())
        if sum(bool(number) for own in found for number in own) <= _MOST_BARE_CONSTANTS:
            return ""
        column = self._steps.add("cells", "_", "NULL")
        for own in later:
            for name, sql in own.items():
                own[name] = _QUOTED_OR_CONSTANT.sub(
                    lambda match: f"IFNULL({match[1]}, {column})" if match[1] else match[0], sql
                )
        return _WRAPPED.format(column)

    def text(self, table: str) -> str:
        """Return the whole query."""
        dialect, named = self.dialect, self._steps.named
        if (columns := 1 + sum(map(len, named.values()))) > dialect.most_columns:
            raise InputError(
                f"This model needs {columns:,} named expressions, and {dialect.title} takes "
                f"{dialect.most_columns:,}. Use DuckDB, or a model with fewer terms.",
                Cure("dialect", "duckdb"),
            )
        early = sorted(step for step in named if step == "cells" or step.startswith("features"))
        order = [*early, *(step for step in named if step not in early)]
        is_sqlite, steps = dialect.name == "sqlite", []
        remark = self._wrap_constants() if is_sqlite else ""
        for before, step in zip([None, *order], order, strict=False):
            kept = ["*"] if before else [] if is_sqlite else [SOURCE]
            source = before or (None if is_sqlite else f"{table} AS {SOURCE}")
            own = [f"{expression} AS {name}" for name, expression in named[step].items()]
            steps.append(f"{step} {dialect.step} (\n{indented(_select([*kept, *own], source))}\n)")
        outputs, chain = self._outputs, "WITH " + ",\n".join(steps)
        opening = _OPENING.format(dialect.title, ", ".join(outputs)) + remark
        if not is_sqlite:  # the whole row goes through the steps as one value
            whole = f"({SOURCE}).*" if dialect.name == "postgres" else f"{SOURCE}.*"
            given = [whole, *(f"{own} AS {name}" for name, own in outputs.items())]
            return f"{opening}{chain}\n{_select(given, order[-1])};\n"
        # SQLite has no LATERAL, but JSON_EACH can run the steps for each row.
        values = f"JSON_ARRAY(JSON_ARRAY({', '.join(outputs.values())}))"
        each = f"JSON_EACH((\n{chain}\n{_select([values], order[-1])}\n)) AS answer"
        given = [
            f"JSON_EXTRACT(answer.value, '$[{n}]') AS {name}" for n, name in enumerate(outputs)
        ]
        return f"{opening}{_select([f'{SOURCE}.*', *given], f'{table} AS {SOURCE}, {each}')};\n"


def _select(columns: list[str], source: str | None) -> str:
    listed = indented(",\n".join(columns))
    return f"SELECT\n{listed}\nFROM {source}" if source else f"SELECT\n{listed}"
