// How each function of ctx.ta fills its columns.

import { Cursor } from "../time/windows.js";
import {
  delayKernel,
  emaKernel,
  extremeKernel,
  KERNELS,
  rmaKernel,
  smaKernel,
  stdevKernel,
} from "./kernels.js";

/** @typedef {import("../context/history.js").History} History */
/** @typedef {(source: Float64Array, from: number, to: number) => void} Fill */
/**
 * @typedef {object} Indicator
 * @property {string[]} parameters
 * @property {string | null} source Its default, or null where it reads whole bars.
 * @property {number} width How many columns it fills.
 * @property {(history: History, columns: Float64Array[], ...values: any[]) => Fill} build
 * @property {(columns: Float64Array[], at: number) => unknown} [read] Where the result is not one number.
 */

/**
 * Scratch 0 is this one's.
 * @param {History} history @param {string} name @param {number} from @param {number} to
 */
export function sourceColumn(history, name, from, to) {
  if (name !== "hl2" && name !== "hlc3" && name !== "ohlc4") return /** @type {any} */ (history)[name];
  const { open, high, low, close } = history;
  const mixed = history.scratch(0);
  if (name === "hl2") for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i]) / 2;
  else if (name === "hlc3") for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i] + close[i]) / 3;
  else for (let i = from; i < to; i++) mixed[i] = (open[i] + high[i] + low[i] + close[i]) / 4;
  return mixed;
}

/** @param {string} name @returns {Indicator} */
function simple(name) {
  return {
    parameters: ["n"],
    source: name === "highest" ? "high" : name === "lowest" ? "low" : "close",
    width: 1,
    build(_, [column], n) {
      const kernel = KERNELS[name](n);
      return (source, from, to) => kernel(source, column, from, to);
    },
  };
}

/** NaN on the first bar, which has no close before it. @param {History} history */
function trueRanges({ high, low, close }) {
  let last = NaN;
  return (/** @type {Float64Array} */ output, /** @type {number} */ from, /** @type {number} */ to) => {
    for (let i = from; i < to; i++) {
      output[i] = (high[i] > last ? high[i] : last) - (low[i] < last ? low[i] : last);
      last = close[i];
    }
  };
}

/** @type {Indicator["build"]} */
function buildAtr(history, [column], n) {
  const ranges = trueRanges(history);
  const average = rmaKernel(n);
  return (_, from, to) => {
    ranges(column, from, to);
    average(column, column, from, to);
  };
}

/** @type {Indicator["build"]} */
function buildAdx(history, [column], n) {
  const { high, low } = history;
  let [index, lastHigh, lastLow, plus, minus, adx] = [-1, NaN, NaN, 0, 0, 0];
  // The true range divides both directional indices, so it cancels out of their ratio.
  return (_, from, to) => {
    for (let i = from; i < to; i++) {
      const up = high[i] - lastHigh;
      const down = lastLow - low[i];
      lastHigh = high[i];
      lastLow = low[i];
      if (++index >= n) {
        plus -= plus / n;
        minus -= minus / n;
      }
      if (up > 0 && up > down) plus += up;
      else if (down > 0 && down > up) minus += down;
      if (index >= n && plus + minus > 0) {
        const dx = (100 * Math.abs(plus - minus)) / (plus + minus);
        adx += index < 2 * n ? dx / n : (dx - adx) / n;
      }
      column[i] = index < 2 * n - 1 ? NaN : adx;
    }
  };
}

/** @type {Indicator["build"]} */
function buildMacd(_, [macd, signal], fastPeriod, slowPeriod, signalPeriod) {
  const [fast, slow, smooth] = [fastPeriod, slowPeriod, signalPeriod].map(emaKernel);
  return (source, from, to) => {
    fast(source, macd, from, to);
    slow(source, signal, from, to);
    for (let i = from; i < to; i++) macd[i] -= signal[i];
    smooth(macd, signal, from, to);
  };
}

/** @type {Indicator["build"]} */
function buildBollinger(_, [middle, width], n, k) {
  const [average, deviation] = [smaKernel(n), stdevKernel(n)];
  return (source, from, to) => {
    average(source, middle, from, to);
    deviation(source, width, from, to);
    for (let i = from; i < to; i++) width[i] *= k;
  };
}

/** @type {Indicator["build"]} */
function buildStochastic({ high, low }, [k, d], n, smoothK, smoothD) {
  const [highest, lowest] = [extremeKernel(n, 1), extremeKernel(n, -1)];
  const [averageK, averageD] = [smaKernel(smoothK), smaKernel(smoothD)];
  return (source, from, to) => {
    highest(high, k, from, to);
    lowest(low, d, from, to);
    for (let i = from; i < to; i++) k[i] = k[i] === d[i] ? 0 : 100 * ((source[i] - d[i]) / (k[i] - d[i]));
    averageK(k, k, from, to);
    averageD(k, d, from, to);
  };
}

/** @param {History} history @param {number} n @param {Float64Array} column */
function midline(history, n, column) {
  const [highest, lowest] = [extremeKernel(n, 1), extremeKernel(n, -1)];
  const lows = history.scratch(1);
  return (/** @type {number} */ from, /** @type {number} */ to) => {
    highest(history.high, column, from, to);
    lowest(history.low, lows, from, to);
    for (let i = from; i < to; i++) column[i] = (column[i] + lows[i]) / 2;
  };
}

/** @type {Indicator["build"]} */
function buildIchimoku(
  history,
  [tenkan, kijun, spanA, spanB],
  tenkanPeriod,
  kijunPeriod,
  spanPeriod,
  displacement,
) {
  const lines = [
    midline(history, tenkanPeriod, tenkan),
    midline(history, kijunPeriod, kijun),
    midline(history, spanPeriod, spanB),
  ];
  const [delayA, delayB] = [delayKernel(displacement), delayKernel(displacement)];
  return (_, from, to) => {
    for (const line of lines) line(from, to);
    for (let i = from; i < to; i++) spanA[i] = (tenkan[i] + kijun[i]) / 2;
    delayA(spanA, spanA, from, to);
    delayB(spanB, spanB, from, to);
  };
}

/** @type {Indicator["build"]} */
function buildVwap(history, [column], schedule) {
  const { closeTime, volume } = history;
  const cursor = new Cursor(schedule, history);
  let [openTime, turnover, traded] = [NaN, 0, 0];
  return (source, from, to) => {
    for (let i = from; i < to; i++) {
      if (closeTime[i] > cursor.until) cursor.move(i);
      const { window } = cursor;
      if (window !== null) {
        if (window.sessionOpen !== openTime) [openTime, turnover, traded] = [window.sessionOpen, 0, 0];
        turnover += source[i] * volume[i];
        traded += volume[i];
      }
      column[i] = traded > 0 ? turnover / traded : NaN;
    }
  };
}

/** @param {number} sign @returns {Indicator} */
function pivot(sign) {
  return {
    parameters: ["left", "right"],
    source: sign > 0 ? "high" : "low",
    width: 2,
    build(history, [price, time], left, right) {
      const [before, after] = [extremeKernel(left, sign), extremeKernel(right, sign)];
      const [delayPrice, delayTime, delayBefore] = [right, right, right + 1].map(delayKernel);
      const [earlier, later] = [history.scratch(1), history.scratch(2)];
      return (source, from, to) => {
        delayPrice(source, price, from, to);
        delayTime(history.time, time, from, to);
        before(source, earlier, from, to);
        if (left > 0) delayBefore(earlier, earlier, from, to);
        after(source, later, from, to);
        for (let i = from; i < to; i++) {
          const level = sign * price[i];
          if (!(level > sign * earlier[i] && level > sign * later[i])) price[i] = NaN;
        }
      };
    },
    read: (columns, at) =>
      columns[0][at] === columns[0][at] ? { price: columns[0][at], time: columns[1][at] } : null,
  };
}

/** @type {Record<string, Indicator>} */
export const INDICATORS = {
  ...Object.fromEntries(Object.keys(KERNELS).map((name) => [name, simple(name)])),
  atr: { parameters: ["n"], source: null, width: 1, build: buildAtr },
  adx: { parameters: ["n"], source: null, width: 1, build: buildAdx },
  macd: {
    parameters: ["fast", "slow", "signal"],
    source: "close",
    width: 2,
    build: buildMacd,
    read: (c, at) => ({ macd: c[0][at], signal: c[1][at], histogram: c[0][at] - c[1][at] }),
  },
  bollinger: {
    parameters: ["n", "k"],
    source: "close",
    width: 2,
    build: buildBollinger,
    read: (c, at) => ({ upper: c[0][at] + c[1][at], middle: c[0][at], lower: c[0][at] - c[1][at] }),
  },
  stochastic: {
    parameters: ["n", "smoothK", "smoothD"],
    source: "close",
    width: 2,
    build: buildStochastic,
    read: (c, at) => ({ k: c[0][at], d: c[1][at] }),
  },
  ichimoku: {
    parameters: ["tenkan", "kijun", "senkouB", "displacement"],
    source: null,
    width: 4,
    build: buildIchimoku,
    read: (c, at) => ({ tenkan: c[0][at], kijun: c[1][at], spanA: c[2][at], spanB: c[3][at] }),
  },
  vwap: { parameters: ["session"], source: "hlc3", width: 1, build: buildVwap },
  pivotHigh: pivot(1),
  pivotLow: pivot(-1),
};
