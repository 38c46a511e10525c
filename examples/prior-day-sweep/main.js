meta({
  kind: "flow",
  name: "Sweep of the prior day's high or low",
  description: "A bar that is the first to trade beyond yesterday's extreme, and closes back inside it.",
});
const payload = {
  session: { type: "string", description: "Trading date" },
  level: { type: "number", description: "The prior day's extreme" },
};
events.declare({ id: "high_swept", intent: "short", payload, oncePer: { keys: ["session"] } });
events.declare({ id: "low_swept", intent: "long", payload, oncePer: { keys: ["session"] } });
outputs.declare({ id: "prior_high", kind: "hline", label: "Prior high", color: "#ef5350", mode: "replace" });
outputs.declare({ id: "prior_low", kind: "hline", label: "Prior low", color: "#26a69a", mode: "replace" });

export function onBar(ctx) {
  const today = ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "America/New_York" });
  const prior = today.previous;
  if (!today.isOpen || !prior || prior.startedLate) return;
  ctx.outputs.hline("prior_high", { key: today.key, price: prior.high });
  ctx.outputs.hline("prior_low", { key: today.key, price: prior.low });

  const before = today.isFirstBar ? { high: ctx.open, low: ctx.open } : ctx.accum.soFar;
  ctx.accum.soFar = { high: today.high, low: today.low };
  if (before.high <= prior.high && ctx.high > prior.high && ctx.close < prior.high) {
    ctx.emit("high_swept", { label: "High swept", price: ctx.high, payload: { session: today.key, level: prior.high } });
  }
  if (before.low >= prior.low && ctx.low < prior.low && ctx.close > prior.low) {
    ctx.emit("low_swept", { label: "Low swept", price: ctx.low, payload: { session: today.key, level: prior.low } });
  }
}
