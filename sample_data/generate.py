"""Writes the generated samples beside this file: `python -m sample_data.generate`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import make_circles, make_moons

SEED = 0
# Each column's range, and its true contribution to the log odds of "yes" against "no".
TRUE_CURVES: dict[str, tuple[float, float, Callable[[np.ndarray], np.ndarray]]] = {
    "hump": (0, 40, lambda x: 3 * np.exp(-(((x - 22) / 8) ** 2)) - 1.1),
    "wave": (0, 24, lambda x: 1.5 * np.sin(x * np.pi / 8)),
    "slope": (100, 200, lambda x: (x - 150) / 40),
    "noise": (-1, 1, lambda x: 0 * x),
}


def known_curves(rows: int = 4000) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    table = pd.DataFrame(
        {
            name: rng.uniform(low, high, rows).round(3)
            for name, (low, high, _) in TRUE_CURVES.items()
        }
    )
    log_odds = sum(curve(table[name].to_numpy()) for name, (_, _, curve) in TRUE_CURVES.items())
    return table.assign(label=np.where(rng.random(rows) < expit(log_odds), "yes", "no"))


def known_curves_truth() -> pd.DataFrame:
    """Only differences between classes matter, so each class gets half of the log odds."""
    parts = []
    for name, (low, high, curve) in TRUE_CURVES.items():
        values = np.linspace(low, high, 81)
        half = curve(values) / 2
        parts.append(pd.DataFrame({"column": name, "value": values, "no": -half, "yes": half}))
    return pd.concat(parts).round(4)


def _toy(drawn: tuple[np.ndarray, np.ndarray], names: list[str]) -> pd.DataFrame:
    points, labels = drawn
    return pd.DataFrame(points.round(3), columns=["x", "y"]).assign(label=np.array(names)[labels])


def moons() -> pd.DataFrame:
    return _toy(make_moons(600, noise=0.2, random_state=SEED), ["upper", "lower"])


def rings() -> pd.DataFrame:
    return _toy(make_circles(600, noise=0.14, factor=0.5, random_state=SEED), ["outer", "inner"])


def quadrants() -> pd.DataFrame:
    """Neither column alone says anything, so no sum of one-column curves can learn it."""
    rng = np.random.default_rng(SEED)
    points = rng.uniform(-1, 1, (600, 2))
    agree = rng.random(600) < expit(25 * points.prod(axis=1))
    return _toy((points, agree.astype(int)), ["opposite", "same"])


def tickets() -> pd.DataFrame:
    """The call-routing sentences with made-up circumstances. Urgency depends on both."""
    rng = np.random.default_rng(SEED)
    calls = pd.read_csv(Path(__file__).with_name("call_routing.csv"))
    rows = len(calls)
    hour = rng.uniform(0, 24, rows).round(1)
    waited = rng.exponential(4, rows).round(1)
    plan = rng.choice(["basic", "family", "business"], rows, p=[0.5, 0.3, 0.2])
    is_fault = calls["label"].isin(["internet_problem", "tv_problem", "outage_status"]).to_numpy()
    log_odds = 4 * is_fault - 2 * np.cos(hour * np.pi / 12) + np.log1p(waited) - 3.5
    urgent = rng.random(rows) < expit(1.5 * (log_odds + 2 * (plan == "business")))
    waited[rng.random(rows) < 0.05] = np.nan
    columns = {"text": calls["text"], "hour": hour, "days_waiting": waited, "plan": plan}
    return pd.DataFrame(columns).assign(label=np.where(urgent, "urgent", "routine"))


def _applications(rng: np.random.Generator, rows: int, card_use: float) -> pd.DataFrame:
    """`card_use` is the mean percentage of the credit limit in use. −9 means "no record"."""
    score = rng.normal(680, 60, rows).clip(400, 850).round()
    since = np.where(rng.random(rows) < 0.3, -9, rng.integers(0, 72, rows))
    return pd.DataFrame(
        {
            "credit_score": score.astype(int),
            "card_use": rng.gamma(3, card_use / 3, rows).clip(0, 130).round().astype(int),
            "months_since_late": since,
            "income": (rng.lognormal(10.6, 0.45, rows) / 100).round().astype(int) * 100,
            "age": rng.integers(19, 75, rows),
            "years_at_address": rng.exponential(6, rows).round().astype(int),
            "open_accounts": rng.poisson(5, rows),
            "purpose": rng.choice(["car", "home", "debts", "other"], rows, p=[0.3, 0.2, 0.3, 0.2]),
            "region": rng.choice(["north", "south", "east", "west"], rows),
        }
    )


def loans(rows: int = 3000) -> pd.DataFrame:
    """Made-up loans, and whether each went bad. Five of the nine columns matter."""
    rng = np.random.default_rng(SEED)
    table = _applications(rng, rows, card_use=40)
    since = table["months_since_late"]
    log_odds = (
        (680 - table["credit_score"]) / 55
        + table["card_use"].clip(0, 100) / 50
        + np.where(since < 0, -0.4, 2 * np.exp(-since / 15))
        - 1.2 * np.log(table["income"] / 40_000)
        + 0.9 * (table["purpose"] == "debts")
    )
    return table.assign(label=np.where(rng.random(rows) < expit(log_odds - 2.7), "bad", "good"))


def loans_next_quarter() -> pd.DataFrame:
    """New applications without labels, from people who use more of their credit."""
    return _applications(np.random.default_rng(SEED + 1), 800, card_use=52)


GENERATORS = (
    *(known_curves, known_curves_truth, moons, rings, quadrants, tickets),
    *(loans, loans_next_quarter),
)

if __name__ == "__main__":
    for generator in GENERATORS:
        generator().to_csv(Path(__file__).with_name(f"{generator.__name__}.csv"), index=False)
