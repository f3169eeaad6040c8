"""The prior mean from what the user brings, and its strength, which held-out rows choose."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, counted, with_cures
from maxent_core.config import Config
from maxent_core.data.dataset import Dataset, joined_text
from maxent_core.priors.centroids import TextSpace
from maxent_core.priors.rehearsal import rehearsal
from maxent_core.priors.scale import ScaleProblem
from maxent_core.priors.weights_file import given_weights
from maxent_core.solvers.objective import Problem
from maxent_core.training import self_training
from maxent_core.training.knowledge import unlabelled_texts
from maxent_core.training.posing import Posed
from maxent_core.training.preparing import Prepared
from maxent_core.training.trials import Trials, best_of

DECLINED = "Self-training was declined"
# Scores for a cosine of 1 with a class's keywords, and the one for when no row can choose.
_KEYWORD_STRENGTHS, USUAL_FOR_KEYWORDS = (0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0), 8.0
# A keyword's letters find its other forms too, and a match of a whole word like "my" says little.
WORD_SHARE = 0.25
# A cosine that chance letters reach.
_FAINT = 0.1
_POOL_STRENGTHS = tuple(
    self_training.USUAL_STRENGTH * times for times in (0, 0.125, 0.25, 0.5, 1, 2)
)
_WEIGHT_SCALES = (0.0, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
# Shares of an earlier model's variances that the new rows may use.
_FREEDOMS, _USUAL_FREEDOM = (0.001, 0.01, 0.1, 1.0, 10.0), 0.1


@dataclass(frozen=True, eq=False)
class GivenPrior:
    # M, in the model's features.
    mean: Floats
    k: float
    # "none", "typed", "heldout", or "usual" where no row could choose.
    source: str
    notices: tuple[str, ...] = ()


def _dev_trials(prepared: Prepared, posed: Posed) -> Trials:
    dev = (posed.designs["dev"], prepared.labels["dev"]) if "dev" in posed.designs else None
    return Trials(posed.problem, dev)


def _trials(prepared: Prepared, posed: Posed, config: Config) -> Trials:
    return _dev_trials(prepared, posed).with_folds(
        len(prepared.train), prepared.train.groups, config.seed
    )


def _scaled(
    oracle: Floats,
    posed: Posed,
    setting: str | float,
    trials: Trials,
    among: tuple[tuple[float, ...], float],
    base: Floats | float = 0.0,
) -> GivenPrior:
    """`among` has the values of k to choose from, and the usual one."""
    values, k = among
    source = "usual"
    if setting == "none" or isinstance(setting, float):
        k, source = (1.0, "none") if setting == "none" else (float(setting), "typed")
    elif trials.rows:
        k = best_of(values, k, lambda k: trials.losses(mean=posed.for_solver(base + k * oracle)))
        source = "heldout"
    return GivenPrior(base + k * oracle, k, source)


def given_prior(prepared: Prepared, posed: Posed, config: Config) -> GivenPrior:
    """Of settings that bring one."""
    if inherited := prepared.knowledge.inherited:
        k, source = (config.scale, "typed") if isinstance(config.scale, float) else (1.0, "none")
        return GivenPrior(k * inherited.weights(prepared.classes), k, source)
    if config.prior_weights:
        weights, notices = given_weights(config.prior_weights, posed.features, prepared.classes)
        if posed.scaling:  # a learned curve can't take every shape
            weights = posed.scaling.weights(posed.scaling.scaled(weights))
        trials = _trials(prepared, posed, config)
        prior = _scaled(weights, posed, config.scale, trials, (_WEIGHT_SCALES, 1.0))
        return replace(prior, notices=tuple(notices))
    if not config.self_train:
        return _from_keywords(prepared, posed, config)
    return _from_the_pool(prepared, posed, config)


def keyword_oracle(prepared: Prepared) -> Floats:
    """In the features of the text alone."""
    known, space = prepared.knowledge, TextSpace.within(prepared.features)
    owners = [prepared.classes.index(label) for label, own in known.keywords.items() for _ in own]
    phrases = space.design(known.phrases)
    texts = [*_labelled_texts(prepared), *known.pool][:5000]
    typical = space.design(texts) if texts else phrases
    return space.centroids(phrases, np.array(owners), len(prepared.classes), typical, WORD_SHARE)


def _from_keywords(prepared: Prepared, posed: Posed, config: Config) -> GivenPrior:
    oracle = TextSpace.within(prepared.features).lifted(keyword_oracle(prepared), posed.features)
    trials = _trials(prepared, posed, config)
    # A class without rows has only its keywords, of which held-out rows may say nothing.
    has_rows = len(np.unique(prepared.labels["train"])) == len(prepared.classes)
    values = tuple(k for k in _KEYWORD_STRENGTHS if has_rows or k >= USUAL_FOR_KEYWORDS)
    if not len(prepared.train):  # every k then gives the same answers
        trials = Trials(posed.problem, None)
    prior = _scaled(oracle, posed, config.scale, trials, (values, USUAL_FOR_KEYWORDS))
    if prior.source == "usual" and has_rows and not _point_the_right_way(oracle, posed):
        prior = GivenPrior(np.zeros_like(oracle), 0.0, "heldout")
    unused = "The keywords did not help on held-out rows, so their strength is 0."
    return replace(prior, notices=(unused,)) if prior.source == "heldout" and not prior.k else prior


def _point_the_right_way(oracle: Floats, posed: Posed) -> bool:
    """No row can be spared, but keywords never saw the training rows, which so can judge them."""
    problem, scaled = posed.problem, posed.for_solver(oracle)
    assert scaled is not None
    scores = problem.design.scores(scaled).astype(float)
    alone = ScaleProblem(scores, problem.labels, problem.row_weights).best()
    # Rows in which no keyword shows say nothing against them.
    return alone is None or alone >= USUAL_FOR_KEYWORDS / 2 or np.ptp(scores) < _FAINT


def _labelled_texts(prepared: Prepared) -> list[str]:
    return joined_text(prepared.train.inputs, prepared.train.columns("text"))


def _text_problem(prepared: Prepared, config: Config, keyword_strength: float) -> Problem:
    """The pool has only texts, so its labels are guessed by a model of the text alone."""
    design = TextSpace.within(prepared.features).design(_labelled_texts(prepared))
    weights = prepared.row_weights(config.class_weight)
    mean = keyword_strength * keyword_oracle(prepared) if config.keywords else None
    labels = prepared.labels["train"]
    return Problem(design, labels, weights, len(prepared.classes), config.sigma2, mean)


def usable_settings(
    dataset: Dataset, config: Config, prepare: Callable[[Dataset, Config], Prepared]
) -> tuple[Config, list[str]]:
    """Without self-training if it declines, which then leaves no trace; and a notice of why."""
    if not config.self_train:
        return config, []
    without = config.without_prior().replace(keywords=config.keywords)
    prepared, (pool, _) = prepare(dataset, without), unlabelled_texts(dataset, config.unlabelled)
    reason = _why_not_self_train(prepared, pool, without)
    return (without, [f"{DECLINED}: {reason}"]) if reason else (config, [])


def _why_not_self_train(prepared: Prepared, pool: list[str], config: Config) -> str | None:
    if not prepared.dataset.columns("text"):
        return "it reads text, and this data has no text column."
    if not pool:
        none = "there are no unlabelled rows. Leave some labels blank, or give a file of texts."
        return with_cures(none, Cure("unlabelled"))
    reason = self_training.why_other_words(_labelled_texts(prepared), pool)
    reason = reason or self_training.why_other_shares(
        _text_problem(prepared, config, USUAL_FOR_KEYWORDS),
        TextSpace.within(prepared.features).design(pool),
        prepared.classes,
    )
    return reason and (
        f"the {counted(len(pool), 'unlabelled row')} don't look like the labelled ones: {reason}. "
        "Label a random sample of them."
    )


def _from_the_pool(prepared: Prepared, posed: Posed, config: Config) -> GivenPrior:
    space, pool = TextSpace.within(prepared.features), prepared.knowledge.pool
    keywords = None
    if config.keywords:
        keywords = _from_keywords(prepared, posed, config.replace(scale="heldout"))
    problem = _text_problem(prepared, config, keywords.k if keywords else 0.0)
    oracle = self_training.pool_oracle(space, problem, space.design(pool))
    # The oracle has seen every training row's label, so only dev rows can judge it.
    prior = _scaled(
        space.lifted(oracle, posed.features),
        posed,
        config.scale,
        _dev_trials(prepared, posed),
        (_POOL_STRENGTHS, self_training.USUAL_STRENGTH),
        keywords.mean if keywords else 0.0,
    )
    rows = counted(len(pool), "unlabelled row")
    notice = (
        f"Self-training guessed the labels of {rows}, and the guesses shape the prior."
        if prior.k
        else f"The guesses for {rows} did not help on the dev rows, so their strength is 0."
    )
    return replace(prior, notices=(*(keywords.notices if keywords else ()), notice))


def with_rehearsal(prepared: Prepared, posed: Posed, config: Config) -> Posed:
    """The made-up rows come after the training rows."""
    inherited, problem = prepared.knowledge.inherited, posed.problem
    if not (inherited and len(prepared.train)):
        return posed
    codes = np.array([prepared.classes.index(label) for label in inherited.model.classes])
    absent = np.flatnonzero(~np.isin(codes, problem.labels))
    if not len(absent) or not (made := rehearsal(inherited.model, absent, config.seed)):
        return posed
    inputs = made[0].rename(columns=inherited.names)
    design = posed.scaling.design(inputs) if posed.scaling else posed.features.transform(inputs)
    problem = replace(
        problem,
        design=problem.design.above(design),
        labels=np.append(problem.labels, codes[made[1]]),
        row_weights=np.append(problem.row_weights, np.ones(len(design))),
    )
    return replace(posed, problem=problem)


def freedom(prepared: Prepared, posed: Posed, config: Config) -> float:
    """The share of the earlier model's variances that suits; `posed` has the whole of them."""
    assert prepared.knowledge.inherited
    trials = _trials(prepared, with_rehearsal(prepared, posed, config), config)
    if not (trials.rows and len(prepared.train)):
        return _USUAL_FREEDOM
    mean = posed.for_solver(prepared.knowledge.inherited.weights(prepared.classes))
    # Held-out rows can't tell what is forgotten of a class that has none.
    has_rows = len(np.unique(prepared.labels["train"])) == len(prepared.classes)
    values = tuple(share for share in _FREEDOMS if has_rows or share <= _USUAL_FREEDOM)
    return best_of(values, _USUAL_FREEDOM, lambda share: trials.losses(mean=mean, sigma2=share))
