"""Label a pool from known answers: through the queue, and in a random order beside it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from maxent_core.base.arrays import Mask, Objects
from maxent_core.config import Config
from maxent_core.labelling.curve import measuring_rows
from maxent_core.labelling.labels import Labels
from maxent_core.labelling.learner import Learner, for_answers_alone
from maxent_core.labelling.pool import Pool
from maxent_core.labelling.queue import next_rows
from maxent_core.stats.significance import Difference, compare_repeats
from maxent_core.store.labels import Edit
from maxent_core.training import Watch


@dataclass(frozen=True)
class RacePoint:
    labels: int
    # Test accuracies, as means over the starts.
    chosen: float
    random: float
    # Of the chosen rows over the random ones.
    lead: Difference


class Labeller:
    """Answers from `truth`, which has a label for each place of the pool. It stores nothing."""

    def __init__(self, pool: Pool, truth: Objects, learner: Learner) -> None:
        self._pool, self._truth, self._learner = pool, truth, learner
        self.edits: list[Edit] = []
        self.labels = Labels(pool)

    def add_classes(self, names: Iterable[str]) -> None:
        self._add([{"kind": "add", "label": name} for name in names])

    def answer(self, places: Iterable[int]) -> None:
        key, truth = self._pool.key, self._truth
        self._add([{"kind": "label", "row": key(p), "label": truth[p]} for p in places])

    def _add(self, edits: list[dict[str, str]]) -> None:
        for edit in edits:
            self.edits.append(Edit(str(len(self.edits)), "", "", self._pool.label_column, **edit))
        self.labels = Labels(self._pool, self.edits)

    def follow_queue(self, count: int, watch: Watch | None = None) -> None:
        guide = self._learner.fit(self.labels, watch)
        self.answer(asked.place for asked in next_rows(self.labels, guide, count))

    def draw(self, count: int, rng: np.random.Generator) -> None:
        free = np.flatnonzero(self.labels.is_waiting & (self._pool.split == "train"))
        self.answer(rng.permutation(free)[:count].tolist())

    def is_right(self, watch: Watch | None = None) -> Mask:
        """Mark the measuring rows that the model gets right. Without a model, it gets none."""
        scored = self._learner.scored(self.labels, watch)
        return scored.correct if scored else np.zeros(len(measuring_rows(self.labels)), bool)


def race(
    pool: Pool,
    truth: Objects,
    config: Config,
    sizes: Sequence[int],
    starts: int = 3,
    watch: Watch | None = None,
) -> Iterator[RacePoint]:
    """Yield a point for each of the `sizes`. In each start, both sides get the same first rows."""
    learner, sampling = Learner(pool, for_answers_alone(config)), pool.base.part("test").sampling
    pairs = [[Labeller(pool, truth, learner) for _ in range(2)] for _ in range(starts)]
    done = 0
    for size in sizes:
        for start, (chooser, drawer) in enumerate(pairs):
            seed = [config.seed, start, size]
            drawer.draw(size - done, np.random.default_rng(seed))
            if done:
                chooser.follow_queue(size - done, watch)
            else:
                chooser.draw(size, np.random.default_rng(seed))
        done = size
        is_right = np.array([[side.is_right(watch) for side in pair] for pair in pairs], float)
        chosen, random = np.average(is_right, 2, sampling.weights).T
        # All starts share their test rows, and so that noise.
        gains = (is_right[:, 0] - is_right[:, 1]).mean(axis=0)
        lead = compare_repeats(random, chosen, shared_variance=sampling.variance(gains))
        yield RacePoint(size, float(chosen.mean()), float(random.mean()), lead)


def describe_race(points: Sequence[RacePoint]) -> str:
    if len(points) < 2:
        return "Both sides start from the same rows."
    last = points[-1]
    standing = (
        f"With {last.labels:,} labels, chosen rows give {last.chosen:.1%} and random rows "
        f"{last.random:.1%}."
    )
    if last.lead.low <= 0 <= last.lead.high:
        return f"{standing} That difference is within noise."
    if last.lead.high < 0:
        return f"{standing} On this data, choosing did worse."
    enough = next(point.labels for point in points if point.chosen >= last.random)
    return f"{standing} The chosen rows reached the random rows' accuracy with {enough:,} labels."
