"""Bars from a file or a DataFrame."""

from pathlib import Path
from typing import Any

import numpy as np

from onbar.core.errors import UsageError
from onbar.market.bars import FIELDS, Bars
from onbar.market.timeframe import DAY, Timeframe


def read_bars(source: str | Path, **options: Any) -> Bars:
    import pandas as pd

    if not Path(source).is_file():
        raise UsageError(f"{source}: no such file")
    if str(source).endswith(".parquet"):
        return read_frame(pd.read_parquet(source), **options)
    return read_frame(pd.read_csv(source, float_precision="round_trip"), **options)


def read_frame(frame: Any, **options: Any) -> Bars:
    import pandas as pd

    frame = frame.rename(columns=str.lower)
    stamps = pd.DatetimeIndex(pd.to_datetime(frame.get("time", frame.index)))
    if stamps.tz is None:
        stamps = stamps.tz_localize(options.get("tz") or "UTC")
    time = stamps.tz_convert(None).to_numpy().astype("datetime64[ms]").astype(np.int64)
    timeframe = options.get("timeframe")
    if timeframe is None:
        step = int(np.diff(time).min())
        timeframe = Timeframe(step // 1000, "s") if step < DAY * 0.9 else "1d"
    open, high, low, close, volume = (frame.get(name) for name in FIELDS)
    return Bars(time, open, high, low, close, volume, timeframe=timeframe, symbol=options.get("symbol") or "")
