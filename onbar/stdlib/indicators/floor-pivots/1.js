meta({
  kind: "indicator",
  name: "Floor pivots",
  shortName: "Pivots",
  description:
    "Pivot points from the previous day, week or month: the pivot, with three levels of resistance and three of support. Classic, Fibonacci or Camarilla.",
});
const period = params.declare({
  id: "period",
  type: "enum",
  options: ["day", "week", "month"],
  default: "day",
  description: "The period that the levels come from",
});
const method = params.declare({
  id: "method",
  type: "enum",
  options: ["classic", "fibonacci", "camarilla"],
  default: "classic",
  description: "How the levels are spaced",
});
const open = params.declare({ id: "open", type: "string", default: "09:30", description: "Session open, HH:MM" });
const close = params.declare({ id: "close", type: "string", default: "16:00", description: "Session close, HH:MM" });
const tz = params.declare({ id: "tz", type: "string", default: "America/New_York", description: "IANA zone" });
outputs.declare({ id: "pivot", kind: "line", label: "P", color: "#ff9800", width: 1, style: "step" });
outputs.declare({ id: "r1", kind: "line", label: "R1", color: "#ef5350", width: 1, style: "step" });
outputs.declare({ id: "r2", kind: "line", label: "R2", color: "#ef5350", width: 1, style: "step" });
outputs.declare({ id: "r3", kind: "line", label: "R3", color: "#ef5350", width: 1, style: "step" });
outputs.declare({ id: "s1", kind: "line", label: "S1", color: "#26a69a", width: 1, style: "step" });
outputs.declare({ id: "s2", kind: "line", label: "S2", color: "#26a69a", width: 1, style: "step" });
outputs.declare({ id: "s3", kind: "line", label: "S3", color: "#26a69a", width: 1, style: "step" });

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

function around(middle, first, second, third) {
  const above = { r1: middle + first, r2: middle + second, r3: middle + third };
  return { ...above, s1: middle - first, s2: middle - second, s3: middle - third };
}

export function onBar(ctx) {
  const last = previousPeriod(ctx);
  if (!last) return;
  const pivot = (last.high + last.low + last.close) / 3;
  const range = last.high - last.low;
  if (method === "fibonacci") return { pivot, ...around(pivot, 0.382 * range, 0.618 * range, range) };
  if (method === "camarilla") {
    return { pivot, ...around(last.close, (1.1 * range) / 12, (1.1 * range) / 6, (1.1 * range) / 4) };
  }
  const r1 = 2 * pivot - last.low;
  const s1 = 2 * pivot - last.high;
  return { pivot, r1, r2: pivot + range, r3: r1 + range, s1, s2: pivot - range, s3: s1 - range };
}
