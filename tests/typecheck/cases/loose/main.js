// Correct, and as loose as people and models write it.
import { Book, STRATEGIES, body, clamp, color, draw, makeDetector, signal } from "./lib/tools.js";

meta({ kind: "flow", name: "Loose" });
const PERIODS = [9, 21, 50];
const SESSION = { period: "day", open: "09:30", close: "16:00", tz: "America/New_York" };
const WEEK = Object.freeze({ ...SESSION, period: "week", days: [1, 2, 3, 4, 5] });
const EVENT = { up: "up", down: "down" };
const showBands = params.declare({ id: "showBands", type: "boolean", default: false });
params.declare({ id: "mode", type: "enum", default: "both", options: ["up", "down", "both"] });
params.declare({ id: "source", type: "enum", default: "close", options: ["close", "hl2"] });
params.declare({ id: "size", type: "enum", default: 1, options: [1, 2] });
params.declare({ id: "tz", type: "string", default: "UTC" });
for (const n of PERIODS) {
  params.declare({ id: `weight${n}`, type: "number", default: 1 });
  outputs.declare({ id: "ema" + n, kind: "line" });
}
if (showBands) outputs.declare({ id: "band", kind: "line" });
const number = (description) => ({ type: "number", description });
for (const id of Object.values(EVENT)) events.declare({ id, payload: { level: number("Level"), size: number("Size") } });
events.declare({ id: "note", payload: { text: { type: "string", description: "Text" }, flag: { type: "boolean", description: "Flag" } } });
events.declare({ id: "plain" });
outputs.declare({ id: "delta", kind: "histogram", pane: "flow" });
outputs.declare({ id: "marks", kind: "marker" });
outputs.declare({ id: "legs", kind: "segment" });
outputs.declare({ id: "zones", kind: "range", mode: "invalidateOnCustomFunction", invalidateWhen: (c, z) => z.data && c.close < z.data.stop });
outputs.declare({ id: "levels", kind: "hline", mode: "invalidateOnTouch" });
const STYLE = { fill: "#33ffffff", align: "center" };
outputs.declare({
  id: "profile",
  kind: "layer",
  layout({ bars, data, x, y }) {
    const rows = {};
    for (const record of data) rows[record.time] = record.data.rows;
    bars.sort((a, b) => a.time - b.time);
    return { rows, points: bars.map((bar) => [x(bar.time), y(bar.close)]) };
  },
  paint(ctx, frame) {
    ctx.path(frame.points, { stroke: "rgba(0, 0, 0, 0.5)", dash: [4, 2] });
    ctx.text(1, 2, `${frame.points.length}`, STYLE);
  },
});
const frames = {};
for (const tf of ["1h", "4h"]) frames[tf] = timeframes.use({ tf });
const daily = timeframes.use({ tf: "1d", onBar: (d) => void (d.accum.range = body(d)) });

let previous = null;
let level = false;
let count;
var last = 0;
const state = { phase: "idle", stop: false, swings: [], best: null };
const seen = new Map();
const history = [0];
const detect = makeDetector();
const book = new Book();

function reset() {
  state.stop = 0;
  level = 0;
  previous = { high: 0, low: 0, age: 0 };
}

/**
 * @param {Context} ctx A type that does not exist
 * @param {String} extra Not a parameter
 * @returns {number}
 */
export function onBar(ctx) {
  const { accum: a, params: p, ta, outputs: out } = ctx;
  a.list ??= [];
  ctx.accum.x = [];
  ctx.accum.x.push({ any: "thing" });
  ctx.accum.count++;
  Object.assign(ctx.accum, { fresh: true });
  a.smooth ||= streams.ema(5);
  a.smooth.update(ctx.close);
  if (ctx.barIndex === 0) reset();
  count = (count || 0) + 1;
  last = ctx.barIndex % 2 ? "odd" : ctx.bar(1);
  ctx.log(last.length, last.close, previous.age, ctx.params.toString, typeof window, ctx["close"]);
  previous = ctx.bar(0);
  previous.age = 1;
  history.push({ price: 1 });
  ctx.log(history.at(-1).price);

  for (const n of PERIODS) out.line(`ema${n}`, ta.ema(n, { source: p.source }) * p["weight" + n]);
  PERIODS.forEach((n) => out.line("ema" + n, null));
  if (p.showBands) out.line("band", ta.bollinger(20, 2).upper);
  for (const field of ["open", "close"]) ctx.log(ctx[field], ctx.bar(1)[field], ta[p.size === 1 ? "sma" : "ema"](3));
  draw(ctx, "histogram", "delta", ctx.close - ctx.open);
  draw(ctx, "marker", "marks", { price: ctx.low });

  const s = ctx.session(SESSION);
  const week = ctx.session(WEEK);
  const hours = { period: "day", open: "00:00", close: "24:00" };
  hours.tz = p.tz;
  ctx.session(hours);
  ta.vwap({ ...SESSION, tz: p.tz });
  const kept = { ...s, mine: 1 };
  kept.high = kept.mine + (week.previous?.high ?? 0) + (s.previous ? s.previous.low : 0);
  if (frames["1h"].closedThisBar && daily.prior.high > daily.bar(1).high) ctx.emit("plain", { label: "x", subtitle: [ctx.close, "a"] });

  const payload = {};
  payload.level = ctx.close;
  payload["size"] = 1;
  ctx.emit(EVENT.up, { label: "x", payload });
  const partial = { level: 1 };
  Object.assign(partial, { size: 2 });
  ctx.emit("down", { label: "x", payload: partial });
  const options = { label: "x" };
  if (level === 0) options.payload = { level, size: state.stop };
  ctx.emit(ctx.close > ctx.open ? "up" : "down", options);
  const { stop } = state;
  ctx.emit("up", { label: "x", payload: { level: stop, size: book.size } });
  const { unused, ...rest } = { unused: 1, level: 1, size: 2 };
  ctx.emit("up", { label: "x", payload: rest });
  const scratch = { level: 1, size: 2, temporary: 3 };
  delete scratch.temporary;
  ctx.emit("up", { label: "x", payload: scratch });
  ctx.emit("up", { label: "x", payload: { ...(ctx.close ? { level: 1 } : { level: 2 }), size: +ctx.close.toFixed(2) } });
  ctx.emit("up", { label: "x", payload: Object.fromEntries([["level", 1], ["size", 2]]) });
  signal(ctx, "up", { level: 1, size: 2 });
  signal(ctx, "note", { text: s.key ?? "", flag: !!count && s.isOpen });
  signal(ctx, "plain");
  const side = ctx.close > ctx.open ? "up" : ctx.close < ctx.open ? "down" : "flat";
  if (side !== "flat") ctx.emit(side, { label: side.toUpperCase(), payload });
  const maybe = ctx.close > 1e9 ? "up" : ctx.close < 0 ? "down" : null;
  if (maybe) ctx.emit(maybe, { label: "x", payload });
  if (p.mode !== "both") ctx.emit(p.mode, { label: "x", payload });
  if (p.mode === "up") ctx.log(p.mode !== "down" && p.mode !== "both");
  let id = "none";
  if (count > 0) id = "plain";
  ctx.emit(id, { label: "x" });
  for (const rule of [{ id: "skip", on: false }, { id: "plain", on: true }]) if (rule.on) ctx.emit(rule.id, { label: "x" });

  const pivot = ta.pivotHigh(2, 2);
  if (pivot) {
    pivot.index = ctx.barIndex;
    state.swings.push(pivot);
    out.hline("levels", { price: pivot.price, key: String(pivot.time), start: pivot.time, color: color(pivot.price) });
    out.segment("legs", { from: { time: pivot.time, price: pivot.price }, to: { time: ctx.time, price: ctx.close } });
  }
  const { active, carried } = out.lifecycle({ outputId: "zones", at: ctx.time });
  const nearest = active.reduce((best, zone) => {
    const distance = Math.abs(zone.top - ctx.close);
    return !best || distance < best.distance ? { zone, distance } : best;
  }, null);
  if (nearest) ctx.log(nearest.zone.key, nearest.distance);
  const zones = [...carried].sort((x, y) => x.top - y.top);
  zones.push({ top: 1, bottom: 0, made: true });
  for (const zone of zones) if (zone.made) zone.top = 2;
  for (const outputId of ["zones", "levels"]) {
    for (const item of out.lifecycle({ outputId, at: ctx.time }).ended) ctx.log(item.top ?? item.price);
  }
  out.range("zones", { top: ctx.high, bottom: ctx.low, data: { stop: ctx.low }, label: null });
  out.layer("profile", { rows: [1, 2] }, { key: s.key ?? "none" });

  ctx.log(body(ctx), body(ctx.bar(1)), body({ open: 1, close: 2, weight: 3 }), clamp(1), clamp(1, 2, 3, 4));
  seen.set(ctx.time, (seen.get(ctx.time) || 0) + (ctx.close > ctx.open) + new Date(ctx.time) - new Date(0));
  book.add(ctx);
  detect(ctx);
  for (const name in STRATEGIES) STRATEGIES[name]({ price: ctx.close, params: { own: 1 }, score: 2 });
  try {
    const error = new Error("x");
    error.code = 1;
    throw error;
  } catch (error) {
    console.log(error.code, Object.groupBy([1], String), new Set([1]).union(new Set()), seen.values().map(String).toArray());
  }
  const pick = (when, yes, no) => (when ? yes : no);
  out.hline("levels", { price: pick(count, 1, 2), label: pick(count, "a", "b") });
  let key = 0;
  key += "th";
  out.end("levels", key);
  a.list.forEach((context) => context.note);
  a.list.map((run) => run.params.own);
  active.map((item) => item.price ?? item.top);
  if (p.size == "1") ctx.log(1);
  if (count < 0) return ctx.emit("plain", { label: "x" });
  const values = {};
  values.delta = 1;
  return count % 2 ? values : { ema9: 1, [`ema${21}`]: NaN };
}
