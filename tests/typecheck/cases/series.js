meta({ kind: "indicator" });
const daily = timeframes.use({ tf: "1d" });
const rsi = series.declare({ id: "rsi", compute: (c) => c.ta.rsi(14), plot: { pane: "rsi", width: 2 } });
const count = series.declare({ id: "count", compute: (c) => (c.close > c.open ? (count.ago(1) || 0) + 1 : 0) });
const total = series.declare({ id: "total", compute: (c) => c.close + total.ago(1) });
const gap = series.declare({ id: "gap", timeframe: daily, compute: (d) => d.open - d.prior.close });
series.declare({ id: "a", compute: (c) => c.clsoe }); // expect: did you mean "close"?
series.declare({ id: "b", timeframe: daily, compute: (d) => d.barIndex }); // expect: no member "barIndex"
function typical(bar) {
  return bar.hihg; // expect: did you mean "high"?
}
series.declare({ id: "c", compute: typical });
const smoothed = (ctx, source) => ctx.ta.ema(3, { source }) + source.vlaue; // expect: did you mean "value"?

export function onBar(ctx) {
  ctx.outputs.line("rsi", smoothed(ctx, rsi));
  ctx.log(ctx.ta.crossover(rsi, 70), ctx.ta.cross("hlcc4", count), daily.ta.sma(3, { source: gap }));
  ctx.log(ctx.ta.vwapBands(count, 2).upper, ctx.ta.pivotHigh(2, 2, { ties: "left" })?.price, total.value);
  ctx.log(ctx.ta.vwapBands({ period: "day", open: "09:30", close: "16:00", tz: "UTC" }, 2).lower);
  ctx.log(rsi > 70); // expect: read its .value
  ctx.outputs.line("rsi", rsi); // expect: read its .value
  ctx.log(rsi[1]); // expect: rsi.ago(1)
  ctx.ta.sma(3, { source: rsi.value }); // expect: series.declare
  ctx.ta.barsSince(ctx.close > 1); // expect: series.declare
  ctx.ta.sma(3, { source: "Close" }); // expect: did you mean "close"?
  ctx.ta.sma(3, { ties: "left" }); // expect: ties
  ctx.log(ctx.ta.supertrend(3, 10).isup); // expect: did you mean "isUp"?
}
