"""A run whose engines lie. Whatever they say, the host gives a result that holds only what could be true."""

import json
import pickle
from functools import cache
from pathlib import Path

from fuzz.lying import EDIT_BYTES, Lie, edits, lying
from onbar.market import Bars
from onbar.runtime import Result, Runtime, View

MAX_BYTES = 3 * EDIT_BYTES
# As many as the honest run and its painting take.
_MESSAGES = 21
SEEDS = [b"", *(bytes([message, 0, 9, 2, 129]) for message in range(_MESSAGES))]

DEFINITION = {"main.js": (Path(__file__).parent / "seeds/busy.js").read_text(encoding="utf-8")}
_CLOSES = [10.0, 12.0, 11.0, 9.0, 13.0, 12.0]
BARS = Bars([1_704_067_200_000 + 60_000 * n for n in range(6)], *[_CLOSES] * 5, timeframe="1m")


@cache
def runtime() -> Runtime:
    shared = Runtime(workers=1)
    # Linked now, so that the lies are all the engines' own.
    shared.derive(DEFINITION)
    return shared


def run_with(lie: Lie) -> Result:
    shared = runtime()
    with lying(lie):
        result = shared.run(DEFINITION, BARS)
        if result.outputs.get("layer", {}).get("kind") == "layer":
            json.dumps(shared.paint(result, "layer", View(100, 100)).to_dict(), allow_nan=False)
    check_result(result)
    return result


def check_result(result: Result) -> None:
    json.dumps(result.to_dict(), allow_nan=False, ensure_ascii=False).encode()
    pickle.dumps(result)
    assert len(result.events_frame()) == result.events_total == sum(result.emits_by_event.values())
    assert len(result.series_frame()) == result.bars <= len(BARS)
    assert (result.status == "ok") <= (result.bars == len(BARS) and not result.failures)
    for event in result.events:
        assert event.payload.keys() == result.manifest.events[event.event].payload.keys()
        assert event.start <= event.bar_time == BARS.time[event.bar_index]
        assert event.known_at == BARS.close_time[event.bar_index]
    for row in [*result.logs, *result.failures]:
        assert row.bar_index is None or row.bar_time == BARS.time[row.bar_index]
    for fault in [*result.issues, *result.failures]:
        assert fault.path == "main.js" and 1 <= fault.line <= DEFINITION["main.js"].count("\n")


def check(data: bytes) -> None:
    run_with(edits(data, _MESSAGES))
