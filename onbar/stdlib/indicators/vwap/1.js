meta({
  kind: "indicator",
  name: "Volume-weighted average price",
  shortName: "VWAP",
  description:
    "The intraday average price by volume (VWAP), anchored at each daily session's open. It keeps its last value between sessions.",
});
const open = params.declare({ id: "open", type: "string", default: "09:30", description: "Session open, HH:MM" });
const close = params.declare({ id: "close", type: "string", default: "16:00", description: "Session close, HH:MM" });
const tz = params.declare({ id: "tz", type: "string", default: "America/New_York", description: "IANA zone" });
outputs.declare({ id: "vwap", kind: "line", label: "VWAP", color: "#ab47bc" });

export function onBar(ctx) {
  ctx.outputs.line("vwap", ctx.ta.vwap({ period: "day", open, close, tz }));
}
