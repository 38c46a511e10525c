"""Times read_bars on clean CSV files beside pandas.read_csv with date parsing.

python benchmarks/reading.py [--bars 1000000] [--repeats 3] [--no-scaling]
"""

import argparse
import gc
import tempfile
import time
from collections.abc import Callable, Sized
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from onbar.market import read_bars
from onbar.market.presets import random_bars

PEER_TARGET = 1.5
SCALING_TARGET = 12


@dataclass(frozen=True)
class Style:
    name: str
    zone_mark: str = "Z"
    tz: str | None = None
    decimals: int = 2
    epochs: bool = False


STYLES = (
    Style("ISO times in UTC"),
    Style("zoneless times", zone_mark=""),
    Style("zoneless times, --tz", zone_mark="", tz="Asia/Tokyo"),
    Style("epoch milliseconds", epochs=True),
    # 147.106 could be a whole number with a thousands mark, so the reader has more to prove.
    Style("three decimals", decimals=3),
)


def write(path: Path, count: int, style: Style) -> None:
    bars = random_bars(count)
    times = pa.array(bars.time // 1000, pa.timestamp("s")).cast(pa.string())
    if style.zone_mark:
        times = pc.binary_join_element_wise(pc.replace_substring(times, " ", "T"), style.zone_mark, "")
    columns = {"time": pa.array(bars.time) if style.epochs else times}
    for name in ("open", "high", "low", "close"):
        ticks = np.rint(getattr(bars, name) * 100).astype(np.int64)
        whole, fraction = (pa.array(part).cast(pa.string()) for part in np.divmod(ticks, 10**style.decimals))
        columns[name] = pc.binary_join_element_wise(whole, pc.utf8_lpad(fraction, style.decimals, "0"), ".")
    columns["volume"] = pa.array(bars.volume.astype(np.int64))
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(pa.table(columns), file, options)


def read_with_pandas(path: Path, style: Style) -> pd.DataFrame:
    if not style.epochs:
        return pd.read_csv(path, parse_dates=["time"])
    frame = pd.read_csv(path)
    frame["time"] = pd.to_datetime(frame["time"], unit="ms")
    return frame


def best_of(repeats: int, read: Callable[[], Sized], count: int) -> tuple[float, float]:
    """The least wall time and the least CPU time, in seconds."""
    walls, cpus = [], []
    for _ in range(repeats):
        gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        length = len(read())
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if length != count:
            raise SystemExit(f"read {length:,} bars of {count:,}")
    return min(walls), min(cpus)


def report(name: str, ours: tuple[float, float], base: tuple[float, float], target: float) -> None:
    wall, cpu = ours[0] / base[0], ours[1] / base[1]
    verdict = "met" if wall <= target else "MISSED"
    print(f"{name:24}{ours[0]:9.2f}{base[0]:9.2f}{wall:8.2f}{cpu:11.2f}   <= {target} {verdict}", flush=True)


def compare(path: Path, count: int, repeats: int, style: Style) -> tuple[float, float]:
    write(path, count, style)
    ours = best_of(repeats, lambda: read_bars(path, tz=style.tz), count)
    peer = best_of(repeats, lambda: read_with_pandas(path, style), count)
    report(style.name, ours, peer, PEER_TARGET)
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bars", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-scaling", action="store_true", help="leave out the file of ten times the bars")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bars.csv"
        print(f"{f'{given.bars:,} bars':24}  onbar s pandas s   ratio  CPU ratio   target")
        times = [compare(path, given.bars, given.repeats, style) for style in STYLES]
        if not given.no_scaling:
            count = given.bars * 10
            write(path, count, STYLES[0])
            print(f"\n{f'{count:,} bars':24}  onbar s  tenth s   ratio  CPU ratio   target")
            ours = best_of(given.repeats, lambda: read_bars(path), count)
            report(STYLES[0].name, ours, times[0], SCALING_TARGET)


if __name__ == "__main__":
    main()
