meta({ kind: "indicator" });
const daily = timeframes.use({ tf: "1d" });
const range = (d: TimeframeCtx): number => d.high - d.low;
const height: Series = series.declare({ id: "height", timeframe: daily, compute: range });
const rsi = series.declare({ id: "rsi", compute: (c: Ctx) => c.ta.rsi(14), plot: {} });
const total = series.declare({ id: "total", compute: (c) => c.close + total.ago(1) });

export function onBar(ctx: Ctx) {
  const source: Source = rsi;
  ctx.log(ctx.ta.sma(3, { source }), height.value, total.value);
  ctx.log(total.last); // expect: no member "last"
}
