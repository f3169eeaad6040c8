"""The priors by name. Their code is named and not imported, so that `maxent --help` stays quick."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PriorKind:
    title: str
    # Its `Prior` class, in `maxent_core.priors`.
    code: str
    # The settings through which a user brings it, of which the first chooses it. An oracle that
    # is counted from the training rows has none.
    settings: tuple[str, ...] = ()


PRIORS = {
    "tfidf": PriorKind("TF*IDF", "tfidf:TfidfPrior"),
    "ngram": PriorKind("n-gram", "ngram:NgramPrior"),
    "keywords": PriorKind("your keywords", "keywords:KeywordPrior", ("keywords",)),
    "unlabelled": PriorKind(
        "your unlabelled rows",
        "unlabelled:UnlabelledPrior",
        ("self_train", "unlabelled", "keywords"),
    ),
    "model": PriorKind(
        "an earlier model", "earlier:EarlierModelPrior", ("prior_model", "prior_curves")
    ),
    "weights": PriorKind("a file of weights", "weights_file:WeightsPrior", ("prior_weights",)),
    "curves": PriorKind("your drawn curves", "drawn:DrawnPrior", ("prior_curves",)),
}

ORACLE_TITLES = {name: kind.title for name, kind in PRIORS.items() if not kind.settings}
OWN_PRIORS = {name: kind.settings for name, kind in PRIORS.items() if kind.settings}
OWN_PRIOR_SETTINGS = tuple(dict.fromkeys(name for own in OWN_PRIORS.values() for name in own))
