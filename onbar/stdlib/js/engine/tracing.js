// Watches a replay: the conditions of one bar, the funnel's marks on every bar, or a probe's values.
// linker/tracing.py adds the calls, and runtime/explaining/messages.py has the shape of what is sent.

import { MOST_TRACED_CALL_DEPTH, MOST_TRACED_CONDITIONS } from "../../../core/constants.json";
import { bars } from "../context/history.js";
import { openEvents } from "../events/events.js";
import { seriesByHandle } from "../series/series.js";
import { halted, problemOf } from "./faults.js";
import { hideCodeBetween } from "./function_text.js";
import { clip, show, Snapshot } from "./snapshot.js";
import { run, SLICE_BARS } from "./state.js";

/** @typedef {(ctx: object) => unknown} OnBar */
/**
 * The helpers' calls that are under way, and a row of bits for each result that was seen inside them.
 * @typedef {{ calls: number[], outer: Context | null, inner: Context[], marks: Uint8Array[] }} Context
 */

const MESSAGE_CHARS = 200_000;
const VALUE_CHARS = 200;
const VALUE_MEMBERS = 30;
const PROBE_SCALE = 10;
/** For the values of one bar's conditions. */
const MOST_CHARS = 2_000_000;
const MOST_CONTEXTS = 128;
const MOST_OPEN_TESTS = 1000;
/** Once the list of conditions is full, each site is watched closely only so many more times. */
const LATE_TURNS = 50;
const ROW_BYTES = Math.ceil(SLICE_BARS / 8);
/** Where one bar is watched, a mark needs no bits. */
const SEEN = new Uint8Array(0);

/** @param {Context | null} outer @param {number[]} calls @returns {Context} */
const newContext = (outer, calls) => ({ calls, outer, inner: [], marks: [] });
const outermost = newContext(null, []);

const tracing = {
  mode: /** @type {"bar" | "funnel" | "probe" | null} */ (null),
  isWatching: false,
  /** @type {(wanted: Uint8Array | null) => void} */
  tellProgram: () => {},
  /** By site, how many more times its values are wanted. */
  wanted: new Uint8Array(0),
  contexts: [outermost],
  context: outermost,
  /** The conditions that have begun and not ended. @type {{ site: number, since: number, parts: unknown[] }[]} */
  open: [],
  evaluated: 0,
  kept: 0,
  chars: 0,
  /** For each event, the bars that emitted it or were suppressed. @type {Uint8Array[]} */
  emits: [],
  probe: /** @type {OnBar} */ (() => {}),
  /** What waits to be sent, as JSON. @type {string[]} */
  rows: [],
  rowChars: 0,
};

/** @param {unknown[]} row */
function send(row) {
  const text = JSON.stringify(row);
  tracing.rows.push(text);
  tracing.chars += text.length;
  if ((tracing.rowChars += text.length) > MESSAGE_CHARS) flush();
}

function flush() {
  if (tracing.rows.length) run.host.ask(`!{"rows":[${tracing.rows.join()}]}`);
  tracing.rows.length = tracing.rowChars = 0;
}

/** Undefined where it is not computed yet. @param {any} handle @param {number} ago */
function seriesValue(handle, ago) {
  try {
    return handle.ago(ago);
  } catch {
    return undefined;
  }
}

/** A value as JSON, and as a person reads it. No code of the definition's runs. @param {unknown} value */
function describe(value, scale = 1) {
  if (seriesByHandle.has(value)) value = seriesValue(value, 0);
  const text = show(value, VALUE_CHARS);
  const copy = new Snapshot(scale * VALUE_MEMBERS, scale * VALUE_CHARS, String).copy(value);
  return [JSON.stringify(copy === undefined ? text : copy), text];
}

/** @param {number} site */
function beginTest(site) {
  if (tracing.open.length >= MOST_OPEN_TESTS) tracing.open.shift();
  tracing.open.push({ site, since: tracing.kept, parts: [] });
}

/** A throw leaves inner conditions open, so the one that is meant may not be the last. @param {number} site */
const openIndex = (site) => tracing.open.findLastIndex((each) => each.site === site);

/** @param {number} site @param {number} index @param {unknown} value */
function notePart(site, index, value) {
  if (seriesByHandle.has(value)) notePair(site, index, seriesValue(value, 0), seriesValue(value, 1));
  else if (tracing.chars < MOST_CHARS) addPart(site, index, 0, value);
}

/** For a price that a cross names by its text. @param {number} site @param {number} index @param {"close"} name */
function notePrice(site, index, name) {
  notePair(site, index, bars[name][bars.at], bars.at > 0 ? bars[name][bars.at - 1] : NaN);
}

/** A cross depends on the bar before too. @param {number} site @param {number} index @param {unknown[]} values */
function notePair(site, index, ...values) {
  if (tracing.chars < MOST_CHARS) values.forEach((value, ago) => addPart(site, index, ago, value));
}

/** @param {number} site @param {number} index @param {number} ago @param {unknown} value */
function addPart(site, index, ago, value) {
  tracing.open[openIndex(site)]?.parts.push([index, ago, ...describe(value)]);
}

/** Past the cap, only a result that is new is kept: it may be the one that decides. @param {number} site @param {unknown} value */
function noteResult(site, value) {
  const { wanted, context } = tracing;
  const mark = value ? 2 * site + 1 : 2 * site;
  const isLate = tracing.evaluated++ >= MOST_TRACED_CONDITIONS;
  const at = wanted[site] ? openIndex(site) : -1;
  const test = at < 0 ? null : tracing.open.splice(at)[0];
  if (isLate) {
    if (wanted[site]) wanted[site]--;
    if (context.marks[mark] || tracing.kept >= 2 * MOST_TRACED_CONDITIONS) return;
  }
  context.marks[mark] = SEEN;
  const parts = test?.parts ?? [];
  if (test && tracing.chars < MOST_CHARS) parts.push([-1, 0, ...describe(value)]);
  send(["condition", mark, context.calls, test?.since ?? tracing.kept, parts]);
  tracing.kept++;
}

/** @param {number} site @param {unknown} switched @param {unknown} value */
function noteCase(site, switched, value) {
  if (tracing.wanted[site]) {
    beginTest(site);
    notePart(site, 0, switched);
    notePart(site, 1, value);
  }
  noteResult(site, switched === value);
}

/** @param {number} site @param {unknown} value */
function markResult(site, value) {
  const at = bars.at - run.sliceStart;
  const row = (tracing.context.marks[value ? 2 * site + 1 : 2 * site] ??= new Uint8Array(ROW_BYTES));
  row[at >> 3] |= 1 << (at & 7);
}

/** @param {number} site */
function enterCall(site) {
  const { context, contexts } = tracing;
  const hasRoom = contexts.length < MOST_CONTEXTS && context.calls.length < MOST_TRACED_CALL_DEPTH;
  if (!context.inner[site] && hasRoom) {
    contexts.push((context.inner[site] = newContext(context, [...context.calls, site])));
  }
  tracing.context = context.inner[site] ?? context;
}

/** @param {number} site */
function leaveCall(site) {
  for (let each = tracing.context; each.outer; each = each.outer) {
    if (each.calls[each.calls.length - 1] === site) return void (tracing.context = each.outer);
  }
}

/** @param {OnBar} onBar @returns {OnBar} */
function markingEmits(onBar) {
  const events = [...openEvents.values()];
  const counts = events.map((event) => event.emitted + event.suppressed);
  const emits = (tracing.emits = events.map(() => new Uint8Array(ROW_BYTES)));
  return (ctx) => {
    try {
      return onBar(ctx);
    } finally {
      tracing.context = outermost;
      for (let number = events.length; number--;) {
        const count = events[number].emitted + events[number].suppressed;
        if (count === counts[number]) continue;
        counts[number] = count;
        const at = bars.at - run.sliceStart;
        emits[number][at >> 3] |= 1 << (at & 7);
      }
    }
  };
}

/** @param {OnBar} onBar @returns {OnBar} */
function probing(onBar) {
  return (ctx) => {
    try {
      return onBar(ctx);
    } finally {
      const index = bars.base + bars.at;
      // An indicator or a session starts when it is first asked for, which must be on the first bar.
      if (halted === null && (tracing.isWatching || index === 0)) {
        let row;
        try {
          row = ["value", index, ...describe(tracing.probe(ctx), PROBE_SCALE)];
        } catch (thrown) {
          const { message, help } = problemOf(thrown);
          row = ["error", index, clip(help ? `${message}; ${help}` : message, 1000)];
        }
        if (tracing.isWatching) send(row);
      }
    }
  };
}

/** Before each slice. @param {OnBar} onBar @returns {OnBar} What to call in its place. */
export function beginWatching(onBar) {
  const { mode } = tracing;
  if (mode === null) return onBar;
  tracing.isWatching = !run.isEarlier && !run.isWarmup;
  tracing.tellProgram(tracing.isWatching ? tracing.wanted : null);
  if (mode === "probe") return probing(onBar);
  return mode === "funnel" && tracing.isWatching ? markingEmits(onBar) : onBar;
}

/** After each slice. @param {number} processed */
export function endWatching(processed) {
  if (!tracing.isWatching) return;
  tracing.isWatching = false;
  tracing.tellProgram(null);
  if (tracing.mode === "funnel") {
    for (const context of tracing.contexts) {
      context.marks.forEach((row, mark) => send(["mark", mark, context.calls, hexOf(row)]));
      context.marks = [];
    }
    tracing.emits.forEach((row, number) => send(["emit", number, hexOf(row)]));
  }
  if (tracing.mode === "bar" && processed > 0) {
    for (const [handle, { name }] of seriesByHandle) send(["series", name, ...describe(handle)]);
  }
  send(["end", bars.base + bars.at + 1 - processed, processed, tracing.evaluated]);
  flush();
}

/** @param {any} row @returns {string} */
const hexOf = (row) => row.toHex();

export const tracingHooks = {
  /**
   * @param {"bar" | "funnel"} mode @param {number} sites @param {string} marker
   * @param {typeof tracing.tellProgram} tellProgram
   */
  connect(mode, sites, marker, tellProgram) {
    hideCodeBetween(marker);
    Object.assign(tracing, { mode, tellProgram, wanted: new Uint8Array(sites).fill(LATE_TURNS) });
  },
  /** @param {OnBar} probe */
  setProbe(probe) {
    Object.assign(tracing, { mode: "probe", probe });
  },
  beginTest,
  notePart,
  notePrice,
  noteResult,
  noteCase,
  markResult,
  enterCall,
  leaveCall,
  currentCalls: () => tracing.context,
  /** @param {Context} context */
  resumeCalls(context) {
    tracing.context = context;
  },
};
