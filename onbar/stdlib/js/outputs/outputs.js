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
import { warnOfSurplus } from "../context/mistakes.js";
import { fault, resultIsFull } from "../engine/faults.js";
import { pageNumber, record, rewrite, tables } from "../engine/journal.js";
import { show } from "../engine/snapshot.js";
import { COMPUTING, IN_HANDLER, IN_ON_BAR, INVALIDATING, run } from "../engine/state.js";
import { Items } from "./items.js";
import {
  fieldNames,
  hasItems,
  isPerBar,
  isRemovable,
  isSeries,
  kindsInWords,
  OUTPUT_KINDS,
} from "./kinds.js";
import { withLifecycle } from "./ledger.js";
import { attachPerBar, PerBar } from "./per_bar.js";
import { keyColumn, shapeWriter, writerOf } from "./shapes.js";

/**
 * @typedef {object} Drawn
 * @property {string} id
 * @property {string} kind
 * @property {number} number
 * @property {PerBar} perBar
 * @property {Items} items
 * @property {{ page: number, rows: Map<string, number> }} keyed Where a layer's unsent rows are.
 * @property {Set<unknown>} removed The keys removed in this slice, and not drawn again since.
 * @property {any[] | null} latest The unsent row of a kind that keeps only its latest.
 */

const HLINE_FIELDS = fieldSet(...fieldNames("hline"));
const RANGE_FIELDS = fieldSet(...fieldNames("range"));
const RECORD_OPTIONS = fieldSet("key", "start");

/** @type {Map<unknown, Drawn>} */
const drawn = new Map();
let hasSeries = false;
/** @type {PerBar[]} */
const perBarOutputs = [];
/** @type {Items[]} */
export const itemOutputs = [];
/** @type {Map<unknown, import("./ledger.js").Ledger>} */
const ownLedgers = new Map();

/**
 * @param {import("../declarations/outputs.js").Output[]} declared @param {object} ctx
 * @param {(thrown: unknown, place: import("../engine/state.js").Place) => void} onThrow
 */
export function openOutputs(declared, ctx, onThrow) {
  declared.forEach((output, number) => {
    const { id, kind } = output;
    /** @type {any} */
    const opened = {
      id,
      kind,
      number,
      perBar: isPerBar(kind) ? new PerBar(output, number) : null,
      items: null,
      keyed: { page: -1, rows: new Map() },
      removed: new Set(),
      latest: null,
    };
    hasSeries ||= isSeries(kind);
    if (opened.perBar) perBarOutputs.push(opened.perBar);
    if (hasItems(kind))
      itemOutputs.push(
        (opened.items = new Items(output, number, ctx, (thrown) => onThrow(thrown, output.site))),
      );
    if (hasItems(kind)) ownLedgers.set(id, opened.items.ledger);
    drawn.set(id, opened);
  });
}

/**
 * At the end of a slice, sends the rows that waited for it, and the numbers and colors of each bar.
 * @param {number} count Of the bars that were processed.
 */
export function sendDrawn(count) {
  if (perBarOutputs.length > 0) attachPerBar(perBarOutputs, count);
  const waiting = [];
  for (const output of drawn.values()) {
    const { removed, latest } = output;
    if (removed.size > 0) {
      for (const key of removed) record(tables.removals, [bars.base + bars.at, output.number, key]);
      removed.clear();
    } else if (latest !== null) {
      waiting.push({ table: tables[OUTPUT_KINDS[output.kind].table ?? ""], row: latest });
      output.latest = null;
    }
  }
  for (const { table, row } of waiting.sort((a, b) => a.row[0] - b.row[0])) record(table, row);
}

/** Plots a line's value for the runtime itself, in any phase of a bar. @param {string} id */
export function plotter(id) {
  const { perBar } = /** @type {Drawn} */ (drawn.get(id));
  return (/** @type {unknown} */ value) => perBar.plot(value);
}

/** @param {string} call */
export function misplaced(call) {
  if (run.phase === COMPUTING)
    return fault(
      `${call} cannot be called while a series is computed`,
      "return the value, and act on it in onBar",
    );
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

/** @param {any} returned What onBar did, other than undefined. */
export function plotReturned(returned) {
  if (typeof returned !== "object") {
    // Such as `return ctx.emit(…)`, written only to leave.
    if (typeof returned !== "number" || !hasSeries) return;
    throw wrong("what onBar returns", "an object { outputId: value }", returned);
  }
  for (const id in returned) {
    const output = drawn.get(id);
    if (output?.perBar?.isSeries !== true)
      throw unsuitable(id, "the object that onBar returns", isSeries, kindsInWords("series"));
    output.perBar.plot(returned[id]);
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
  series: (kind) => (id, value, options, surplus) => {
    if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, value, options)`);
    toDraw(id, kind).perBar.plot(value, options);
  },
  columns: (kind) => (id, options, surplus) => {
    if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, options)`);
    toDraw(id, kind).perBar.plotColumns(options);
  },
  colors: (kind) => (id, color, surplus) => {
    if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, color)`, "remove it");
    toDraw(id, kind).perBar.paint(color);
  },
  shapes(kind) {
    const [write, table] = [shapeWriter(kind), tables[OUTPUT_KINDS[kind].table ?? ""]];
    const keyAt = keyColumn(kind);
    return (id, options, surplus) => {
      if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, options)`);
      const output = toDraw(id, kind);
      /** @type {unknown[]} */
      const row = [bars.base + bars.at, output.number];
      write(options, row);
      // Only the host knows which keys are new, so it alone counts the shapes that have one.
      const key = keyAt === null ? null : row[keyAt];
      if (key === null) countItem(id);
      else output.removed.delete(key);
      record(table, row);
    };
  },
  latest(kind) {
    const [[name, field]] = Object.entries(OUTPUT_KINDS[kind].fields ?? {});
    const write = writerOf(kind, name, field);
    return (id, content, surplus) => {
      if (surplus !== undefined) warnOfSurplus(`ctx.outputs.${kind}(id, ${name})`, "remove it");
      const output = toDraw(id, kind);
      const row = [bars.base + bars.at, output.number];
      write(content, row);
      output.latest = row;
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
  remove(id, key, surplus) {
    if (surplus !== undefined) warnOfSurplus("ctx.outputs.remove(id, key)", "remove one key in each call");
    if (run.phase !== IN_ON_BAR) throw misplaced("ctx.outputs.remove");
    const output = drawn.get(id);
    if (output === undefined || !isRemovable(output.kind))
      throw unsuitable(id, "ctx.outputs.remove", isRemovable, kindsInWords("shapes", "items"));
    checkText("key", key, "key_chars");
    if (output.items === null || output.items.remove(key)) output.removed.add(key);
  },
};

export const drawingCalls = withLifecycle(
  plainDrawingCalls,
  ownLedgers,
  (id) => withoutItems(id, "lifecycle"),
  null,
);
