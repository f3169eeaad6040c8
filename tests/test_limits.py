from pathlib import Path

import pytest

from maxent_core.base import limits
from tests.helpers import maxent
from tests.oversized import OVERSIZED


@pytest.mark.slow
@pytest.mark.parametrize("name", OVERSIZED)
def test_past_a_limit_the_refusal_names_it(tmp_path, name):
    limit, write = OVERSIZED[name]
    write(tmp_path / name)
    refused = maxent("train", tmp_path / name)
    assert refused.code == 2
    assert "is past the limit of" in refused.err
    assert limit in refused.err


def test_the_docs_state_every_limit():
    manual = (Path(__file__).parent.parent / "docs" / "data.md").read_text()
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert stated
    for limit in stated:
        assert f"{limit.most:,} {limit.unit}" in manual
