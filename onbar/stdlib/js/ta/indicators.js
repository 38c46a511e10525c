// How the ta functions that need more than one kernel fill their columns.

import { Cursor } from "../time/windows.js";
import { delayKernel, emaKernel, extremeKernel, rmaKernel, smaKernel, stdevKernel } from "./kernels.js";

/** @typedef {import("../context/history.js").History} History */
/** @typedef {(source: Float64Array, from: number, to: number) => void} Fill */
/** @typedef {(history: History, columns: Float64Array[], ...values: any[]) => Fill} Build */

/** NaN on the first bar, which has no close before it. @param {History} history */
export function trueRanges({ high, low, close }) {
  let last = NaN;
  return (/** @type {Float64Array} */ output, /** @type {number} */ from, /** @type {number} */ to) => {
    for (let i = from; i < to; i++) {
      output[i] = (high[i] > last ? high[i] : last) - (low[i] < last ? low[i] : last);
      last = close[i];
    }
  };
}

/** @type {Build} */
export function buildAtr(history, [column], n) {
  const ranges = trueRanges(history);
  const average = rmaKernel(n);
  return (_, from, to) => {
    ranges(column, from, to);
    average(column, column, from, to);
  };
}

/** @type {Build} */
export function buildAdx(history, [column], n) {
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

/** @type {Build} */
export function buildMacd(_, [macd, signal, histogram], fastPeriod, slowPeriod, signalPeriod) {
  const [fast, slow, smooth] = [fastPeriod, slowPeriod, signalPeriod].map(emaKernel);
  return (source, from, to) => {
    fast(source, macd, from, to);
    slow(source, signal, from, to);
    for (let i = from; i < to; i++) macd[i] -= signal[i];
    smooth(macd, signal, from, to);
    for (let i = from; i < to; i++) histogram[i] = macd[i] - signal[i];
  };
}

/** @type {Build} */
export function buildBollinger(_, [upper, middle, lower], n, k) {
  const [average, deviation] = [smaKernel(n), stdevKernel(n)];
  return (source, from, to) => {
    average(source, middle, from, to);
    deviation(source, upper, from, to);
    for (let i = from; i < to; i++) {
      const width = upper[i] * k;
      upper[i] = middle[i] + width;
      lower[i] = middle[i] - width;
    }
  };
}

/** @type {Build} */
export function buildStochastic({ high, low }, [k, d], n, smoothK, smoothD) {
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

/** @type {Build} */
export function buildIchimoku(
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

/** @type {Build} */
export function buildVwap(history, [column], schedule) {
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

/** Finds pivots of highs, or of lows with a sign of -1. @param {number} sign @returns {Build} */
export function pivotBuilder(sign) {
  return (history, [price, time], left, right, ties) => {
    const mayTie = ties === "left";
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
        const passesEarlier = mayTie ? level >= sign * earlier[i] : level > sign * earlier[i];
        if (!(passesEarlier && level > sign * later[i])) price[i] = NaN;
      }
    };
  };
}
