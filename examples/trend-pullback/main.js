meta({
  kind: "flow",
  name: "Pullback in an hourly uptrend",
  description: "A close back above the fast average, while the last closed hour is above a rising one of its own.",
  warmupDays: 7,
});
params.declare({ id: "fast", type: "integer", default: 21, min: 2, description: "EMA length on the chart's bars" });
params.declare({ id: "trend", type: "integer", default: 20, min: 2, description: "EMA length on hourly bars" });
events.declare({
  id: "pullback",
  intent: "long",
  payload: {
    hour: { type: "time", description: "The last closed hour" },
    depthAtr: { type: "number", description: "How far the dip went under the average, in ATRs" },
  },
  oncePer: { keys: ["hour"] },
});
const fast = series.declare({ id: "fast", compute: (ctx) => ctx.ta.ema(ctx.params.fast), plot: { label: "EMA", color: "#ff9800" } });
outputs.declare({ id: "trend", kind: "line", label: "Hourly EMA", color: "#2962ff" });

const hourly = timeframes.use({
  tf: "1h",
  session: { open: "09:30", close: "16:00", tz: "America/New_York", calendar: "XNYS" },
});

export function onBar(ctx) {
  const trend = hourly.ta.ema(ctx.params.trend);
  const isUptrend = hourly.close > trend && trend > hourly.ta.ema(ctx.params.trend, { ago: 1 });
  const depthAtr = (fast.value - ctx.ta.lowest(5)) / ctx.ta.atr(14);
  if (isUptrend && ctx.ta.crossover("close", fast) && depthAtr > 1) {
    ctx.emit("pullback", { label: "Pullback", payload: { hour: hourly.time, depthAtr } });
  }
  return { trend };
}
