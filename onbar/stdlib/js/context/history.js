// The latest bars, or closed periods, as columns that slide.
//
// Columns may hold bars later than `at`, so none is ever handed to a definition. Until the first slide,
// position 0 is a bar of NaN that stands for everything before the first.

import { fault, here, warn } from "../engine/faults.js";
import { DAY, SLICE_BARS } from "../engine/state.js";
import { checkWhole } from "./arguments.js";

const NO_BARS = Float64Array.of(NaN);
const BAR_COLUMNS = /** @type {const} */ (["time", "closeTime", "open", "high", "low", "close", "volume"]);

export class History {
  /** The current bar's position; its index in the run is `base + at`. */
  at = 0;
  base = -1;
  end = 1;
  lookback = 0;
  capacity = 1;
  barMs = 0;
  /** A bar's length, where that is in months. */
  months = 0;
  time = NO_BARS;
  closeTime = NO_BARS;
  open = NO_BARS;
  high = NO_BARS;
  low = NO_BARS;
  close = NO_BARS;
  volume = NO_BARS;
  /** Midnights UTC. Only bars of a day or longer have them. */
  tradingDate = NO_BARS;
  /** The columns that the host fills, by their names on the wire. @type {Map<string, Float64Array>} */
  named = new Map();
  /** @type {Float64Array[]} */
  columns = [];
  /** What keeps the derived columns filled. @type {((from: number, to: number) => void)[]} */
  fills = [];
  /** @type {Float64Array[]} */
  scratches = [];

  /**
   * @param {number} lookback @param {number} barMs @param {number} months
   * @param {number} [room] The most bars that are added at once.
   */
  allocate(lookback, barMs, months, room = 2 * SLICE_BARS) {
    this.lookback = lookback | 0;
    this.barMs = barMs;
    this.months = months;
    this.capacity = lookback + 2 + room;
    for (const name of BAR_COLUMNS) this.named.set(name, (this[name] = this.column()));
    if (barMs >= DAY) this.named.set("tradingDate", (this.tradingDate = this.column()));
  }

  /** Writes bars after `end`. @param {Map<string, Float64Array>} sent By the column's name. */
  receive(sent) {
    for (const [name, column] of this.named)
      column.set(/** @type {Float64Array} */ (sent.get(name)), this.end);
  }

  column() {
    const column = new Float64Array(this.capacity).fill(NaN, 0, this.end);
    this.columns.push(column);
    return column;
  }

  /** A column whose values last for one fill. @param {number} number */
  scratch(number) {
    return (this.scratches[number] ??= new Float64Array(this.capacity));
  }

  /** @param {number} count */
  makeRoom(count) {
    if (this.end + count <= this.capacity) return;
    const dropped = this.end - this.lookback - 2;
    for (const column of this.columns) column.copyWithin(0, dropped, this.end);
    this.base += dropped;
    this.at -= dropped;
    this.end -= dropped;
  }

  /** Takes in the bars that were written after `end`. @param {number} count */
  extend(count) {
    // JSON.parse gives doubles, and the engine indexes by a double through its text, many times as slowly.
    const end = (this.end + count) | 0;
    for (const fill of this.fills) fill(this.end, end);
    this.end = end;
  }

  /** Exactly `lookback` bars back, however many more the columns happen to hold. */
  oldest() {
    return Math.max(this.at - this.lookback, -this.base);
  }

  /** Where something that is first asked for now begins. @param {string} what */
  startFor(what) {
    const index = this.base + this.at;
    if (index > this.lookback) {
      const message =
        `${what} was first asked for after ${index} bars, so it starts from the ${this.lookback} still kept; ` +
        "ask for it on the first bar, or raise lookbackBars";
      warn("late_start", message, here());
    }
    return this.oldest();
  }

  /** The position `count` bars ago. @param {string} what @param {any} count */
  back(what, count) {
    if (typeof count !== "number" || (count | 0) !== count || count < 0 || count > this.lookback) {
      if (typeof count === "number" && count < 0)
        throw fault(`${what} is ${count}, a later bar`, "count back from 0, which is this bar");
      checkWhole(`${what} (bounded by lookbackBars in meta)`, count, 0, this.lookback);
    }
    return count < this.at ? (this.at - count) | 0 : 0;
  }
}

export const bars = new History();

/**
 * A request is a line of JSON and a line that gives the columns' lengths by name. Its data is each one's doubles in turn.
 * @param {string} request @param {Uint8Array} data
 * @returns {[string, Map<string, Float64Array>]} The columns last only for this call.
 */
export function splitRequest(request, data) {
  const namesAt = request.indexOf("\n") + 1;
  const columns = new Map();
  let offset = 0;
  for (const [name, length] of Object.entries(JSON.parse(request.slice(namesAt)))) {
    columns.set(name, new Float64Array(data.buffer, offset, length));
    offset += length * 8;
  }
  return [request.slice(0, namesAt), columns];
}
