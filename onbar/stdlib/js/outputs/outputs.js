// ctx.outputs: one drawing call for each row of the table of output kinds.

import {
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
import { Items } from "./items.js";
import { fieldNames, hasItems, isSeries, kindsInWords, OUTPUT_KINDS } from "./kinds.js";
import { withLifecycle } from "./ledger.js";
import { shapeWriter } from "./shapes.js";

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

const HLINE_FIELDS = fieldSet(...fieldNames("hline"));
const RANGE_FIELDS = fieldSet(...fieldNames("range"));
const RECORD_OPTIONS = fieldSet("key", "start");
const STYLE_IN_DECLARATION = "give a color or a label in outputs.declare";

/** @type {Map<unknown, Drawn>} */
const drawn = new Map();
/** @type {Float64Array[]} */
const seriesValues = [];
/** @type {Items[]} */
export const itemOutputs = [];
/** @type {Map<unknown, import("./ledger.js").Ledger>} */
const ownLedgers = new Map();

/**
 * @param {import("../declarations/declarations.js").Output[]} declared @param {object} ctx
 * @param {(thrown: unknown, place: import("../engine/state.js").Place) => void} onThrow
 */
export function openOutputs(declared, ctx, onThrow) {
  declared.forEach((output, number) => {
    const { id, kind, site } = output;
    /** @type {any} */
    const opened = {
      id,
      kind,
      site,
      number,
      values: null,
      items: null,
      keyed: { page: -1, rows: new Map() },
    };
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
const withoutItems = (id, call) => unsuitable(id, call, hasItems, kindsInWords("items"));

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
      throw unsuitable(id, "the object that onBar returns", isSeries, kindsInWords("series"));
    plot(output, returned[id]);
  }
}

/** @param {string} id */
function countItem(id) {
  if (--run.itemRoom < 0) throw resultIsFull("items", id);
}

/** @param {Drawn} output @param {unknown} data @param {unknown} options */
function keepRecord({ id, number, keyed }, data, options = {}) {
  const { key, start } = checkFields("the last argument of ctx.outputs.layer", options, RECORD_OPTIONS);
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

/** @typedef {(...values: any[]) => unknown} DrawingCall */

/** These pass plain values on, as the linker's optimised calls do. @type {Record<string, DrawingCall>} */
const ITEM_CALLS = {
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
};

/** Makes a kind's drawing call, by its storage. @type {Record<string, (kind: string) => DrawingCall>} */
const CALL_MAKERS = {
  series: (kind) => (id, value, surplus) => {
    if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, value)`, STYLE_IN_DECLARATION);
    plot(toDraw(id, kind), value);
  },
  shapes(kind) {
    const [write, table] = [shapeWriter(kind), tables[OUTPUT_KINDS[kind].table ?? ""]];
    return (id, options, surplus) => {
      if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, options)`);
      const row = [bars.base + bars.at, toDraw(id, kind).number];
      write(options, row);
      countItem(id);
      record(table, row);
    };
  },
  items: (kind) => ITEM_CALLS[kind],
  records: (kind) => (id, data, options, surplus) => {
    if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, data, options)`);
    keepRecord(toDraw(id, kind), data, options);
  },
};

/** @type {Record<string, DrawingCall>} */
const plainDrawingCalls = {
  ...Object.fromEntries(
    Object.entries(OUTPUT_KINDS).map(([kind, { storage }]) => [kind, CALL_MAKERS[storage](kind)]),
  ),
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
