"""Learn a table's terms and their variances from the training rows, in stages.

Every column begins with a smooth curve. Then the finer bands that pass a score test join, and then
the surfaces that do. Columns with settings of their own are swapped in last, with the rest held
still, so that moving a knot redoes little. Text takes no part: it keeps the σ² that is set.
"""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from maxent_core.base.errors import counted
from maxent_core.base.notices import Notice
from maxent_core.config import Config
from maxent_core.config.columns import MOST_KNOTS
from maxent_core.features.categorical import CategoryBlock
from maxent_core.features.codes import column_codes
from maxent_core.features.continuous import NumberBlock
from maxent_core.features.interaction import is_left_out, named_pairs
from maxent_core.features.surface import SurfaceBlock
from maxent_core.smoothing.evidence import Groups, Rows, TablePrior, update_variances
from maxent_core.smoothing.pairing import with_surfaces
from maxent_core.smoothing.screening import passes_screen
from maxent_core.smoothing.smoothness import BANDS, Group, curve_directions

_SMOOTH = ("line", "broad", "medium")
_FIRST_ROUNDS, _LAST_ROUNDS, _OWN_ROUNDS = 2, 2, 3
# Up to so many weights a round is quick. The curves then get one more at first, and one after the
# finer bands join, so that no pair stands in for those.
_QUICK_WEIGHTS = 600
# A curve may have one frequency for so many rows.
_ROWS_PER_FREQUENCY = 50
# Variances are learned from no more rows, and curves are given no more columns in all, than these.
_MOST_ROWS = 100_000
_MOST_COLUMNS = 2000

Cached = Callable[[Hashable, Callable[[], TablePrior]], TablePrior]


def learn(rows: Rows, config: Config, cached: Cached) -> TablePrior:
    """`cached` keeps results for these training rows."""
    common = config.replace(column=())
    limited = frozenset((*config.rising, *config.falling))
    key = (common.affecting("number", "category"), limited)
    prior = cached(key, lambda: _Learner(rows, common).learn())
    return _Learner(rows, config).with_own_settings(prior) if config.column else prior


def _dense_width(groups: Groups) -> int:
    return sum(g.size(block) for block, own in groups.items() for g in own if not block.is_sparse)


def _swapped(groups: Groups, new: Groups) -> Groups:
    """With each block of `new` in the place of the one for the same columns."""
    by_columns = {tuple(block.inputs_used): block for block in (*groups, *new)}
    return {block: new.get(block) or groups[block] for block in by_columns.values()}


@dataclass(frozen=True)
class _Learner:
    rows: Rows
    config: Config

    def learn(self) -> TablePrior:
        train, config = self.rows.data, self.config
        codes = column_codes(train, config)
        full = [NumberBlock.fit(train, column, config, own) for column, own in codes.items()]
        groups: Groups = {
            CategoryBlock.fit(train.inputs, column, config.lowercase): (Group("category", None, 1),)
            for column in train.columns("category")
        }
        kinds, notices = self._first_kinds(full, groups)
        for block in full:
            groups |= self._curve(self._thinned(block, kinds), kinds)
        is_quick = _dense_width(groups) * self.rows.classes <= _QUICK_WEIGHTS
        prior = self._updated(TablePrior(groups, notices=notices), _FIRST_ROUNDS + is_quick, True)
        if kinds == _SMOOTH and (finer := self._finer(prior, full)):
            prior = replace(prior, groups=_swapped(prior.groups, finer))
            prior = self._updated(prior, 1, True) if is_quick else prior
        prior = with_surfaces(prior, train, config, self.rows.most_columns)
        # Taken out only now, so that switching a pair off changes no other.
        kept = {b: own for b, own in prior.groups.items() if not is_left_out(b.inputs_used, config)}
        prior = self._updated(replace(prior, groups=kept), _LAST_ROUNDS, False)
        if prior.rows and prior.rows is not self.rows:
            sampled = (
                f"The table is large, so the variances were learned from {len(prior.rows.data):,} "
                f"of its {len(train):,} training rows. The weights are fitted to all of them."
            )
            return replace(prior, notices=(*prior.notices, Notice("variances-sampled", sampled)))
        return prior

    def _updated(self, prior: TablePrior, rounds: int, for_screening: bool) -> TablePrior:
        # A Hessian can be inverted if either its rows or its columns are few.
        most = _MOST_ROWS if _dense_width(prior.groups) <= 2 * _MOST_COLUMNS else _MOST_COLUMNS
        return update_variances(prior, self.rows.sample(most), rounds, for_screening)

    def with_own_settings(self, prior: TablePrior) -> TablePrior:
        assert prior.rows and prior.scores is not None
        train, named = self.rows.data, named_pairs(self.rows.data, self.config)
        old = {block.title: block for block in prior.groups if isinstance(block, NumberBlock)}
        new: Groups = {}
        for own in self.config.column:
            block = NumberBlock.fit(train, own.name, self.config, old[own.name].codes)
            if own.at or own.knots:  # whoever gives the knots gets every band that they can hold
                new |= self._curve(block, ("line", *BANDS))
            else:
                kinds = {*_SMOOTH, *(group.kind for group in prior.groups[old[own.name]])}
                new |= self._curve(self._thinned(block, kinds), kinds)
        no_splines = {
            b.title for b in new if isinstance(b, NumberBlock) and b.treatment != "spline"
        }
        unpaired = [
            block
            for block in prior.groups
            if isinstance(block, SurfaceBlock)
            and no_splines & set(block.inputs_used)
            and tuple(block.inputs_used) not in named
        ]
        leaving = [*unpaired, *(old[block.title] for block in new)]
        held = prior.scores - prior.scores_of(leaving)
        alone = update_variances(
            TablePrior(new), replace(prior.rows, held_scores=held), _OWN_ROUNDS
        )
        groups = _swapped(
            {b: own for b, own in prior.groups.items() if b not in unpaired}, alone.groups
        )
        staying = {block.title: prior.rounds[-1][block.title] for block in groups}
        rounds = (*prior.rounds, *(staying | variances for variances in alone.rounds))
        return replace(prior, groups=groups, intercepts=alone.intercepts, rounds=rounds)

    @property
    def _most_columns(self) -> int:
        return min(_MOST_COLUMNS, self.rows.most_columns)

    @property
    def _highest_frequency(self) -> int:
        return int(np.clip(self.rows.weights.sum() // _ROWS_PER_FREQUENCY, 6, MOST_KNOTS))

    def _first_kinds(
        self, numbers: list[NumberBlock], categories: Groups
    ) -> tuple[tuple[str, ...], tuple[Notice, ...]]:
        """The kinds of groups that every curve gets, and a notice if they are fewer than usual."""
        sizes = np.array([block.size for block in numbers])
        room = max(self._most_columns - _dense_width(categories), self._most_columns // 2)
        if np.minimum(sizes, 1 + BANDS["medium"][1]).sum() <= room or sizes.max() <= 2:
            return _SMOOTH, ()
        wide = (
            f"With {counted(len(sizes), 'number column')} and {counted(len(self.rows.data), 'row')}"
        )
        if np.minimum(sizes, 1 + BANDS["broad"][1]).sum() <= room:
            return _SMOOTH[:2], (
                Notice("curves-limited", f"{wide}, each curve is kept to one bend."),
            )
        return _SMOOTH[:1], (
            Notice("curves-limited", f"{wide}, each curve is kept to a straight line."),
        )

    def _thinned(self, block: NumberBlock, kinds: Collection[str]) -> NumberBlock:
        """With automatic knots, two for each half wave of the highest frequency are enough."""
        if self.config.knots != "auto":
            return block
        highest = max((BANDS[kind][1] for kind in kinds if kind in BANDS), default=2)
        return replace(block, size=min(block.size, 2 * min(highest, self._highest_frequency) + 1))

    def _curve(
        self, block: NumberBlock, kinds: Collection[str], before: Iterable[Group] = ()
    ) -> Groups:
        """Groups that it had `before`, with fewer knots, keep what was learned."""
        known = {group.kind: group for group in before}
        groups = (
            replace(known.get(kind, Group(kind, None, 1.0)), directions=directions)
            for kind, directions in curve_directions(block, self.rows.data, kinds).items()
        )
        return {block: tuple(groups)}

    def _finer(self, prior: TablePrior, full: list[NumberBlock]) -> Groups:
        """The curves that earn finer bands, with them."""
        assert prior.rows
        bands = [b for b in BANDS if b not in _SMOOTH and BANDS[b][0] <= self._highest_frequency]
        residuals = prior.residuals()
        p_values: dict[tuple[NumberBlock, str], float] = {}
        for block in full if bands else ():
            thinned = self._thinned(block, bands)
            if thinned.size <= BANDS[bands[0]][0]:
                continue
            directions = curve_directions(thinned, self.rows.data, bands)
            if tested := {band: directions[band] for band in bands if band in directions}:
                columns = thinned.along(prior.rows.data.inputs, np.hstack([*tested.values()]))
                ends = np.cumsum([own.shape[1] for own in tested.values()])
                for band, own in zip(tested, np.hsplit(columns, ends[:-1]), strict=True):
                    p_values[block, band] = residuals.p_value(own)
        earned = sorted(
            compress(p_values, passes_screen(list(p_values.values()))), key=p_values.__getitem__
        )

        before = {block.title: groups for block, groups in prior.groups.items()}
        finer: Groups = {}
        for block in dict.fromkeys(block for block, _ in earned):
            finest = max(n for n, band in enumerate(bands) if (block, band) in earned)
            kinds = (*_SMOOTH, *bands[: finest + 1])
            curve = self._curve(self._thinned(block, kinds), kinds, before[block.title])
            if _dense_width(_swapped(prior.groups, finer | curve)) <= self._most_columns:
                finer |= curve
        return finer
