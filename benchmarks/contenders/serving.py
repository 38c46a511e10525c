"""A Python peer's side of peers.py: a script's name and a count of bars in, and a line of JSON out."""

import gc
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def read_columns() -> dict[str, list[float]]:
    return json.loads(Path(sys.argv[1]).read_text())


def serve(run: Callable[[str, Any], list[tuple[float, float]]], all_bars: Any) -> None:
    # The collector need not walk the bars that were loaded beforehand.
    gc.freeze()
    for line in sys.stdin:
        name, count = line.split()
        bars = all_bars[: int(count)]
        gc.collect()
        clock, cpu = time.perf_counter(), time.process_time()
        events = run(name, bars)
        seconds, cpu = time.perf_counter() - clock, time.process_time() - cpu
        print(json.dumps({"seconds": seconds, "host_cpu": cpu, "events": events}), flush=True)
