import { DAY_MS } from "./clock.js";

/** @param {PackedColumn} packed */
export function unpack(packed) {
  if (Uint8Array.fromBase64) return new Float64Array(Uint8Array.fromBase64(packed).buffer);
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

/** The bars. A chart is linear in bar index, so this maps times to indexes and back. */
export class Market {
  /** @param {MarketScene} scene */
  constructor({ columns, symbol, timeframe, stepMs, decimals, synthetic }) {
    this.symbol = symbol;
    this.timeframe = timeframe;
    this.stepMs = stepMs;
    this.decimals = decimals;
    this.synthetic = synthetic;
    this.time = unpack(columns.time);
    this.open = unpack(columns.open);
    this.high = unpack(columns.high);
    this.low = unpack(columns.low);
    this.close = unpack(columns.close);
    this.volume = unpack(columns.volume);
    this.last = this.time.length - 1;
    this.intraday = stepMs < DAY_MS;
  }

  /**
   * Fractional between two bars. Beyond either end, time goes on at one interval a bar.
   * @param {number} time
   */
  indexAt(time) {
    const { time: times, last } = this;
    if (time <= times[0]) return (time - times[0]) / this.stepMs;
    if (time >= times[last]) return last + (time - times[last]) / this.stepMs;
    let [before, after] = [0, last];
    while (after - before > 1) {
      const middle = (before + after) >> 1;
      if (times[middle] <= time) before = middle;
      else after = middle;
    }
    return before + (time - times[before]) / (times[after] - times[before]);
  }

  /** @param {number} index a whole number */
  timeAt(index) {
    const nearest = this.nearestBar(index);
    return this.time[nearest] + (index - nearest) * this.stepMs;
  }

  /** @param {number} index */
  nearestBar(index) {
    return Math.max(0, Math.min(this.last, Math.round(index)));
  }

  /**
   * The instant whose date names a bar. Daily bars are stamped at all sorts of midnights, so theirs is noon.
   * @param {number} barTime
   */
  namingTime(barTime) {
    return this.intraday ? barTime : barTime + DAY_MS / 2;
  }

  /** @param {number} barTime @param {import("./clock.js").Clock} clock */
  barName(barTime, clock) {
    const text = clock.dateTime(this.namingTime(barTime));
    return this.intraday ? text : text.split(" ")[0];
  }
}
