"""Every setting, once. Flags, URL parameters, widget help and saved configs derive from here."""

import inspect
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from maxent_core.base import docstrings
from maxent_core.base.errors import Cure, InputError, listing, quoted
from maxent_core.config import given, parsers
from maxent_core.config.carried import RULE_SETTINGS, carried_rules
from maxent_core.config.columns import (
    MOST_KNOTS,
    PLACEMENTS,
    TREATMENTS,
    ColumnSetting,
    code_settings,
    column_settings,
)
from maxent_core.config.given import NAMES, GivenFile
from maxent_core.config.priors import OWN_PRIOR_SETTINGS, OWN_PRIORS, PRIORS

SOLVER_NAMES = ("auto", "sga", "gis", "lbfgs", "cg", "dual")


@dataclass(frozen=True)
class Setting:
    label: str
    # Where the dashboard shows it.
    group: str
    help: str
    parse: parsers.Parser
    choices: tuple[str, ...] = ()
    # It changes the features of columns with these roles, so cache keys hold it.
    affects: tuple[str, ...] = ()


def _setting(default: Any, label: str, group: str, help: str, kind: Any, *affects: str) -> Any:
    """`kind` is a parser or a tuple of choices."""
    choices = kind if isinstance(kind, tuple) else ()
    parse = parsers.choice(*choices) if choices else kind
    setting = Setting(label, group, help, parse, choices, affects)
    return field(default=default, metadata={"setting": setting})


@dataclass(frozen=True, init=False, repr=False)
class Config:
    """The settings of one fit.

    Those that you leave out come from the preset "auto", as they do for the command. If you give
    `sigma2`, they come from "accurate", which uses that one variance for all weights.

    Each setting is also a flag: `prior_mean` is `--prior-mean`, and `target_class` is `--class`. A
    value may be given as it would be typed there. A `Config` can't be changed once it is made.

    Parameters
    ----------
    {parameters}

    Methods
    -------
    preset
    replace
    to_dict
    from_dict

    Examples
    --------
    >>> from maxent_core import Config
    >>> Config(sigma2=10, word_ngrams="1-3")
    Config(sigma2=10.0, word_ngrams=(1, 3))
    >>> config = Config.preset("paper", calibrate=True).replace(seed=1)
    >>> config
    Config.preset('paper', seed=1, calibrate=True)
    >>> Config.from_dict(config.to_dict()) == config
    True
    """

    start: str = _setting(
        "flat",
        "Start from (initialization)",
        "Prior",
        "The weights that training starts from. With flat, they are all zero. With tfidf or "
        "ngram, they come from an oracle: a simple classifier made by counting words. The other "
        "choices are priors that you bring.",
        ("flat", *PRIORS),
    )
    prior_mean: str = _setting(
        "zero",
        "Pull towards (prior mean m)",
        "Prior",
        "What the prior pulls the weights towards. Unlike the start, this changes which weights "
        "are best.",
        ("zero", *PRIORS),
    )
    scale: str | float = _setting(
        "heldout",
        "Oracle scale (k)",
        "Prior",
        "The factor k by which the oracle's weights are multiplied. Give a number, or none for 1. "
        "Or have it fitted: on the training rows (train), on held-out folds (heldout), or "
        "together with the weights (joint).",
        parsers.number(0, 1e6, "none", "train", "heldout", "joint"),
    )
    keywords: GivenFile | str | None = _setting(
        None,
        "Keywords",
        "Own prior",
        "Pull towards keywords: a file with the columns label and keywords. The value names takes "
        "the words in the classes' names instead. Keywords need no labelled rows.",
        given.keywords,
    )
    self_train: bool = _setting(
        False,
        "Self-train",
        "Own prior",
        "Pull towards the model's own guesses for the unlabelled rows. Those are the rows with a "
        "blank label, and those that --shots leaves out.",
        parsers.switch,
    )
    unlabelled: GivenFile | None = _setting(
        None,
        "Unlabelled texts",
        "Own prior",
        "A file of further texts to self-train on.",
        given.texts,
    )
    prior_model: GivenFile | None = _setting(
        None,
        "Earlier model",
        "Own prior",
        "Pull towards an earlier model, given as its file. The command also takes a stored run, "
        "as run:NUMBER.",
        given.model,
    )
    prior_weights: GivenFile | None = _setting(
        None,
        "Prior weights",
        "Own prior",
        "Pull towards any weights: a file with a row per feature and a column per class, as "
        "maxent export writes.",
        given.weights,
    )
    prior_curves: GivenFile | None = _setting(
        None,
        "Drawn curves",
        "Own prior",
        "Pull towards curves that you draw: a file with the columns column, value, score (in log "
        "odds) and leeway (0 holds the curve), as maxent export --format curves writes.",
        given.curves,
    )
    variances: str = _setting(
        "single",
        "Prior variances",
        "Prior",
        "With single, every weight has the variance σ². With learned, each curve, category column "
        "and pair of columns gets its own variance from the training rows, and σ² applies only to "
        "the text.",
        ("single", "learned"),
        "number",
        "category",
    )
    sigma2: float = _setting(
        100.0,
        "Freedom from the prior (variance σ²)",
        "Prior",
        "The prior's variance. Small values hold the weights near the prior mean, and inf means "
        "no prior. The command and the estimator also take auto, which picks the value that does "
        "best on held-out rows.",
        parsers.number(1e-12, 1e12, "inf", wanted="a number above 0 (from 1e-12 to 1e12)"),
    )
    variance_factor: float = _setting(
        1.0,
        "Freedom from the prior (× the learned variances)",
        "Prior",
        "Multiplies the learned variances, and leaves the knots and the pairs as they are. Below "
        "1 the curves get flatter, and above 1 they follow the rows more closely.",
        parsers.number(1e-8, 1e8),
    )
    idf_over: str = _setting(
        "classes",
        "Count IDF over",
        "Oracle",
        "What the TF*IDF oracle counts as a document. Over classes, a term found in every "
        "class weighs nothing, which with two classes is every shared word.",
        ("classes", "examples"),
    )
    delta: float = _setting(
        0.5,
        "Share of single words (δ)",
        "Oracle",
        "How far the n-gram oracle trusts single words rather than word pairs.",
        parsers.number(1e-6, 1),
    )
    alpha: float = _setting(
        0.1,
        "Smoothing (α)",
        "Oracle",
        "The count that the n-gram oracle adds to every word in every class.",
        parsers.number(1e-9, 1e6),
    )
    solver: str = _setting(
        "auto",
        "Solver",
        "Training",
        "The algorithm that finds the weights. All minimise the same objective. With auto, the "
        "fastest one that suits the settings is taken.",
        SOLVER_NAMES,
    )
    early_stopping: bool = _setting(
        False,
        "Stop early",
        "Training",
        "Stop when the dev rows' log likelihood no longer improves, and keep the best weights.",
        parsers.switch,
    )
    patience: int = _setting(
        3,
        "Patience (passes)",
        "Training",
        "How many passes without a better dev log likelihood end the training.",
        parsers.whole(1, 1000),
    )
    max_passes: int = _setting(
        2000,
        "Most passes",
        "Training",
        "Training ends after this many passes at the latest.",
        parsers.whole(0, 1_000_000),
    )
    learning_rate: float = _setting(
        0.1,
        "Step size (η)",
        "Training",
        "The step size of the sga solver. It shrinks as training goes on, unless early stopping "
        "is on.",
        parsers.number(1e-9, 1000),
    )
    tol: float = _setting(
        1e-3,
        "Tolerance",
        "Training",
        "Stop when the objective is certain to be within this fraction of its optimum.",
        parsers.number(0, 1),
    )
    class_weight: str = _setting(
        "none",
        "Class weights",
        "Training",
        "With balanced, every class counts the same in the objective, whatever its size. "
        "With sqrt, it counts as the square root of its size.",
        ("none", "sqrt", "balanced"),
    )
    seed: int = _setting(
        0,
        "Seed",
        "Training",
        "Fixes every random choice. The same seed gives the same result.",
        parsers.whole(0, 2**32 - 1),
    )
    calibrate: bool | str = _setting(
        False,
        "Calibrate the probabilities",
        "Confidence",
        "Make the probabilities match how often the model is right, by dividing all scores by one "
        "number (the temperature) that is fitted on the dev rows. The preset auto does so for "
        "text by itself, on folds of the training rows.",
        parsers.switch_or_auto,
    )
    abstain_below: float = _setting(
        0.0,
        "Abstain below this confidence",
        "Confidence",
        "A prediction whose probability is lower is marked as an abstention.",
        parsers.number(0, 1),
    )
    keep: float = _setting(
        0.0,
        "Share of real rows to keep",
        "Confidence",
        "Set the abstain threshold as high as it can be while this share of the dev rows, such as "
        "0.95, is still answered. With 0, the threshold stays as it is given.",
        parsers.share,
    )
    pinned: GivenFile | None = _setting(
        None,
        "Pinned rows",
        "Confidence",
        "A file of labelled rows that the model must answer so. The weights change as little as "
        "that takes. The model keeps these rows, and an update takes them over.",
        given.pins,
    )
    target_class: str = _setting(
        "",
        "Target class",
        "Confidence",
        "The class that curves, costs and the decision threshold speak of: the positive class. "
        "By default it is the last in sorted order.",
        parsers.label,
    )
    costs: str = _setting(
        "",
        "Costs (miss : false alarm)",
        "Confidence",
        "With 5:1, missing a row of the target class costs five times as much as a false alarm, "
        "and the decision threshold is the one that costs least. For two classes.",
        parsers.ratio,
    )
    threshold: float = _setting(
        0.5,
        "Decision threshold",
        "Confidence",
        "Answer the target class when its probability is at least this. For two classes.",
        parsers.share,
    )
    weighting: str = _setting(
        "tfidf",
        "Term weighting",
        "Text",
        "How a word or n-gram counts in a text: as its plain count (counts), or as its log count "
        "times its IDF, with each text scaled to length 1 (tfidf).",
        ("counts", "tfidf"),
        "text",
    )
    contrast: float = _setting(
        0.0,
        "Favour telling terms (contrast)",
        "Text",
        "Above 0, words that some classes use much more than others count for more. Try 0.5.",
        parsers.number(0, 2),
        "text",
    )
    word_ngrams: tuple[int, int] | None = _setting(
        (1, 2),
        "Word n-grams",
        "Text",
        "The lengths of word sequences, such as 1-2, or none.",
        parsers.ngram_range(5),
        "text",
    )
    char_ngrams: tuple[int, int] | None = _setting(
        (2, 5),
        "Character n-grams",
        "Text",
        "The lengths of character sequences inside words, such as 2-5, or none. "
        "Scripts written without spaces always get 1-3.",
        parsers.ngram_range(8),
        "text",
    )
    min_count: int = _setting(
        1,
        "Minimum count",
        "Text",
        "Terms that occur less often in the training rows are left out.",
        parsers.whole(1, 1_000_000),
        "text",
    )
    lowercase: bool = _setting(
        True,
        "Ignore case",
        "Text",
        "Treat Word and word as the same.",
        parsers.switch,
        "text",
        "category",
    )
    mask: bool = _setting(
        False,
        "Mask long numbers and addresses",
        "Text",
        "Read a run of seven or more digits as zeros, and an e-mail address that only one training "
        "row has as x@x.x, so that the model holds neither.",
        parsers.switch,
        "text",
    )
    encoder: str | None = _setting(
        None,
        "Sentence encoder",
        "Text",
        "A pretrained encoder whose vector joins the features: a name on Hugging Face, such as "
        "Xenova/all-MiniLM-L6-v2, or a folder. To use it alone, set both kinds of n-grams to none.",
        parsers.name_or_none,
        "text",
    )
    encoder_use: str = _setting(
        "sentences",
        "How the encoder is used",
        "Text",
        "With sentences, it reads each text, in training and in predicting. With words, it tells "
        "training which words mean the same, and the model is then a plain table of words, which "
        "needs no encoder and can be exported.",
        ("sentences", "words"),
        "text",
    )
    encoder_share: float = _setting(
        0.8,
        "The encoder's share",
        "Text",
        "The share of a text's squared length that the encoder's vector has. The weighted n-grams "
        "beside it have the rest.",
        parsers.number(0.01, 0.99),
        "text",
    )
    encoder_weights: str = _setting(
        "quantised",
        "The encoder's weights",
        "Text",
        "Quantised weights, of 8 bits, are faster and a quarter of the download. Only "
        "Xenova/all-MiniLM-L6-v2 is run with them; other encoders always use their full weights.",
        ("quantised", "full"),
        "text",
    )
    continuous: str = _setting(
        "spline",
        "Treatment of numbers",
        "Numbers",
        "One weight per column (moment), one per interval (bucket), or a smooth curve (spline).",
        TREATMENTS,
        "number",
    )
    knots: int | str = _setting(
        8,
        "Knots or buckets (K)",
        "Numbers",
        "How many weights each number column gets for each class. With auto, it gets as many as "
        "its curve needs if the variances are learned, and otherwise 8.",
        parsers.whole(2, MOST_KNOTS, "auto"),
        "number",
    )
    knot_placement: str = _setting(
        "quantile",
        "Knot placement",
        "Numbers",
        "Where a curve's knots go: evenly between the smallest and largest value (even), or by "
        "rank among the distinct values (quantile).",
        PLACEMENTS,
        "number",
    )
    column: tuple[ColumnSetting, ...] = _setting(
        (),
        "Per-column treatment",
        "Numbers",
        "Treat one number column differently, as in age=bucket:4 or age=spline:6:even. To place "
        "its knots yourself, list them: age=18,30,50,90.",
        column_settings,
        "number",
    )
    codes: tuple[str, ...] = _setting(
        (),
        "Codes among numbers",
        "Numbers",
        "Values that are no amounts, such as -9 for unknown. Each gets a weight of its own, apart "
        "from the curve. Give auto to find them, none, or a list such as -9,999. With age=999 or "
        "age=none you settle one column, and the others' codes are found.",
        code_settings,
        "number",
    )
    interaction: tuple[str, ...] = _setting(
        (),
        "Interactions",
        "Numbers",
        "Pairs of columns that act together, such as age*income. Or give all, none, or auto to "
        "find the pairs that help. A pair gets a smooth surface if the variances are learned, and "
        "otherwise one weight for its product.",
        parsers.names,
        "number",
    )
    rising: tuple[str, ...] = _setting(
        (),
        "Must rise with",
        "Numbers",
        "A number column along which the chance of the target class never falls. For two classes.",
        parsers.column_names,
    )
    falling: tuple[str, ...] = _setting(
        (),
        "Must fall with",
        "Numbers",
        "A number column along which the chance of the target class never rises. For two classes.",
        parsers.column_names,
    )
    most_columns: int = _setting(
        0,
        "Most columns",
        "Columns",
        "Use only so many input columns: those that do best together on the training rows. The "
        "model then needs no others. With 0, it uses all.",
        parsers.whole(0, 1_000_000),
    )
    leave_out: tuple[str, ...] = _setting(
        (),
        "Switched off",
        "Columns",
        "A column, or a pair such as age*income, that the model is to do without. The rows and "
        "their splits stay the same, so that the runs compare row by row.",
        parsers.column_names,
        "number",
        "category",
    )

    def __init__(self, **settings: Any) -> None:
        self._set(default_preset(settings), settings)

    def _set(self, preset: str, settings: Mapping[str, Any]) -> None:
        if unknown := sorted(settings.keys() - SETTINGS.keys()):
            raise InputError(
                f"There is no setting {quoted(unknown[0])}. They are: {listing(SETTINGS, 99)}."
            )
        earlier = parse_setting("prior_model", settings.get("prior_model"))
        carried = carried_rules(earlier, settings)
        values = {**_PLAIN, **PRESETS[preset], **carried, **settings, "prior_model": earlier}
        for name, value in values.items():
            # A page makes dozens of these for each click, and most values are the plain ones.
            parsed = value if value is _PLAIN[name] else parse_setting(name, value)
            object.__setattr__(self, name, parsed)
        self._settle_own_prior()
        if len({self.start, self.prior_mean} - {"flat", "zero"}) > 1:
            raise InputError(
                f"The start ({self.start}) and the prior mean ({self.prior_mean}) share one "
                "oracle. Choose the same for both, or a flat start, or a zero mean."
            )
        if both := sorted(set(self.rising) & set(self.falling)):
            raise InputError(
                f"{quoted(both[0])} can't both rise and fall. Choose one.",
                Cure("rising"),
                Cure("falling"),
            )

    def __repr__(self) -> str:
        preset, changed = self.as_typed()
        changes = [
            f"{name}={value if name.endswith('ngrams') else _to_json(value)!r}"
            for name, value in changed.items()
        ]
        if preset == default_preset(changed):
            return f"Config({', '.join(changes)})"
        return f"Config.preset({', '.join([repr(preset), *changes])})"

    def _settle_own_prior(self) -> None:
        """Whoever brings a prior starts from it and pulls towards it, unless they say which."""
        settle, uses = partial(object.__setattr__, self), [self.start, self.prior_mean]
        settle("self_train", self.self_train or "unlabelled" in uses)
        if "keywords" in uses and not self.keywords:
            settle("keywords", NAMES)
        brought = [source for source, own in OWN_PRIORS.items() if getattr(self, own[0])]
        for guest, host in (("keywords", "unlabelled"), ("curves", "model")):  # these go together
            if guest in brought and host in brought:
                brought.remove(guest)
                uses = [use.replace(guest, host) for use in uses]
        chosen = [use for use in uses if use not in ("flat", "zero")]
        for source in chosen:
            if source in OWN_PRIORS and source not in brought:
                raise InputError(
                    f"The prior is to be your own {source}, and no file is given. Give one.",
                    Cure(OWN_PRIORS[source][0]),
                )
        if brought and len(sources := dict.fromkeys([*brought, *chosen])) > 1:
            raise InputError(
                f"A fit has one prior, and these settings name {' and '.join(sources)}. "
                "Choose one. Only keywords go with unlabelled rows, and drawn curves with an "
                "earlier model."
            )
        for name, use in zip(("start", "prior_mean"), uses, strict=True):
            settle(name, brought[0] if brought and not chosen else use)

    @classmethod
    def preset(cls, name: str | None = None, /, **overrides: Any) -> "Config":
        """Make the settings of a preset, with any changes.

        Parameters
        ----------
        name : {"accurate", "auto", "paper"}, default=None
            "accurate" uses one prior variance for all weights. "auto" also calibrates the
            probabilities of text, and masks its long numbers and rare addresses; on a table it
            finds codes, and learns how much freedom each column needs and which pairs act
            together. "paper" has the settings of the paper on oracles. None means "auto", or
            "accurate" if `sigma2` is given.
        **overrides
            Settings that replace the preset's.

        Returns
        -------
        Config
            The settings.
        """
        name = default_preset(overrides) if name is None else name
        if name not in PRESETS:
            raise InputError(f"There is no preset {quoted(name)}. Choose {listing(PRESETS)}.")
        config = cls.__new__(cls)
        config._set(name, overrides)
        return config

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Config":
        """Make settings from what `to_dict` gave.

        Parameters
        ----------
        values : dict
            Settings by name. Those that are absent come from its "preset", as for `Config.preset`.
            But what an earlier release's `to_dict` gave means what it meant then: settings that
            came later are off.

        Returns
        -------
        Config
            The settings.
        """
        settings = dict(values)
        preset = settings.pop("preset", None)
        is_whole = preset in PRESETS and settings.keys() >= _IN_EVERY_RELEASE
        return cls.preset("accurate" if is_whole else preset, **settings)

    def to_dict(self) -> dict[str, Any]:
        """Give the settings as JSON values.

        Returns
        -------
        dict
            Every setting by name, and the nearest "preset". Infinity is the string "inf".
        """
        values = {name: _to_json(getattr(self, name)) for name in SETTINGS}
        return {"preset": self.nearest_preset(), **values}

    def replace(self, **changes: Any) -> "Config":
        """Make a copy with some settings changed.

        Parameters
        ----------
        **changes
            The settings to change.

        Returns
        -------
        Config
            The copy.
        """
        own = {name: getattr(self, name) for name in SETTINGS}
        if "prior_model" in changes:
            changes["prior_model"] = parse_setting("prior_model", changes["prior_model"])
        if changes.get("prior_model") not in (None, self.prior_model):
            # Its rules fill in for those that were never set.
            own = {n: v for n, v in own.items() if n not in RULE_SETTINGS or v != _PLAIN[n]}
        return Config.preset("accurate", **own | changes)

    @property
    def prior(self) -> str | None:
        """The name of the prior that the start or the prior mean uses. None if both are flat."""
        return next((u for u in (self.start, self.prior_mean) if u not in ("flat", "zero")), None)

    @property
    def brings_prior(self) -> bool:
        """Whether the prior is one that the user brings."""
        return self.prior in OWN_PRIORS

    @property
    def files(self) -> dict[str, GivenFile]:
        """The files that the settings name, by setting."""
        values = {name: getattr(self, name) for name in (*OWN_PRIOR_SETTINGS, "pinned")}
        return {name: value for name, value in values.items() if isinstance(value, GivenFile)}

    @property
    def uses_sentences(self) -> bool:
        """Whether an encoder's vector of each text is among the features."""
        return bool(self.encoder) and self.encoder_use == "sentences"

    @property
    def uses_meanings(self) -> bool:
        """Whether an encoder's vectors of words shape the prior."""
        return bool(self.encoder) and self.encoder_use == "words"

    @property
    def learns_variances(self) -> bool:
        """Whether variances are learned. sga and gis can't take the features that this gives."""
        return self.variances == "learned" and self.solver not in ("sga", "gis")

    def changes_from(self, other: "Config") -> dict[str, Any]:
        """The settings that differ from those of `other`, by name."""
        return {n: getattr(self, n) for n in SETTINGS if getattr(self, n) != getattr(other, n)}

    def nearest_preset(self) -> str:
        """The preset from which the fewest settings differ; in a tie, that with these variances."""
        changes = {name: self.changes_from(preset) for name, preset in _PRESET_CONFIGS.items()}
        return min(changes, key=lambda name: (len(changes[name]), "variances" in changes[name]))

    def as_typed(self) -> tuple[str, dict[str, Any]]:
        """The nearest preset, and the fewest settings that give these beside it."""
        preset = self.nearest_preset()
        brought = {name: getattr(self, name) for name in OWN_PRIOR_SETTINGS}
        if self.prior_model:  # which may carry drawn curves, as it does its other rules
            del brought["prior_curves"]
        implied = Config.preset(preset, **brought)
        if implied.changes_from(self).keys() & {"start", "prior_mean"}:
            brought |= {"start": self.start, "prior_mean": self.prior_mean}
        changed = self.changes_from(implied)
        # Giving one setting of a rule drops what an earlier model has for the others.
        changed |= self.changes_from(Config.preset(preset, **brought | changed))
        changed |= {name: value for name, value in brought.items() if value != _PLAIN[name]}
        if self.prior_model and not self.prior_model.at_hand():  # so its rules are not known
            changed |= {name: getattr(self, name) for name in RULE_SETTINGS}
        return preset, {name: changed[name] for name in SETTINGS if name in changed}

    def affecting(self, *work: str) -> tuple[Any, ...]:
        """The values of the settings that this work depends on, as a key to cache it under."""
        return tuple(getattr(self, n) for n, s in SETTINGS.items() if set(s.affects) & set(work))


SETTINGS: dict[str, Setting] = {entry.name: entry.metadata["setting"] for entry in fields(Config)}

PRESETS: dict[str, dict[str, Any]] = {
    "accurate": {},
    "paper": {
        "sigma2": 10,
        "scale": "train",
        "solver": "sga",
        "early_stopping": True,
        "max_passes": 100,
        "weighting": "counts",
        "char_ngrams": None,
        "knot_placement": "even",
    },
    "auto": {
        "variances": "learned",
        "knots": "auto",
        "interaction": "auto",
        "calibrate": "auto",
        "codes": "auto",
        "mask": True,
    },
}
# A dict with all of these is a whole `to_dict`, and no choice of changes to a preset.
_IN_EVERY_RELEASE = {"start", "prior_mean", "sigma2", "solver", "seed", "patience", "tol", "knots"}


def default_preset(given: Collection[str]) -> str:
    """Name the preset for settings that name none. Whoever gives a σ² wants one σ²."""
    return "accurate" if "sigma2" in given else "auto"


def parse_setting(name: str, value: Any) -> Any:
    setting = SETTINGS[name]
    try:
        return setting.parse(value)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{setting.label} must be {error}, not {quoted(as_text(value))}.", Cure(name)
        ) from None


def as_text(value: Any) -> str:
    """A setting's value as it would be typed; its parser reads it back unchanged."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, tuple):
        is_range = bool(value) and isinstance(value[0], int)
        return ("-" if is_range else "\n").join(map(str, value))
    return str(value)


def _to_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return [item if isinstance(item, int) else str(item) for item in value]
    if isinstance(value, GivenFile):
        return str(value)
    return "inf" if value == math.inf else value


def python_type(name: str) -> str:
    """What a setting takes from Python, as docstrings say it."""
    own = Config.__dataclass_fields__[name]
    return _WIDER_TYPES.get(name) or docstrings.type_of(own, SETTINGS[name].choices)


# Where a parser takes more than the field holds.
_WIDER_TYPES = {
    "scale": '{"none", "train", "heldout", "joint"} or float',
    "keywords": 'path, "names", DataFrame, or dict from class to keywords',
    "unlabelled": "path, DataFrame, or list of str",
    "prior_model": "path",
    "prior_weights": "path, DataFrame, or dict from class to feature to weight",
    "prior_curves": "path or DataFrame",
    "pinned": "path, DataFrame, or dict from text to label",
    "sigma2": 'float or "inf"',
    "calibrate": 'bool or "auto"',
    "costs": "str, float or (float, float)",
    "word_ngrams": '(int, int), str or "none"',
    "char_ngrams": '(int, int), str or "none"',
    "knots": 'int or "auto"',
    "column": "str or list of str",
    "codes": '"auto", "none", str, list, or dict from column to values',
}
_PLAIN = {name: getattr(Config, name) for name in SETTINGS}
_PRESET_CONFIGS = {name: Config.preset(name) for name in PRESETS}
# For help() and editors. The constructor must know which settings were given, so it lists none.
Config.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(Config(), name))
        for name in SETTINGS
    ]
)
docstrings.fill_parameters(
    Config,
    (
        docstrings.entry(name, python_type(name), getattr(Config(), name), setting.help)
        for name, setting in SETTINGS.items()
    ),
)
