meta({
  kind: "indicator",
  name: "Session range",
  shortName: "Session",
  description:
    "The high and low of a daily session as a box, keyed by its trading date: an opening range, or the Asian, London or New York range. It grows during the session, and stays active until the next one opens.",
});
const open = params.declare({ id: "open", type: "string", default: "09:30", description: "Session open, HH:MM" });
const close = params.declare({ id: "close", type: "string", default: "16:00", description: "Session close, HH:MM" });
const tz = params.declare({ id: "tz", type: "string", default: "America/New_York", description: "IANA zone" });
outputs.declare({ id: "range", kind: "range", label: "Session range", color: "#2962ff", mode: "replace" });

export function onBar(ctx) {
  const session = ctx.session({ period: "day", open, close, tz });
  if (session.isOpen) ctx.outputs.range("range", { key: session.key, top: session.high, bottom: session.low });
}
