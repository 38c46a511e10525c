// The sources that a ta function can read: the prices of a bar, their usual averages, and series.

import { checkChoice, wrong } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { fault } from "../engine/faults.js";
import { LOADING, run } from "../engine/state.js";
import { GIVEN, Series, seriesByHandle } from "../series/series.js";

/** @typedef {import("../context/history.js").History} History */

export const SOURCES = ["close", "open", "high", "low", "volume", "hl2", "hlc3", "ohlc4", "hlcc4"];

export const DECLARE_A_SERIES =
  'declare it at the top level, const x = series.declare({ id: "x", compute: (ctx) => … }), and pass x';

/** @type {Record<string, (history: History, mixed: Float64Array) => (from: number, to: number) => void>} */
const MIXES = {
  hl2:
    ({ high, low }, mixed) =>
    (from, to) => {
      for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i]) / 2;
    },
  hlc3:
    ({ high, low, close }, mixed) =>
    (from, to) => {
      for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i] + close[i]) / 3;
    },
  ohlc4:
    ({ open, high, low, close }, mixed) =>
    (from, to) => {
      for (let i = from; i < to; i++) mixed[i] = (open[i] + high[i] + low[i] + close[i]) / 4;
    },
  hlcc4:
    ({ high, low, close }, mixed) =>
    (from, to) => {
      for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i] + close[i] + close[i]) / 4;
    },
};

/** @param {History} history */
function requireBars(history) {
  if (run.phase === LOADING || history.capacity === 1)
    throw fault("ta has no bars here", "call it from onBar, or from a series' compute");
}

/** @param {History} history @param {string} name */
function priceSource(history, name) {
  const source = new Series(name, history, GIVEN);
  source.hasGaps = false;
  source.column = name in MIXES ? history.column() : /** @type {any} */ (history)[name];
  if (name in MIXES) {
    const fill = MIXES[name](history, source.column);
    fill(0, history.end);
    history.fills.push(fill);
  }
  return source;
}

/** @param {Series} series @param {History} history */
function mixedTimeframes(series, history) {
  const { name } = series;
  const copy = `declare a series there whose compute returns ${name}'s .value`;
  const help =
    series.history === bars ? "pass it to ctx.ta" : "pass it to the ta of its own timeframe's handle";
  const here = history === bars ? "ctx.ta" : "this handle's ta";
  return fault(`the series "${name}" is on another timeframe than ${here}`, `${help}, or ${copy}`);
}

/** The sources of one history, by what a definition passes: a name or a series' handle. */
export class Sources {
  /** @type {Map<unknown, Series>} */
  known = new Map();

  /** @param {History} history */
  constructor(history) {
    this.history = history;
  }

  /** @param {string} what @param {unknown} given @returns {Series} */
  find(what, given) {
    let source = this.known.get(given);
    if (source !== undefined) return source;
    const { history } = this;
    requireBars(history);
    if (typeof given === "string") source = priceSource(history, checkChoice(what, given, SOURCES));
    else source = seriesByHandle.get(given);
    if (source === undefined) {
      const help = given === undefined ? null : `one value has no past, so ${DECLARE_A_SERIES}`;
      throw wrong(what, 'a series, or a name such as "close"', given, help);
    }
    if (source.history !== history) throw mixedTimeframes(source, history);
    this.known.set(given, source);
    return source;
  }
}
