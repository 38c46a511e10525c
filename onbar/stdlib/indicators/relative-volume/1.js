meta({
  kind: "indicator",
  name: "Relative volume by time of day",
  shortName: "RVOL",
  description:
    "Volume as a multiple of the usual at that time of day (RVOL), for the bar and for the session so far. Above 1 is busier than usual.",
});
const days = params.declare({
  id: "days",
  type: "integer",
  default: 10,
  min: 1,
  max: 250,
  description: "Earlier sessions to average",
});
const open = params.declare({ id: "open", type: "string", default: "09:30", description: "Session open, HH:MM" });
const close = params.declare({ id: "close", type: "string", default: "16:00", description: "Session close, HH:MM" });
const tz = params.declare({ id: "tz", type: "string", default: "America/New_York", description: "IANA zone" });
outputs.declare({ id: "bar", kind: "histogram", label: "This bar", color: "#2962ff", pane: "rvol" });
outputs.declare({ id: "cumulative", kind: "line", label: "Session so far", color: "#ff9800", pane: "rvol" });

const byTimeOfDay = new Map();
let firstKey = null;

function timeOfDay(ctx) {
  // The stamp of a daily bar moves with the clocks, so all of them share one time.
  if (!/^\d+[smh]$/.test(ctx.timeframe)) return 0;
  const { hour, minute } = ctx.localTime(tz);
  return (hour * 60 + minute) * 60000 + (ctx.time % 60000);
}

function multipleOfMean(value, samples, field) {
  const total = samples.reduce((sum, sample) => sum + sample[field], 0);
  return total > 0 ? (value * samples.length) / total : NaN;
}

export function onBar(ctx) {
  const session = ctx.session({ period: "day", open, close, tz });
  if (!session.isOpen) return;
  firstKey ??= session.key;
  // The data may begin inside its first session, whose total is then unknown.
  if (session.key === firstKey && session.startedLate) return;
  const time = timeOfDay(ctx);
  // An hour that the clocks repeat is not compared with itself.
  const earlier = (byTimeOfDay.get(time) ?? []).filter((sample) => sample.key !== session.key).slice(-days);
  byTimeOfDay.set(time, [...earlier, { key: session.key, volume: ctx.volume, total: session.volume }]);
  if (earlier.length < days) return;
  return {
    bar: multipleOfMean(ctx.volume, earlier, "volume"),
    cumulative: multipleOfMean(session.volume, earlier, "total"),
  };
}
