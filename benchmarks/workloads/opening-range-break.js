meta({ kind: "flow", name: "Opening range break" });
params.declare({ id: "minutes", type: "integer", default: 30, min: 1, description: "How long the range forms" });
events.declare({
  id: "breakout",
  intent: "long",
  payload: {
    day: { type: "string", description: "The trading date" },
    heightPct: { type: "number", description: "The range's height over its low, in percent" },
  },
  oncePer: { keys: ["day"] },
});
outputs.declare({ id: "level", kind: "hline", mode: "invalidateOnEvent", eventIds: ["breakout"] });

export function onBar(ctx) {
  const session = ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "America/New_York" });
  if (!session.isOpen) return;
  if (session.isFirstBar) ctx.accum.opening = null;
  if (session.minutesSinceOpen < ctx.params.minutes) {
    ctx.accum.opening = { high: session.high, low: session.low };
    return;
  }
  const opening = ctx.accum.opening;
  if (!opening) return;
  ctx.outputs.hline("level", { key: session.key, price: opening.high });
  if (ctx.close > opening.high) {
    const heightPct = ((opening.high - opening.low) / opening.low) * 100;
    ctx.emit("breakout", { label: "Range broken", payload: { day: session.key, heightPct } });
  }
}
