// The ta functions that weigh prices by volume, with Pine's values.

import { Series } from "../series/series.js";
import { Cursor } from "../time/windows.js";
import { ratio } from "./averages.js";
import { sumKernel } from "./kernels.js";

/** @typedef {import("./indicators.js").Build} Build */
/** @typedef {import("../context/history.js").History} History */

/** @type {Build} */
export function buildVwma(history, [column], n) {
  const { volume } = history;
  const [turnover, traded, totals] = [sumKernel(n), sumKernel(n), history.scratch(1)];
  return (source, from, to) => {
    for (let i = from; i < to; i++) column[i] = source[i] * volume[i];
    turnover(column, column, from, to);
    traded(volume, totals, from, to);
    for (let i = from; i < to; i++) column[i] = ratio(column[i], totals[i]);
  };
}

/** As in Pine, the first bar has no direction, and counts on both sides. @type {Build} */
export function buildMfi(history, [column], n) {
  const { volume } = history;
  const [sumIn, sumOut, out] = [sumKernel(n), sumKernel(n), history.scratch(1)];
  let last = NaN;
  return (source, from, to) => {
    for (let i = from; i < to; i++) {
      const x = source[i];
      column[i] = x <= last ? 0 : x * volume[i];
      out[i] = x >= last ? 0 : x * volume[i];
      last = x;
    }
    sumIn(column, column, from, to);
    sumOut(out, out, from, to);
    for (let i = from; i < to; i++) column[i] = ratio(100 * column[i], column[i] + out[i]);
  };
}

/** @type {Build} */
export function buildObv({ volume }, [column]) {
  let [last, total] = [NaN, 0];
  return (source, from, to) => {
    for (let i = from; i < to; i++) {
      column[i] = last === last ? (total += Math.sign(source[i] - last) * volume[i]) : NaN;
      last = source[i];
    }
  };
}

/** @type {Build} */
export function buildAccdist({ high, low, close, volume }, [column]) {
  let total = 0;
  return (_, from, to) => {
    for (let i = from; i < to; i++) {
      if (high[i] > low[i])
        total += ((close[i] - low[i] - (high[i] - close[i])) / (high[i] - low[i])) * volume[i];
      column[i] = total;
    }
  };
}

/**
 * Makes the function that names the stretch which a bar is in, or gives NaN for a bar that is in none.
 * @param {History} history @param {Series | import("../time/schedules.js").Schedule} anchor
 * @returns {(i: number) => number}
 */
function stretches(history, anchor) {
  if (anchor instanceof Series) {
    let began = NaN;
    return (i) => (anchor.column[i] ? (began = history.time[i]) : began);
  }
  const cursor = new Cursor(anchor, history);
  return (i) => {
    if (history.closeTime[i] > cursor.until) cursor.move(i);
    return cursor.window === null ? NaN : cursor.window.sessionOpen;
  };
}

/**
 * West's weighted update gives the deviation without a difference of large squares. The function sees the
 * source's gaps, so that it does not miss an anchor which falls on one.
 * @type {Build}
 */
export function buildVwapBands(history, [upper, middle, lower], anchor, k) {
  const { volume } = history;
  const stretchAt = stretches(history, anchor);
  let [current, traded, mean, squares] = [NaN, 0, 0, 0];
  return (source, from, to) => {
    for (let i = from; i < to; i++) {
      const stretch = stretchAt(i);
      const x = source[i];
      if (stretch === stretch && stretch !== current) [current, traded, mean, squares] = [stretch, 0, 0, 0];
      if (stretch === stretch && x === x && volume[i] > 0) {
        const step = x - mean;
        traded += volume[i];
        mean += step * (volume[i] / traded);
        squares += volume[i] * step * (x - mean);
      }
      const width = k * Math.sqrt(Math.max(squares, 0) / traded);
      middle[i] = traded > 0 && x === x ? mean : NaN;
      upper[i] = middle[i] + width;
      lower[i] = middle[i] - width;
    }
  };
}
