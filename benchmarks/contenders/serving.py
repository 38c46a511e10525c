"""A Python peer's side of the exchange with peers.py: a workload's name in, a line of JSON out."""

import gc
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path


def read_columns() -> dict[str, list[float]]:
    return json.loads(Path(sys.argv[1]).read_text())


def serve(run: Callable[[str], list[tuple[float, float]]]) -> None:
    # The collector need not walk the bars that were loaded beforehand.
    gc.freeze()
    for line in sys.stdin:
        gc.collect()
        clock, cpu = time.perf_counter(), time.process_time()
        events = run(line.strip())
        seconds, cpu = time.perf_counter() - clock, time.process_time() - cpu
        print(json.dumps({"seconds": seconds, "host_cpu": cpu, "events": events}), flush=True)
