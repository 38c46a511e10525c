import { breakout, heightPercent } from "./lib/range.js";

meta({
  kind: "flow",
  name: "Opening range break",
  description: "The first close above, and the first below, the range of the New York session's first minutes.",
});
params.declare({ id: "minutes", type: "integer", default: 30, min: 1, max: 240, description: "Length of the range" });

const payload = {
  session: { type: "string", description: "Trading date" },
  rangePct: { type: "number", description: "Height of the range, as a percent of its low" },
};
events.declare({ id: "break_up", intent: "long", payload, oncePer: { keys: ["session"] } });
events.declare({ id: "break_down", intent: "short", payload, oncePer: { keys: ["session"] } });
outputs.declare({ id: "opening", kind: "range", label: "Opening range", color: "#2962ff", mode: "replace" });

export function onBar(ctx) {
  const session = ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "America/New_York" });
  if (!session.isOpen) return;
  if (session.isFirstBar) ctx.accum.range = null;
  if (session.minutesSinceOpen < ctx.params.minutes) {
    ctx.accum.range = { top: session.high, bottom: session.low };
    ctx.outputs.range("opening", { key: session.key, ...ctx.accum.range });
    return;
  }
  // A day whose first bar came after the range has none.
  const range = ctx.accum.range;
  if (!range) return;
  const details = { session: session.key, rangePct: heightPercent(range) };
  const side = breakout(range, ctx.close);
  if (side === "above") ctx.emit("break_up", { label: "OR break ↑", payload: details });
  if (side === "below") ctx.emit("break_down", { label: "OR break ↓", payload: details });
  if (session.isLastBar) ctx.outputs.end("opening", session.key);
}
