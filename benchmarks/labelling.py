"""What choosing the rows to label is worth, and whether the accuracy's interval can be trusted."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.common import arguments, load, publish
from maxent_core import Config, DataOptions, Dataset, train
from maxent_core.base.arrays import Ints
from maxent_core.labelling import Labels, Learner, Pool
from maxent_core.labelling.curve import curve_of, measuring_rows
from maxent_core.labelling.race import Labeller
from maxent_core.reading.readers.frames import frame_table

SETS = ("banking77", "clinc150", "atis")
DRAWS = range(3)
SITTINGS, POOL_ROWS, ANSWERS, OTHER_ROWS = 150, 600, 250, 1500
# A sitting's pool is drawn from the rows of so many classes: an easy task, and a hard one.
CLASSES = (10, 77)
Load = Callable[[str], Dataset]
Rows = Iterator[list[str]]


def pool_of(dataset: Dataset, known: Ints) -> Pool:
    """Of its training rows, only the `known` ones keep their labels."""
    labels = np.where(dataset.split == "train", "", dataset.labels)
    labels[known] = dataset.labels[known]
    frame = dataset.inputs.assign(label=labels, split=dataset.split)
    return Pool(frame_table(dataset.name, frame), DataOptions())


def accuracy(labeller: Labeller, config: Config) -> float:
    """Of an ordinary fit to the labels so far, on the test rows."""
    labels = labeller.labels
    return 100 * (train(labels.dataset, labels.settings(config), curves=False).report.accuracy or 0)


def label_up_to(labeller: Labeller, per_class: int, classes: int) -> Labeller:
    """The model is fitted again after one label a class. The page does so after every label."""
    while (missing := per_class * classes - len(labeller.labels.training_places)) > 0:
        labeller.follow_queue(min(missing, classes))
    return labeller


def draw_up_to(labeller: Labeller, per_class: int, classes: int, seed: int) -> Labeller:
    missing = per_class * classes - len(labeller.labels.training_places)
    labeller.draw(missing, np.random.default_rng([seed, per_class]))
    return labeller


def chosen_rows(data: Load) -> Rows:
    config = Config.preset("auto")
    for name in SETS:
        dataset, figures = data(name), []
        rows = dataset.rows("train")
        classes = len(set(dataset.labels[rows]))
        for draw in DRAWS:
            shuffled = pd.Series(np.random.default_rng(draw).permutation(rows))
            pool = pool_of(dataset, shuffled.groupby(dataset.labels[shuffled]).head(2).to_numpy())
            chooser, drawer = (Labeller(pool, dataset.labels, Learner(pool, config)) for _ in "12")
            figures.append(
                [
                    accuracy(draw_up_to(drawer, 15, classes, draw), config),
                    accuracy(draw_up_to(drawer, 20, classes, draw), config),
                    accuracy(label_up_to(chooser, 15, classes), config),
                ]
            )
        leads = np.diff(figures)[:, 1]
        means = (f"{figure:.2f}" for figure in np.mean(figures, axis=0))
        yield [name, *means, f"{leads.min():+.2f} to {leads.max():+.2f}"]


def from_keywords(data: Load) -> Rows:
    config = Config.preset("auto", keywords="names")
    for name in SETS:
        dataset = data(name)
        names = sorted(set(dataset.labels[dataset.rows("train")]))
        pool = pool_of(dataset, np.zeros(0, int))
        learner = Learner(pool, config)
        chooser, drawer = (Labeller(pool, dataset.labels, learner) for _ in "12")
        for labeller in (chooser, drawer):
            labeller.add_classes(names)
        figures = [f"{100 * chooser.is_right().mean():.2f}"]
        for per_class in (2, 5, 15):
            chosen = label_up_to(chooser, per_class, len(names)).is_right().mean()
            drawn = draw_up_to(drawer, per_class, len(names), 0).is_right().mean()
            figures.append(f"{100 * chosen:.2f} / {100 * drawn:.2f}")
        yield [name, *figures]


def one_sitting(rows: pd.DataFrame, rng: np.random.Generator) -> Iterator[tuple[float, ...]]:
    """The true accuracy and the last point of the curve; then that of one who skips hard rows."""
    rows = rows.iloc[rng.permutation(len(rows))]
    own, others = rows[:POOL_ROWS], rows[POOL_ROWS:][:OTHER_ROWS]
    pool = Pool(frame_table("texts", own[["text"]]), DataOptions())
    learner = Learner(pool, Config())
    labeller = Labeller(pool, own["label"].to_numpy(object), learner)
    for count in (ANSWERS // 5, ANSWERS * 2 // 5, ANSWERS * 2 // 5):
        labeller.follow_queue(count)
    labels = labeller.labels
    model = learner.fit(labels).model
    assert model
    truth = np.mean(model.predict(others).labels == others["label"].to_numpy())
    scored, places = learner.scored(labels), labels.dataset.places
    assert scored and places is not None
    hard = set(map(pool.key, places[measuring_rows(labels)][~scored.correct][::2]))
    edits = [replace(e, kind="skip", label="") if e.row in hard else e for e in labeller.edits]
    for answered in (labels, Labels(pool, edits)):
        scored = learner.scored(answered)
        assert scored
        [point] = curve_of(answered, measuring_rows(answered), {0: scored}).points
        yield truth, point.accuracy, point.low, point.high


def curve_interval(data: Load) -> Rows:
    dataset, rng = data("banking77"), np.random.default_rng(0)
    rows = dataset.inputs.assign(label=dataset.labels)
    users = ("labels all", "skips half of the errors")
    for count in CLASSES:
        own = rows[rows["label"].isin(rng.choice(sorted(set(dataset.labels)), count, False))]
        sittings = np.array([list(one_sitting(own, rng)) for _ in range(SITTINGS)])
        for user, (truth, shown, low, high) in zip(users, sittings.transpose(1, 2, 0), strict=True):
            shares = (truth, shown, high - low, (low <= truth) & (truth <= high))
            yield [str(count), user, *(f"{100 * share.mean():.1f}" for share in shares)]


TABLES = {
    chosen_rows: ["set", "15 random", "20 random", "15 chosen", "lead over 20 random, by draw"],
    from_keywords: ["set", "no labels", "2 a class", "5 a class", "15 a class"],
    curve_interval: ["classes", "user", "true accuracy", "shown", "width", "holds the truth"],
}


def main() -> None:
    given = arguments(__doc__)
    data = cache(lambda name: load(name, given.data))
    for rows, header in TABLES.items():
        publish(rows.__name__, header, list(rows(data)), given.write)


if __name__ == "__main__":
    main()
