"""Where the start and the prior mean come from: the sources, and their scale."""

from collections.abc import Callable

from maxent_core.config import Config
from maxent_core.priors.ngram import NgramSource
from maxent_core.priors.oracle import Oracle, Scale
from maxent_core.priors.source import PriorSource, TrainingRows
from maxent_core.priors.tfidf import TfidfSource

SOURCES: dict[str, Callable[[Config], PriorSource]] = {
    "tfidf": lambda config: TfidfSource(config.idf_over),
    "ngram": lambda config: NgramSource(config.delta, config.alpha),
}

__all__ = ["SOURCES", "Oracle", "PriorSource", "Scale", "TrainingRows"]
