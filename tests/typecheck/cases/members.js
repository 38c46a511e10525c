// @ts-nocheck
meta({ kind: "indicator" });
params.declare({ id: "period", type: "integer", default: 14 });
outputs.declare({
  id: "zones",
  kind: "range",
  mode: "invalidateOnCustomFunction",
  invalidateWhen: (c, zone) =>
    c.clsoe < // expect: did you mean "close"?
    zone.botom, // expect: did you mean "bottom"?
});
outputs.declare({
  id: "profile",
  kind: "layer",
  layout: (v) => v.bars.map((bar) => bar.hihg), // expect: did you mean "high"?
  paint(canvas, frame, v) {
    canvas.fillRect(0, 0, 1, 1); // expect: canvas has no member "fillRect"
    canvas.rect(0, 0, 1, frame.anything, { fil: "#ffffff" }); // expect: did you mean "fill"?
    canvas.text(0, 0, v.params.period); // expect: must be a string
    canvas.line(0, 0, v.widht, 1); // expect: did you mean "width"?
  },
});
const hourly = timeframes.use({
  tf: "1h",
  onBar(h) {
    h.accum.anything = h.params.peroid; // expect: did you mean "period"?
    h.emit("x", { label: "x" }); // expect: cannot emit or draw
  },
});
const smooth = streams.ema(5);
const LIMIT = 1;

/** @param {any} ctx */
export function onBar(ctx) {
  // @ts-ignore
  ctx.log(ctx.cloes); // expect: ctx has no member "cloes" | did you mean "close"?
  // @ts-expect-error
  ctx.log(/** @type {any} */ (ctx).voulme); // expect: did you mean "volume"?
  ctx.log("😀😀", ctx.hihg); // expect: did you mean "high"?
  ctx.ema(5); // expect: write ctx.ta.ema
  ctx.log(ctx.period); // expect: write ctx.params.period
  ctx.state.x = 1; // expect: keep state in ctx.accum
  ctx.count = 1; // expect: keep your own state in ctx.accum
  ctx.accum = {}; // expect: ctx.accum is read-only
  ctx.log(ctx.bars); // expect: ctx.bar(n)
  ctx.log(ctx.close[1]); // expect: not a series | bar(1)
  ctx.log(ctx.bar[1]); // expect: write ctx.bar(1)
  ctx.log(ctx.bar.close); // expect: call it first
  ctx.log(ctx.close(1)); // expect: is a number, not a function
  ctx.log(ctx.bar(1).clsoe); // expect: did you mean "close"?
  ctx.log(ctx.ta.ema(5).value); // expect: is a number
  ctx.log(ctx.ta.vortex(5)); // expect: the functions are crossover
  ctx.log(ctx.ta.macd(12, 26, 9) > 0); // expect: not a number | read one of its fields
  ctx.log(ctx.ta.bollinger(20, 2) - 1); // expect: upper, middle, lower
  ctx.log(Math.abs(ctx.ta.stochastic(14, 3, 3))); // expect: { k, d }
  const [line, signal] = ctx.ta.macd(12, 26, 9); // expect: not a list
  const { uper } = ctx.ta.bollinger(20, 2); // expect: did you mean "upper"?
  const s = ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "UTC" });
  if (s.isOpne) return; // expect: did you mean "isOpen"?
  ctx.log(s.previous?.hihg); // expect: did you mean "high"?
  ctx.log(ctx.localTime("UTC").hours); // expect: did you mean "hour"?
  ctx.log(ctx.deps.gaps); // expect: no dependency has the alias "gaps"
  if (hourly.closed) return; // expect: hourly has no member "closed"
  smooth.push(1); // expect: value, update
  const life = ctx.outputs.lifecycle({ outputId: "zones", at: ctx.time });
  for (const zone of life) ctx.log(zone); // expect: carried, created, ended, active
  life.active.sort();
  for (const zone of life.active) zone.touched = true; // expect: cannot be changed
  for (const zone of life.active) zone.top = 1; // expect: read-only
  if (life.ended.some((zone) => zone.endReason === "touch")) return; // expect: is never "touch"
  ctx.log(life.active.lenght); // expect: did you mean "length"?
  ctx.log(Math.flor(1)); // expect: did you mean "floor"?
  ctx.log(smoth); // expect: "smoth" is not defined | did you mean "smooth"?
  ctx.log(close); // expect: write ctx.close
  LIMIT = 2; // expect: declare it with let
  ctx.log(late); // expect: before its declaration
  const late = 1;
}

function forgetful() {
  return ctx.close; // expect: pass it to the function
}
