"""The small data sets that come with the product."""

from dataclasses import dataclass

from maxent_core import paths
from maxent_core.data.options import DataOptions
from maxent_core.data.readers import read_table
from maxent_core.data.source import Source
from maxent_core.data.table import Table

_MODEL_WRITTEN = "Model-written and model-labelled for MaxEnt Lab"
_OWN_TERMS = "Part of MaxEnt Lab"


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    credit: str
    licence: str = _OWN_TERMS


SAMPLES = {
    "call_routing": Sample(
        "Call routing", "What callers want from an internet provider, in 12 intents.", _MODEL_WRITTEN
    ),
    "reviews": Sample("Reviews", "Short positive and negative reviews.", _MODEL_WRITTEN),
}


def sample_table(name: str) -> Table:
    return read_table(Source(name, paths.app_folder() / "sample_data" / f"{name}.csv"), DataOptions())
