// A series: a value for each bar, or for each closed period, that ta can read as it reads a price.

import { bars } from "../context/history.js";
import { watchedAgo } from "../context/readiness.js";
import { fault } from "../engine/faults.js";
import { expose } from "../engine/snapshot.js";
import { COMPUTING, run } from "../engine/state.js";

/** @typedef {import("../context/history.js").History} History */

/** The order of a source whose values are there before any series is computed, as prices are. */
export const GIVEN = -1;

/** Series from this order on have no value for this bar yet. */
export const progress = { computing: 0 };

/** @type {Map<unknown, Series>} */
export const seriesByHandle = new Map();

export class Series {
  /** A column of `history`, once the run has begun. @type {Float64Array} */
  column = Float64Array.of(NaN);
  /** What keeps the ta functions of this series filled. @type {((from: number, to: number) => void)[]} */
  fills = [];
  /** How many periods have closed and wait to be computed. */
  pending = 0;
  hasGaps = true;

  /**
   * @param {string} name @param {History} history
   * @param {number} order Its place among the computed series, or GIVEN.
   */
  constructor(name, history, order) {
    this.name = name;
    this.history = history;
    this.order = order;
  }

  /** The position after its latest value. */
  end() {
    if (this.order === GIVEN || this.history !== bars) return this.history.end - this.pending;
    return this.order < progress.computing ? bars.at + 1 : bars.at;
  }

  /** For a series whose turn has not ended: only its past may be read. @param {number} ago */
  requirePast(ago) {
    if (run.phase !== COMPUTING)
      throw fault(`the series "${this.name}" has no bars here`, "read it in onBar, or in a compute");
    if (ago > 0 && this.history.at - ago < this.end()) return;
    const past = `read its past, with ago(1) or { ago: 1 }`;
    if (this.order === progress.computing)
      throw fault(`the series "${this.name}" reads its own present value`, past);
    throw fault(
      `the series "${this.name}" is not computed yet on this bar`,
      `declare it before the series that reads it, or ${past}`,
    );
  }
}

/** What a definition holds of a series. @param {Series} series */
export function seriesHandle(series) {
  const { name, history, order } = series;
  const what = `n in ago(n) of the series "${name}"`;
  const ago = (/** @type {any} */ n) => {
    const at = history.back(what, n);
    if (order >= progress.computing) series.requirePast(n);
    return series.column[at];
  };
  const handle = expose({
    get value() {
      if (order >= progress.computing) series.requirePast(0);
      return series.column[history.at];
    },
    ago: Object.freeze(run.checksReadiness ? watchedAgo(name, ago, history) : ago),
    // Otherwise `rsi > 70` would be false on every bar, without a word.
    [Symbol.toPrimitive]: Object.freeze(() => {
      throw fault(`"${name}" is a series, not a number`, "read its .value, or .ago(n) for an earlier bar");
    }),
  });
  seriesByHandle.set(handle, series);
  return handle;
}
