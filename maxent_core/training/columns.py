"""Which columns a fit uses: all but those that the settings leave out, or the best few of them.

The fit then goes on as if the others were ignored, with the same rows in the same splits.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from maxent_core.base.arrays import Floats
from maxent_core.base.errors import Cure, InputError, counted, quoted, quoted_listing
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.choosing import without_prior
from maxent_core.config.columns import codes_by_column
from maxent_core.config.resolving import resolve
from maxent_core.data.dataset import FEATURE_ROLES, Dataset
from maxent_core.evaluation.folds import make_folds
from maxent_core.features.feature_map import require_columns
from maxent_core.features.interaction import named_pairs, pair_of
from maxent_core.features.terms import Scaling
from maxent_core.model import Model
from maxent_core.priors.drawn_file import read_drawings
from maxent_core.problem.posed import evidence_rows, pose
from maxent_core.problem.prepared import FeatureCache, Prepared
from maxent_core.problem.trials import tried
from maxent_core.smoothing.learning import learn
from maxent_core.smoothing.selection import CHOOSING, Selection, with_pooled_variances
from maxent_core.solvers.quick import LOOSEST
from maxent_core.stats.scale import ScaleProblem

FOLDS = 3


def input_columns(rows: Dataset) -> list[str]:
    return [name for name, role in rows.roles.items() if role in FEATURE_ROLES]


def with_chosen_columns(
    rows: Dataset, config: Config, cache: FeatureCache
) -> tuple[Dataset, Config, tuple[Notice, ...]]:
    """Return the rows and the resolved settings without the columns that the fit is not to use."""
    if not (config.leave_out or config.most_columns):
        return rows, config, ()
    limited, notices = {*config.rising, *config.falling}, []
    rows, config = without_left_out(rows, config)
    if 0 < (most := config.most_columns) < len(offered := input_columns(rows)):
        kept = Choice(rows, config, cache).best(most)
        rows, config = _with_only(rows, config, kept)
        chosen = (
            f"Of {len(offered):,} columns, the training rows chose {quoted_listing(kept, 20)}. "
            "The model needs no others."
        )
        notices.append(Notice("columns-chosen", chosen))
    if idle := sorted(limited - {*config.rising, *config.falling}):
        unused = f"The model lacks {quoted_listing(idle)}, so no such curve has to rise or fall."
        if most and set(idle) & set(offered):
            unused += " A column under such a rule is in no pair, and may then lose its place."
        notices.append(Notice("rule-unused", unused))
    return rows, config, tuple(notices)


def with_columns_of(model: Model, rows: Dataset, config: Config) -> Config:
    """Return settings that keep the columns which a model has chosen, and choose no more."""
    if not config.most_columns:
        return config
    others = [name for name in input_columns(rows) if name not in model.features.roles]
    return config.replace(most_columns=0, leave_out=[*config.leave_out, *others])


def without_left_out(rows: Dataset, config: Config) -> tuple[Dataset, Config]:
    """Take out the columns that `leave_out` names. Its pairs stay in it, for the features."""
    require_columns(rows, config)
    columns = input_columns(rows)
    for name in config.leave_out:
        if name not in columns and not pair_of(name, columns):
            raise InputError(
                f"{quoted(name)} is no column of the model, nor two of them with * between them. "
                f"The columns are {quoted_listing(columns, 20) or 'none'}.",
                Cure("leave_out"),
            )
    if not config.leave_out:
        return rows, config
    if not (kept := [name for name in columns if name not in config.leave_out]):
        raise InputError("Every column is left out. Keep at least one.", Cure("leave_out"))
    return _with_only(rows, config, kept)


def _with_only(rows: Dataset, config: Config, kept: Collection[str]) -> tuple[Dataset, Config]:
    """What the settings say of other columns goes with those."""
    gone = {name for name in input_columns(rows) if name not in kept}
    rows = replace(
        rows,
        inputs=rows.inputs.drop(columns=list(gone)),
        roles=rows.roles | dict.fromkeys(gone, "ignored"),
        readings={name: own for name, own in rows.readings.items() if name not in gone},
    )
    codes = codes_by_column(config.codes)
    common = codes.pop(None)
    config = config.replace(
        column=[own for own in config.column if own.name in kept],
        codes=[
            "auto" if common is None else common,
            *(line for line in config.codes if line.rpartition("=")[0] in kept),
        ],
        interaction=[n for n in config.interaction if n in ("auto", "all") or pair_of(n, kept)],
        rising=[name for name in config.rising if name in kept],
        falling=[name for name in config.falling if name in kept],
        leave_out=[name for name in config.leave_out if name not in gone and pair_of(name, kept)],
    )
    return rows, resolve(config, rows.roles.values())


@dataclass(frozen=True)
class Choice:
    """The choice among some rows' columns, under resolved settings.

    It is made with no prior mean, no class weights and no column's own knots, so that trying those
    on a small model doesn't change its columns.
    """

    rows: Dataset
    config: Config
    cache: FeatureCache

    @cached_property
    def _plain(self) -> Config:
        return without_prior(self.config).replace(column=(), class_weight="none")

    @cached_property
    def prepared(self) -> Prepared:
        return self.cache.prepare(self.rows, self._plain)

    @property
    def key(self) -> tuple[object, ...]:
        """What the choice depends on, beside the rows."""
        plain = self._plain
        limited = frozenset((*plain.rising, *plain.falling))
        return plain.affecting("number", "category"), limited, plain.sigma2, plain.seed

    @cached_property
    def texts(self) -> list[str]:
        """The columns that are no table's, and so are not on offer: they always stay."""
        return [*self.rows.columns("text"), *self.rows.columns("sparse")]

    @cached_property
    def required(self) -> list[str]:
        """The texts, and the columns of the terms that the user asks for by name."""
        named = self.config.replace(interaction=[n for n in self.config.interaction if n != "all"])
        paired = (column for pair in named_pairs(self.rows, named) for column in pair)
        drawn = read_drawings(self.config.prior_curves, self.rows.roles, self.rows.readings)
        columns = input_columns(self.rows)
        return [name for name in dict.fromkeys([*self.texts, *paired, *drawn]) if name in columns]

    def best(self, most: int) -> list[str]:
        """Return so many columns in the order of their choice. Required ones displace the last."""
        if most < len(required := self.required):
            raise InputError(
                f"The model can't do with {counted(most, 'column')}: a text, a named pair and a "
                f"drawn curve always stay, and here they take {quoted_listing(required, 20)}. "
                "Allow more, or leave some of those out.",
                Cure("most_columns", str(len(required))),
                Cure("leave_out"),
            )
        order = [*self.texts, *self.order(most - len(self.texts))]
        free = [name for name in order if name not in required][: most - len(required)]
        return [name for name in dict.fromkeys([*order, *required]) if name in (*free, *required)]

    def order(self, least: int) -> Sequence[str]:
        """Return the table's columns as all the training rows choose them: at least so many."""
        longest: list[Sequence[str]] = self.prepared.derived.get(("order", self.key), lambda: [()])
        if len(longest[0]) < least:
            columns = self.selection.order(np.arange(len(self.prepared.train)))
            longest[0] = list(islice(columns, least))
        return longest[0]

    @cached_property
    def selection(self) -> Selection:
        prepared, config = self.prepared, self._plain
        rows, features = evidence_rows(prepared), prepared.features
        if config.learns_variances:
            scaling = with_pooled_variances(learn(rows, config, prepared.derived.get)).scaling()
        else:
            sigma = math.sqrt(min(config.sigma2, LOOSEST))
            scaling = Scaling.uniform(features.with_only(features.table_blocks), sigma)
        return Selection(scaling, replace(rows, held_scores=self._text_scores()))

    def _text_scores(self) -> Floats | None:
        """Each from a fit without its row, since a text explains its own training rows too well."""
        folds = make_folds(self.rows, FOLDS, self.config.seed)
        if not (self.texts and folds):
            return None
        rows, config = _with_only(self.rows, self._plain, self.texts)
        prepared = self.cache.prepare(rows, config)
        held = tried(prepared, pose(prepared, config), folds, lambda fold: None, CHOOSING)
        assert held.scores is not None
        k = ScaleProblem(held.scores, held.labels, held.sampling.weights).best(expected=1)
        scores = np.zeros((len(prepared.train), len(prepared.classes)))
        scores[prepared.within("train", held.positions)] = (k or 1) * held.scores
        return scores
