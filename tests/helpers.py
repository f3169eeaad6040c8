import contextlib
import io
import json
import sys
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
from scipy import sparse

from maxent_core import Config, DataOptions, Dataset, load_dataset
from maxent_core.cli import run
from maxent_core.evaluation.comparison import Comparison
from maxent_core.evaluation.scored import Scored
from maxent_core.features.design import Design
from maxent_core.reading.source import Source
from maxent_core.solvers.objective import Problem
from maxent_core.stats.sampling import Sampling

ACCURATE = Config.preset("accurate")
MAXENT = [sys.executable, "-m", "maxent_core.cli"]
AWKWARD = ("**a**", "![](x.png)", "<b>", "$x$", "=1+1", "'; --", ":smile: `c`")


@dataclass
class Output:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def maxent(*arguments):
    """Run the command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["maxent", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            run()
        except SystemExit as ended:
            return Output(ended.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command did not exit")


def read(content, name="data.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    return load_dataset(Source(name, data), DataOptions(**options))


def noticed(data, code, *facts):
    """The first notice of this code that gives these facts, such as a column or a row's number."""
    found = (n for n in data.notices if n.code == code and all(fact in n for fact in facts))
    return next(found, None)


def training_only(labels, **columns):
    """A data set of training rows. Strings are text in the column `text`, and else categories."""
    inputs = pd.DataFrame(columns)
    roles = {
        name: "number"
        if inputs[name].dtype.kind in "if"
        else "text"
        if name == "text"
        else "category"
        for name in inputs
    }
    inputs = inputs.astype({name: float for name, role in roles.items() if role == "number"})
    split = np.full(len(inputs), "train", dtype=object)
    return Dataset("made up", inputs, np.array(list(labels), dtype=object), split, roles)


def scored(correct, **sampling):
    """Rows of one class, of which a model gets those right that are marked."""
    correct = np.asarray(correct, bool)
    scores, labels = np.column_stack([correct, ~correct]).astype(float), np.zeros(len(correct), int)
    return Scored.of_scores(scores, labels, ("a", "b"), Sampling(**sampling) if sampling else None)


def compare_rows(before, after):
    return Comparison.of(scored(before), scored(after))


def codes(notices):
    return {notice.code for notice in notices}


def random_problem(seed, classes=3, sigma2=2.0, with_mean=True, rows=60, weighted=False):
    """Non-negative, so that every solver takes it, with both a sparse and a dense part."""
    rng = np.random.default_rng(seed)
    counts = sparse.csr_array(rng.poisson(0.25, (rows, 12)).astype(float))
    design = Design(counts, np.column_stack([rng.random((rows, 2)), np.ones(rows)]))
    scores = design.scores(rng.normal(size=(15, classes))) + rng.gumbel(size=(rows, classes))
    labels = scores.argmax(axis=1)
    labels[:classes] = np.arange(classes)
    weights = rng.uniform(0.5, 2, rows) if weighted else np.ones(rows)
    mean = rng.normal(size=(15, classes)) if with_mean else None
    return Problem(design, labels, weights, classes, sigma2, mean)
