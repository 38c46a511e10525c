"""The tools tell an agent of data that will mislead it."""

import numpy as np
import pytest

from onbar.market import Bars
from tests.tools.drafts import START, above
from tests.tools.fixtures import ok


@pytest.mark.parametrize("tool", ["dry_run_flow", "get_market_context"])
def test_a_split_is_mentioned(make_box, tool):
    close = np.repeat([400.0, 100.0], 20)
    bars = Bars(START + 86_400_000 * np.arange(40), close, close + 1, close - 1, close, timeframe="1d")
    box = make_box(markets={"split": bars})
    box.flow.save({"main.js": above(200)})
    outcome = ok(box, tool)
    assert [note["code"] for note in outcome.data["notes"]] == ["split_suspected"]
    assert "from 400 to 100 at 2024-03-31 (4-for-1)" in outcome.result
