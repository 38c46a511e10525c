"""Short ways to write definitions and bars."""

import json

import numpy as np
import pandas as pd

import onbar

NEW_YORK = "America/New_York"
REGULAR_HOURS = 'open: "09:30", close: "16:00", tz: "America/New_York"'


def define(body, top="", meta=""):
    """Line 1 has meta, `top` begins on line 2, and the body two lines after `top` ends."""
    return {
        "main.js": f'meta({{ kind: "flow", {meta} }});\n{top}\nexport function onBar(ctx) {{\n{body}\n}}\n'
    }


def ms(text, tz="UTC"):
    return round(pd.Timestamp(text, tz=tz).timestamp() * 1000)


def times(start, end, step, tz="UTC"):
    """From start to end, both included."""
    return [round(each.timestamp() * 1000) for each in pd.date_range(start, end, freq=step, tz=tz)]


def bars_at(opening_times, timeframe):
    """Bar i closes at 100 + i, so a price tells which bar it came from."""
    close = 100.0 + np.arange(len(opening_times))
    volume = np.ones(len(close))
    return onbar.Bars(
        opening_times, close - 0.25, close + 0.5, close - 0.5, close, volume, timeframe=timeframe
    )


def minutes(count):
    return bars_at(ms("2024-01-01") + 60_000 * np.arange(count), "1m")


def candles(rows):
    """Minute bars from (low, high) or (low, high, close)."""
    low, high = (np.array([row[at] for row in rows], dtype=float) for at in (0, 1))
    close = [row[2] if len(row) > 2 else (row[0] + row[1]) / 2 for row in rows]
    return onbar.Bars(minutes(len(rows)).time, close, high, low, close, timeframe="1m")


def observe(runtime, expression, bars, top="", meta="", before=""):
    """The value of a JavaScript expression on each bar, as JSON shows it."""
    body = f"{before}\n(ctx.accum.seen ??= []).push(JSON.stringify(({expression}) ?? null));"
    result = runtime.run(define(body, top, meta), bars)
    assert result.status == "ok", (result.issues, result.failures)
    return [json.loads(text) for text in result.accum["seen"]]


def failure_of(runtime, body, top="", meta="", bars=None):
    result = runtime.run(define(body, top, meta), minutes(3) if bars is None else bars)
    assert result.status == "failed", result.issues
    (failure,) = result.failures
    return failure


def codes(result):
    return [warning.code for warning in result.warnings]


class Shelf:
    """A resolver: ids, each with its versions in order."""

    def __init__(self, **versions):
        self.versions = versions

    def resolve(self, id, version):
        known = self.versions.get(id, [])
        return onbar.load(known[version - 1]) if version <= len(known) else None

    def latest_version(self, id):
        return len(self.versions.get(id, [])) or None
