import { DAY_MS } from "./clock.js";

/** @param {string} base64 */
export function bufferOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64).buffer;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes.buffer;
}

/** @param {PackedColumn} packed */
export function unpack(packed) {
  return new Float64Array(bufferOf(packed));
}

/** The bars. A chart is linear in bar index, so this maps times to indexes and back. */
export class Market {
  /** @param {MarketScene} scene */
  constructor({ columns, tradingDates, symbol, timeframe, stepMs, decimals, synthetic }) {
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
    this.tradingDates = tradingDates === null ? null : unpack(tradingDates);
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
   * What a clock in UTC reads to name the bar at `time`. A daily bar has its trading date in every zone.
   * @param {number} time @param {import("./clock.js").Clock} clock
   */
  wall(time, clock) {
    if (!this.tradingDates?.length) return clock.wall(time);
    const bar = this.nearestBar(Math.floor(this.indexAt(time)));
    return this.tradingDates[bar] + Math.floor((time - this.time[bar]) / DAY_MS) * DAY_MS;
  }

  /** @param {number} barTime @param {import("./clock.js").Clock} clock */
  barName(barTime, clock) {
    if (this.intraday) return clock.dateTime(barTime);
    return new Date(this.wall(barTime, clock)).toJSON()?.split("T")[0] ?? String(barTime);
  }

  /**
   * A time that a bar opens at is named as that bar is.
   * @param {number} time @param {import("./clock.js").Clock} clock
   */
  timeName(time, clock) {
    return this.time[Math.round(this.indexAt(time))] === time ? this.barName(time, clock) : clock.dateTime(time);
  }
}
