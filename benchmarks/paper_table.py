"""The whole of the paper's table on ATIS, beside five scikit-learn L-BFGS fits of its features.

Ours includes the features, the oracle, the curves and the store. Both may use every core.
"""

import tempfile
from pathlib import Path

from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.common import arguments, load, publish, timed
from maxent_core import Config
from maxent_core.experiments import paper_table
from maxent_core.experiments.executors import run_grid
from maxent_core.problem.prepared import Prepared
from maxent_core.store.run_store import RunStore


def main() -> None:
    options = arguments(__doc__)
    atis, config = load("atis", options.data), Config.preset("paper")
    prepared = Prepared(atis, config)
    design = prepared.designs["train"].astype(float)
    features = hstack([design.sparse, design.dense], "csr")

    def table() -> None:
        with tempfile.TemporaryDirectory() as folder:
            run_grid(RunStore(Path(folder) / "runs"), atis, paper_table.plan(atis, config, "tfidf"))

    def fits(threads: int | None) -> None:
        peer = LogisticRegression(C=10, fit_intercept=False, tol=1e-5, max_iter=1000)
        with threadpool_limits(threads):
            for _ in range(5):
                peer.fit(features, prepared.labels["train"])

    table()
    ours = timed(table, 3)[1]
    theirs = min(timed(lambda: fits(1))[1], timed(lambda: fits(None))[1])
    row = [f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}"]
    publish("paper_table", ["25 cells, s", "5 scikit-learn fits, s", "Ratio"], [row], options.write)


if __name__ == "__main__":
    main()
