"""Is the difference real? The sign test, and what another split does to the winner."""

from functools import cache

from maxent_core.base.errors import counted
from maxent_core.config import Config
from maxent_core.data.building import build_dataset
from maxent_core.data.samples import sample_table
from maxent_core.evaluation.comparison import Comparison
from maxent_core.experiments.verdicts import verdict
from maxent_core.reading.options import DataOptions
from maxent_core.stats.significance import LEVEL
from maxent_core.training import FeatureCache, train

SAMPLE = "call_routing"
SPLITS = 12
FIRST = Config(sigma2=100)
RIVALS = {"σ² = 10": Config(sigma2=10), "σ² = 0.1": Config(sigma2=0.1)}


@cache
def differences() -> dict[str, list[Comparison]]:
    """For each rival, and each seed of the split: the rival less the first settings."""
    table = sample_table(SAMPLE)
    found: dict[str, list[Comparison]] = {rival: [] for rival in RIVALS}
    for seed in range(SPLITS):
        data, shared = build_dataset(table, DataOptions(seed=seed)), FeatureCache()
        first, *others = (
            train(data, config, cache=shared, curves=False).report.scored["test"]
            for config in (FIRST, *RIVALS.values())
        )
        for rival, scored in zip(RIVALS, others, strict=True):
            found[rival].append(Comparison.of(first, scored))
    return found


def describe(rival: str, seed: int) -> str:
    every = differences()[rival]
    own = every[seed]
    ahead, behind = sum(d.value > 0 for d in every), sum(d.value < 0 for d in every)
    return (
        f"On split {seed}, {rival} wins {counted(len(own.mended), 'row')} and loses "
        f"{len(own.broke)}. So "
        f"{verdict('σ² = 100', rival, own)} Of the {SPLITS} splits, {rival} is ahead on {ahead} "
        f"and behind on {behind}. The test finds a real difference on "
        f"{sum(d.p_value < LEVEL for d in every) or 'none'} of them."
    )
