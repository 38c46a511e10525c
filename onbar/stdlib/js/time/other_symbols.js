// Another symbol's bars. The host says how many close on each of this market's bars.

import { bars } from "../context/history.js";
import { halt } from "../engine/faults.js";
import { SLICE_BARS } from "../engine/state.js";
import { handleOf, Timeframe } from "./timeframes.js";

export class OtherSymbol extends Timeframe {
  // Its bars before a window are sent too, so none is partial.
  isWatched = false;
  /** Whether a series is computed on its bars, which needs all that close at once to be kept. */
  hasSeries = false;
  /** For each of this market's bars, how many of its own closed. @type {Float64Array} */
  closing = Float64Array.of(0);
  /** Each column of the history, and the values of this slice that wait to enter it. @type {Float64Array[][]} */
  waiting = [];
  next = 0;
  room = 0;

  /** @param {string} symbol @param {import("../engine/state.js").Place} place */
  constructor(symbol, place) {
    super({ text: symbol, ms: 0, months: 0 }, null, null, place);
  }

  /** @param {object} shared @param {number} number Its place among the symbols. @param {{ ms: number, months: number }} length */
  beginWith(shared, number, { ms, months }) {
    this.room = bars.lookback + SLICE_BARS;
    this.history.allocate(bars.lookback, ms, months, this.room);
    this.handlerView = handleOf(this, shared);
    bars.named.set(`closing ${number}`, (this.closing = bars.column()));
  }

  /** @param {Map<string, any>} sent The columns of the coming slice. @param {number} number */
  take(sent, number) {
    this.waiting = [...this.history.named].map(([name, column]) => [
      column,
      sent.get(`symbol ${number} ${name}`),
    ]);
    this.next = 0;
  }

  /** @param {number} i @returns {number} How many of its bars closed on that bar. */
  step(i) {
    const { history, waiting, room } = this;
    const closed = this.closing[i] | 0;
    if (closed === 0) return 0;
    if (closed > room && this.hasSeries) {
      const message = `${closed} bars of "${this.length.text}" close on one bar, and its series can take ${room}`;
      throw halt("limit", message, "raise lookbackBars in meta, or give that symbol longer bars", this.place);
    }
    for (let left = closed; left > 0; left -= room) {
      const count = left < room ? left : room;
      history.makeRoom(count);
      const { end } = history;
      const { next } = this;
      for (let index = 0; index < waiting.length; index++) {
        const pair = waiting[index];
        if (count === 1) pair[0][end] = pair[1][next];
        else pair[0].set(pair[1].subarray(next, next + count), end);
      }
      this.next += count;
      history.extend(count);
      history.at = history.end - 1;
    }
    this.closedOn = bars.base + i;
    this.isLate = history.closeTime[history.at] <= bars.time[i];
    this.holdsBar = !this.isLate && history.time[history.at] <= bars.time[i];
    return closed;
  }
}
