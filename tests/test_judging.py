"""Metrics, thresholds and groups, against scikit-learn or a hand count."""

import numpy as np
import pytest
from scipy.stats import binomtest

from maxent_core.stats.changes import changed_answers


def test_changed_answers_are_those_of_a_hand_count():
    before, after = np.array([[1, 1, 0, 0, 0, 0], [1, 0, 1, 1, 1, 0]], bool)
    changes = changed_answers(before, after)
    assert (changes.broke.tolist(), changes.mended.tolist()) == ([1], [2, 3, 4])
    assert changes.p_value == pytest.approx(binomtest(1, 4).pvalue)
    assert "1 answer broke and 3 were mended. That is within noise" in changes.describe()
    assert changed_answers(before, before).p_value == 1
