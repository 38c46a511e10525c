meta({ kind: "flow" });
params.declare({ id: "minutes", type: "integer", default: 30 });
params.declare({ id: "side", type: "enum", default: "long", options: ["long", "short"] });
events.declare({
  id: "or_break",
  payload: {
    session: { type: "string", description: "Date" },
    level: { type: "number", description: "Level" },
    rsi: { type: "number", description: "RSI", nullable: true },
  },
});
events.declare({ id: "ping" });
outputs.declare({ id: "trend", kind: "line" });
outputs.declare({ id: "zones", kind: "range", mode: "extend" });
outputs.declare({ id: "levels", kind: "hline", mode: "extend" });
outputs.declare({ id: "marks", kind: "marker" });
outputs.declare({ id: "legs", kind: "segment" });

const WRONG = "pnig"; // expect: "pnig"
const IDS = { good: "ping", bad: "pign" }; // expect: did you mean "ping"?
const HOURS = { period: "daily", open: "09:30", close: "16:00", tz: "UTC" }; // expect: must be "day" or "week" or "month", not "daily"
const NO_ZONE = { period: "day", open: "09:30", close: "16:00" }; // expect: lacks "tz"

function payloadOf(ctx) {
  return { session: "x", levle: ctx.close, rsi: 1 }; // expect: did you mean "level"?
}

export function onBar(ctx) {
  const payload = { session: "x", level: 1, rsi: null };
  ctx.emit("or_break", { label: "ok", payload });
  ctx.emit("or_brake", { label: "x", payload }); // expect: the event "or_brake" is not declared | did you mean "or_break"?
  ctx.emit("unheard_of", { label: "x" }); // expect: events.declare({ id: "unheard_of" })
  ctx.emit(`pnig`, { label: "x" }); // expect: "pnig"
  ctx.emit(WRONG, { label: "x" });
  ctx.emit(IDS.good, { label: "x" });
  ctx.emit(IDS.bad, { label: "x" });
  ctx.emit(ctx.close > 1 ? "ping" : "pong", { label: "x" }); // expect: "pong"
  ctx.emit("ping"); // expect: takes 2 arguments, not 1 | { label, subtitle?
  ctx.emit("ping", {}); // expect: lacks "label"
  ctx.emit("ping", "label"); // expect: must be an object { label,
  ctx.emit({ id: "ping" }, { label: "x" }); // expect: must be a string, not an object
  ctx.emit("ping", { lable: "x" }); // expect: did you mean "label"?
  ctx.emit("ping", { label: 5 }); // expect: must be a string, not a number | String(…)
  ctx.emit("ping", { label: "x", payload: {} });
  ctx.emit("ping", { label: "x", payload: { extra: 1 } }); // expect: has no field "extra" | events.declare
  ctx.emit("or_break", { label: "x" }); // expect: lacks "payload" | session, level, rsi
  ctx.emit("or_break", { label: "x", payload: null }); // expect: lacks "session", "level", "rsi"
  ctx.emit("constructor", { label: "x" }); // expect: "constructor" is not declared
  ctx.emit("or_break", { label: "x", payload, level: 1 }); // expect: move it into payload
  ctx.emit("or_break", { label: "x", payload: { session: "x", rsi: 1 } }); // expect: lacks "level" | a number
  ctx.emit("or_break", { label: "x", payload: { ...payload, more: 1 } }); // expect: has no field "more"
  ctx.emit("or_break", { label: "x", payload: { ...ctx.accum.saved, levl: 1 } }); // expect: did you mean "level"?
  ctx.emit("or_break", { label: "x", payload: payloadOf(ctx) });
  ctx.emit("or_break", {
    label: "x",
    payload: {
      session: ctx.time, // expect: "session" in the payload of "or_break" must be a string, not a number
      level: ctx.close.toFixed(2), // expect: must be a number, not a string
      rsi: ctx.ta.macd(12, 26, 9), // expect: { macd, signal, histogram } | read one of its fields
    },
  });
  ctx.emit("or_break", { label: "x", payload: { session: "x", level: null, rsi: null } }); // expect: "level" | nullable: true
  const short = { session: "x", level: 1 }; // expect: lacks "rsi"
  ctx.emit("or_break", { label: "x", payload: short });

  ctx.log(ctx.params.minuts); // expect: the param "minuts" is not declared | did you mean "minutes"?
  ctx.log(ctx.params.other ?? 5); // expect: params.declare({ id: "other" | minutes, side
  ctx.log(ctx.params["sied"]); // expect: did you mean "side"?
  const { minutes, mintues } = ctx.params; // expect: did you mean "minutes"?
  if (ctx.params.side === "lnog") return; // expect: is never "lnog" | did you mean "long"?
  const { side } = ctx.params;
  switch (side) {
    case "long":
    case "sell": // expect: "long" or "short"
  }
  ctx.params.minutes = 5; // expect: read-only

  ctx.outputs.line("trend", minutes);
  ctx.outputs.line("trned", 1); // expect: the output "trned" is not declared | did you mean "trend"?
  ctx.outputs.histogram("trend", 1); // expect: is a line, but histogram(…) takes a histogram | call line(…)
  ctx.outputs.hline("zones", { price: 1 }); // expect: is a range
  ctx.outputs.layer("profile", {}); // expect: kind: "layer"
  ctx.outputs.end("trend", "k"); // expect: takes an hline or range
  ctx.outputs.lifecycle({ outputId: "zone", at: ctx.time }); // expect: did you mean "zones"?
  ctx.outputs.lifecycle({ outputId: "zones" }); // expect: lacks "at"
  ctx.outputs.line("trend", { value: 1 }); // expect: must be a number
  ctx.outputs.line("trend", 1, { color: "#ffffff" }, 2); // expect: takes 2 or 3 arguments, not 4
  ctx.outputs.range("zones", { top: 2, botom: 1 }); // expect: did you mean "bottom"?
  ctx.outputs.hline("levels", { price: 1, key: ctx.time }); // expect: String(…)
  ctx.outputs.marker("marks", { price: 1, shape: "arrowup" }); // expect: did you mean "arrowUp"?
  ctx.outputs.marker("marks", { price: 1, color: "red" }); // expect: "red" is not a color
  ctx.outputs.segment("legs", { from: ctx.ta.pivotLow(2, 2), to: ctx.bar(0) }); // expect: lacks "price"
  for (const zone of ctx.outputs.lifecycle({ outputId: "zones", at: ctx.time }).active) ctx.log(zone.price); // expect: top
  for (const id of ["trend", "trendd"]) ctx.outputs.line(id, 1); // expect: "trendd"

  ctx.session(HOURS);
  ctx.ta.vwap(NO_ZONE);
  ctx.ta.ema(5, { source: "hl3" }); // expect: not "hl3"
  ctx.ta.ema(5, { offset: 1 }); // expect: source, ago
  ctx.ta.ema(ctx.close, 5); // expect: must be an object { source, ago }
  ctx.ta.macd(); // expect: macd(fast, slow, signal, { source?, ago? }?)
  if (mintues) return { zones: 1 }; // expect: onBar can return only a line or histogram
  if (minutes) return { trend: "1" }; // expect: must be a number
  return { trend: 1, trnd: 2 }; // expect: did you mean "trend"?
}
