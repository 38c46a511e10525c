// ctx.outputs: series, markers, segments and layer records here; hlines and ranges in items.js.

import {
  checkChoice,
  checkData,
  checkFields,
  checkFinite,
  checkText,
  checkTime,
  fieldSet,
  unknownName,
  wrong,
} from "../context/arguments.js";
import { bars } from "../context/history.js";
import { warnOfInfinity, warnOfSurplus } from "../context/mistakes.js";
import { fault, resultIsFull } from "../engine/faults.js";
import { pageNumber, record, rewrite, tables } from "../engine/journal.js";
import { show } from "../engine/snapshot.js";
import { IN_HANDLER, IN_ON_BAR, INVALIDATING, run, SLICE_BARS } from "../engine/state.js";
import { Items, optionalColor, optionalLabel } from "./items.js";
import { withLifecycle } from "./ledger.js";

/**
 * @typedef {object} Drawn
 * @property {string} id
 * @property {string} kind
 * @property {number} number
 * @property {import("../engine/state.js").Place} site Where it is declared.
 * @property {Float64Array} values A series' values in this slice.
 * @property {Items} items
 * @property {{ page: number, rows: Map<string, number> }} keyed Where a layer's unsent rows are.
 */

const MARKER_FIELDS = fieldSet("price", "label", "color", "shape", "time");
const SEGMENT_FIELDS = fieldSet("from", "to", "label", "color");
const POINT_FIELDS = fieldSet("time", "price");
const ITEM_FIELDS = ["key", "label", "color", "start", "data"];
const HLINE_FIELDS = fieldSet("price", ...ITEM_FIELDS);
const RANGE_FIELDS = fieldSet("top", "bottom", ...ITEM_FIELDS);
const RECORD_FIELDS = fieldSet("key", "start");
const STYLE_IN_DECLARATION = "give a color or a label in outputs.declare";
const SHAPES = ["circle", "square", "arrowUp", "arrowDown"];

/** @type {Map<unknown, Drawn>} */
const drawn = new Map();
/** @type {Float64Array[]} */
const seriesValues = [];
/** @type {Items[]} */
export const itemOutputs = [];
/** @type {Map<unknown, import("./ledger.js").Ledger>} */
const ownLedgers = new Map();

/** @param {string} kind */
export const isSeries = (kind) => kind === "line" || kind === "histogram";
/** @param {string} kind */
export const hasItems = (kind) => kind === "hline" || kind === "range";

/**
 * @param {import("../declarations/declarations.js").Output[]} declared @param {object} ctx
 * @param {(thrown: unknown, place: import("../engine/state.js").Place) => void} onThrow
 */
export function openOutputs(declared, ctx, onThrow) {
  declared.forEach((output, number) => {
    const { id, kind, site } = output;
    /** @type {any} */
    const opened = { id, kind, site, number, values: null, items: null, keyed: { page: -1, rows: new Map() } };
    if (isSeries(kind)) seriesValues.push((opened.values = new Float64Array(SLICE_BARS).fill(NaN)));
    if (hasItems(kind))
      itemOutputs.push(
        (opened.items = new Items(output, number, ctx, (thrown) => onThrow(thrown, output.site))),
      );
    if (hasItems(kind)) ownLedgers.set(id, opened.items.ledger);
    drawn.set(id, opened);
  });
}

/** Each series as base64 doubles, leaving it blank for the next slice. @param {number} count */
export function takeSeries(count) {
  return seriesValues.map((values) => {
    const text = new Uint8Array(values.buffer, 0, count * 8).toBase64();
    values.fill(NaN, 0, count);
    return text;
  });
}

/** @param {string} call */
export function misplaced(call) {
  if (run.phase === IN_HANDLER) {
    const help = "keep what you need in accum, and act in onBar when the handle's closedThisBar is true";
    return fault(`${call} cannot be called while a timeframe handler runs`, help);
  }
  if (run.phase !== INVALIDATING) return fault(`${call} can be called only while onBar runs`);
  return fault(
    `${call} cannot be called from invalidateWhen`,
    "in onBar, go through lifecycle(…).ended instead",
  );
}

/**
 * @param {unknown} id @param {string} call @param {(kind: string) => boolean} suits @param {string} wanted
 */
function unsuitable(id, call, suits, wanted) {
  const output = drawn.get(id);
  if (output) {
    return fault(
      `${call} needs an output of kind ${wanted}, and ${show(id)} is declared as "${output.kind}"`,
    );
  }
  const known = [...drawn.values()].filter((each) => suits(each.kind)).map((each) => each.id);
  const ifNone = `declare it at the top level: outputs.declare({ id: ${show(id)}, kind: ${wanted} })`;
  return unknownName(`${call} names the output ${show(id)}, which is not declared`, id, known, ifNone);
}

/** @param {unknown} id @param {string} kind */
function toDraw(id, kind) {
  const output = drawn.get(id);
  if (run.phase !== IN_ON_BAR) throw misplaced(`ctx.outputs.${kind}`);
  if (output !== undefined && output.kind === kind) return output;
  throw unsuitable(id, `ctx.outputs.${kind}`, (other) => other === kind, `"${kind}"`);
}

/** @param {unknown} id @param {string} call */
const withoutItems = (id, call) => unsuitable(id, call, hasItems, '"hline" or "range"');

/** @type {(id: unknown, ...options: any[]) => void} */
export function drawHline(id, key, price, label, color, start, data) {
  toDraw(id, "hline").items.put(key, checkFinite("an hline's price", price), null, label, color, start, data);
}

/** @type {(id: unknown, ...options: any[]) => void} */
export function drawRange(id, key, top, bottom, label, color, start, data) {
  const { items } = toDraw(id, "range");
  if (!(Number.isFinite(top) && Number.isFinite(bottom) && top >= bottom)) {
    checkFinite("a range's top", top);
    checkFinite("a range's bottom", bottom);
    throw fault(
      `a range's top (${top}) is below its bottom (${bottom})`,
      "swap them, or use Math.max and Math.min",
    );
  }
  items.put(key, top, bottom, label, color, start, data);
}

/** @param {Drawn} output @param {unknown} value */
function plot(output, value) {
  if (value === null) value = NaN;
  if (typeof value !== "number" || value === Infinity || value === -Infinity) {
    if (typeof value !== "number")
      throw wrong(`the value of "${output.id}"`, "a finite number, or NaN for a gap", value);
    warnOfInfinity(`a value of "${output.id}"`, output.site);
    value = NaN;
  }
  output.values[bars.at - run.sliceStart] = /** @type {number} */ (value);
}

/** @param {any} returned What onBar did, other than undefined. */
export function plotReturned(returned) {
  if (typeof returned !== "object") {
    // Such as `return ctx.emit(…)`, written only to leave.
    if (typeof returned !== "number" || seriesValues.length === 0) return;
    throw wrong("what onBar returns", "an object { outputId: value }", returned);
  }
  for (const id in returned) {
    const output = drawn.get(id);
    if (!output?.values)
      throw unsuitable(id, "the object that onBar returns", isSeries, '"line" or "histogram"');
    plot(output, returned[id]);
  }
}

/** @param {string} id */
function countItem(id) {
  if (--run.itemRoom < 0) throw resultIsFull("items", id);
}

/** @param {string} name @param {unknown} point */
function checkPoint(name, point) {
  const { time, price } = checkFields(`a segment's ${name}`, point, POINT_FIELDS);
  return [checkTime(`${name}.time`, time), checkFinite(`${name}.price`, price)];
}

/** @param {Drawn} output @param {unknown} data @param {unknown} options */
function keepRecord({ id, number, keyed }, data, options = {}) {
  const { key, start } = checkFields("the last argument of ctx.outputs.layer", options, RECORD_FIELDS);
  const name = key === undefined ? null : checkText("key", key, "key_chars");
  const from = start === undefined ? null : checkTime("start", start);
  const text = checkData("a layer's data", data, "record_kb", 1024);
  const row = [bars.base + bars.at, number, name, from, text];
  if (keyed.page !== pageNumber) keyed.rows.clear();
  keyed.page = pageNumber;
  // A record that is replaced on every bar should leave the engine once a slice.
  const waiting = name === null ? undefined : keyed.rows.get(name);
  if (waiting !== undefined) return rewrite(tables.records, waiting, row);
  if (name === null) countItem(id);
  else keyed.rows.set(name, tables.records.length);
  record(tables.records, row);
}

/** @type {Record<string, (...values: any[]) => unknown>} */
const plainDrawingCalls = {
  line(id, value, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.line(id, value)", STYLE_IN_DECLARATION);
    plot(toDraw(id, "line"), value);
  },
  histogram(id, value, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.histogram(id, value)", STYLE_IN_DECLARATION);
    plot(toDraw(id, "histogram"), value);
  },
  marker(id, options, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.marker(id, options)");
    const { number } = toDraw(id, "marker");
    const { price, label, color, shape = "circle", time } = checkFields("a marker", options, MARKER_FIELDS);
    const place = [
      time === undefined ? null : checkTime("a marker's time", time),
      checkFinite("a marker's price", price),
    ];
    const look = [optionalLabel(label), optionalColor(color), checkChoice("a marker's shape", shape, SHAPES)];
    countItem(id);
    record(tables.markers, [bars.base + bars.at, number, ...place, ...look]);
  },
  segment(id, options, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.segment(id, options)");
    const { number } = toDraw(id, "segment");
    const { from, to, label, color } = checkFields("a segment", options, SEGMENT_FIELDS);
    const row = [
      ...checkPoint("from", from),
      ...checkPoint("to", to),
      optionalLabel(label),
      optionalColor(color),
    ];
    countItem(id);
    record(tables.segments, [bars.base + bars.at, number, ...row]);
  },
  hline(id, options, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.hline(id, options)");
    const { key, price, label, color, start, data } = checkFields("an hline", options, HLINE_FIELDS);
    drawHline(id, key, price, label, color, start, data);
  },
  range(id, options, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.range(id, options)");
    const { key, top, bottom, label, color, start, data } = checkFields("a range", options, RANGE_FIELDS);
    drawRange(id, key, top, bottom, label, color, start, data);
  },
  layer(id, data, options, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.layer(id, data, options)");
    keepRecord(toDraw(id, "layer"), data, options);
  },
  end(id, key, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.end(id, key)", "end one item in each call");
    if (run.phase !== IN_ON_BAR) throw misplaced("ctx.outputs.end");
    const items = drawn.get(id)?.items;
    if (!items) throw withoutItems(id, "ctx.outputs.end");
    items.endByKey(key);
  },
};

export const drawingCalls = withLifecycle(
  plainDrawingCalls,
  ownLedgers,
  (id) => withoutItems(id, "lifecycle"),
  null,
);
