meta({ kind: "flow", name: "EMA cross" });
events.declare({ id: "cross", intent: "long", payload: { rsi: { type: "number", description: "RSI(14)" } } });

export function onBar(ctx) {
  const isAbove = ctx.ta.ema(12) > ctx.ta.ema(26);
  if (isAbove && ctx.ta.ema(12, { ago: 1 }) <= ctx.ta.ema(26, { ago: 1 }) && ctx.ta.rsi(14) > 50) {
    ctx.emit("cross", { label: "EMA 12 over 26", payload: { rsi: ctx.ta.rsi(14) } });
  }
}
