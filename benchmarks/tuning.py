"""Test accuracy with default settings and after `maxent tune`, by one procedure for every set."""

from benchmarks.common import TABLES, TEXTS, arguments, load, publish
from maxent_core import train
from maxent_core.experiments.tuning import tune
from maxent_core.experiments.wording import describe


def main() -> None:
    options = arguments(__doc__)
    rows = []
    for name in (*TEXTS, *TABLES):
        dataset = load(name, options.data)
        tuning = tune(dataset)
        default, tuned = (train(dataset, c, curves=False).report for c in (None, tuning.config))
        chosen = describe(tuning.config).replace("*", r"\*")
        rows.append(
            [
                name,
                f"{default.accuracy:.2%}",
                f"{tuned.accuracy:.2%}",
                f"{tuning.seconds:.0f}",
                chosen,
            ]
        )
        print(*rows[-1], flush=True)
    publish("tuning", ["Set", "Default", "Tuned", "Search, s", "Chosen"], rows, options.write)


if __name__ == "__main__":
    main()
