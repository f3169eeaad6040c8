"""What a model of few columns gives up, and what the whole path of sizes costs."""

from collections.abc import Callable
from time import process_time

from benchmarks.common import arguments, load, publish
from maxent_core import Config, Dataset, FeatureCache, Report, column_path, load_dataset, train

SETS = ("fico", "churn", "ann_thyroid", "vowel", "dna", "satimage")
SIZES = (4, 6, 8)


def figure(report: Report) -> str:
    return f"{report.auc.value:.3f}" if report.auc else f"{report.accuracy:.1%}"


def least_seconds(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(2):
        began = process_time()
        work()
        seconds.append(process_time() - began)
    return min(seconds)


def measure(data: Dataset) -> list[str]:
    cache = FeatureCache()
    smallest = column_path(data, cache=cache).smallest
    figures = [
        figure(train(data, Config(most_columns=most), cache=cache).report)
        for most in (*SIZES, smallest, 0)
    ]
    works = (lambda: column_path(data), lambda: train(data, Config(most_columns=8)))
    usual = least_seconds(lambda: train(data))
    costs = [f"{least_seconds(work) / usual:.1f}" for work in works]
    sizes = f"{data.inputs.shape[1]} / {len(set(data.labels))}"
    return [sizes, *figures[:3], f"{figures[3]} ({smallest})", figures[4], *costs]


def main() -> None:
    options = arguments(__doc__)
    train(load_dataset("moons"))  # so that no import is timed
    rows = [[f"`{name}`", *measure(load(f"medium/{name}", options.data))] for name in SETS]
    header = ["Set", "Columns / classes", *map(str, SIZES), "Marked", "All"]
    publish("columns", [*header, "Cost of the path", "Cost of 8"], rows, options.write)


if __name__ == "__main__":
    main()
