meta({ kind: "flow", name: "EMA cross" });
events.declare({ id: "cross", intent: "long", payload: { rsi: { type: "number", description: "RSI(14)" } } });
const fast = series.declare({ id: "fast", compute: (ctx) => ctx.ta.ema(12) });
const slow = series.declare({ id: "slow", compute: (ctx) => ctx.ta.ema(26) });

export function onBar(ctx) {
  if (ctx.ta.crossover(fast, slow) && ctx.ta.rsi(14) > 50) {
    ctx.emit("cross", { label: "EMA 12 over 26", payload: { rsi: ctx.ta.rsi(14) } });
  }
}
