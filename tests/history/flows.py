"""Definitions and bars that the history tests share."""

from types import SimpleNamespace

import numpy as np

import onbar
from onbar.market.bars import FIELDS
from onbar.market.presets import random_bars

BARS = random_bars(3000, "5m", seed=7)

# Its events depend on all that came before: on an average, a count, and the keys already used.
CROSS = {
    "main.js": """
meta({ kind: "flow", name: "Cross", warmupBars: 20 });
params.declare({ id: "period", type: "integer", default: 10, min: 2 });
params.declare({ id: "failAt", type: "integer", default: -1 });
events.declare({
  id: "up",
  intent: "long",
  payload: {
    nth: { type: "integer", description: "How many so far" },
    average: { type: "number", description: "The average" },
    green: { type: "boolean", description: "Closed above its open" },
    gain: { type: "number", description: "Over the open, if any", nullable: true },
  },
});
events.declare({
  id: "day",
  payload: {
    date: { type: "string", description: "In UTC" },
    at: { type: "time", description: "Its first bar" },
  },
  oncePer: { keys: ["date"] },
});

export function onBar(ctx) {
  if (ctx.barIndex === ctx.params.failAt) throw new Error("planned");
  const average = ctx.ta.ema(ctx.params.period);
  if (ctx.close > average && ctx.bar(1).close <= ctx.ta.ema(ctx.params.period, { ago: 1 })) {
    const nth = (ctx.accum.ups = (ctx.accum.ups ?? 0) + 1);
    const gain = nth % 3 ? ctx.close - ctx.open : NaN;
    ctx.emit("up", { label: "=Up ↑", payload: { nth, average, green: nth % 2 === 0, gain } });
  }
  const { date } = ctx.localTime("UTC");
  ctx.emit("day", { label: "Day", subtitle: "new", payload: { date, at: ctx.time } });
}
"""
}


def publish(store, runtime, files, id):
    """With lint alone, since TypeScript would take longer than the test."""
    return store.publish(files, id, runtime=SimpleNamespace(check=runtime.lint, derive=runtime.derive))


def altered(bars, keep=slice(None), symbol=None, **columns):
    values = (np.asarray(columns.get(name, getattr(bars, name)))[keep] for name in ("time", *FIELDS))
    return onbar.Bars(*values, timeframe=bars.timeframe, symbol=bars.symbol if symbol is None else symbol)


def write_csv(path, bars):
    bars.to_frame().to_csv(path)
    return path


def as_emitted(events):
    """Stored events as dicts, without what says which collection they are from."""
    source = ("version", "params", "symbol", "timeframe")
    dicts = (event if isinstance(event, dict) else event.to_dict() for event in events)
    return [{name: value for name, value in each.items() if name not in source} for each in dicts]
