meta({
  kind: "indicator",
  name: "Previous day, week or month levels",
  shortName: "Previous",
  description:
    "The high, low, open, close and midpoint of the prior day (yesterday: PDH, PDL), week (PWH, PWL) or month (PMH, PML).",
});
const period = params.declare({
  id: "period",
  type: "enum",
  options: ["day", "week", "month"],
  default: "day",
  description: "The period that the levels come from",
});
const open = params.declare({ id: "open", type: "string", default: "09:30", description: "Session open, HH:MM" });
const close = params.declare({ id: "close", type: "string", default: "16:00", description: "Session close, HH:MM" });
const tz = params.declare({ id: "tz", type: "string", default: "America/New_York", description: "IANA zone" });
outputs.declare({ id: "high", kind: "line", label: "High", color: "#ef5350", width: 1, style: "step" });
outputs.declare({ id: "low", kind: "line", label: "Low", color: "#26a69a", width: 1, style: "step" });
outputs.declare({ id: "open", kind: "line", label: "Open", color: "#9598a1", width: 1, style: "step" });
outputs.declare({ id: "close", kind: "line", label: "Close", color: "#2962ff", width: 1, style: "step" });
outputs.declare({ id: "middle", kind: "line", label: "Middle", color: "#ff9800", width: 1, style: "step" });

// Each allows half a day more, for a change of the clocks.
const LONGEST_BAR = { day: 1.5, week: 7.5, month: 31.5 }[period] * 86400000;
let firstKey = null;

function previousPeriod(ctx) {
  if (ctx.closeTime - ctx.time > LONGEST_BAR) {
    throw new Error(`${ctx.timeframe} bars are longer than a ${period}; set the param period to a longer one`);
  }
  const { key, previous } = ctx.session({ period, open, close, tz });
  firstKey ??= key;
  // The data may begin inside its first period, whose range is then unknown.
  return previous && !(previous.key === firstKey && previous.startedLate) ? previous : null;
}

export function onBar(ctx) {
  const last = previousPeriod(ctx);
  if (!last) return;
  return { high: last.high, low: last.low, open: last.open, close: last.close, middle: (last.high + last.low) / 2 };
}
