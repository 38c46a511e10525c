// Trend indicators and channels, with Pine's values.

import { trueRanges } from "./indicators.js";
import { emaKernel, extremeKernel, rmaKernel } from "./kernels.js";

/** @typedef {import("./indicators.js").Build} Build */

/** @type {Build} */
export function buildTr(history, [column]) {
  const ranges = trueRanges(history);
  return (_, from, to) => ranges(column, from, to);
}

/** @type {Build} */
export function buildDmi(history, [plus, minus, adx], n, smoothing) {
  const { high, low } = history;
  const ranges = trueRanges(history);
  const [averagePlus, averageMinus, averageRange, averageDx] = [n, n, n, smoothing].map(rmaKernel);
  let [lastHigh, lastLow] = [NaN, NaN];
  return (_, from, to) => {
    for (let i = from; i < to; i++) {
      const up = high[i] - lastHigh;
      const down = lastLow - low[i];
      lastHigh = high[i];
      lastLow = low[i];
      plus[i] = up <= down || up <= 0 ? 0 : up;
      minus[i] = down <= up || down <= 0 ? 0 : down;
    }
    ranges(adx, from, to);
    averagePlus(plus, plus, from, to);
    averageMinus(minus, minus, from, to);
    averageRange(adx, adx, from, to);
    for (let i = from; i < to; i++) {
      const scale = adx[i] === 0 ? 0 : 100 / adx[i];
      const sum = (plus[i] *= scale) + (minus[i] *= scale);
      adx[i] = sum === 0 ? 0 : (100 * Math.abs(plus[i] - minus[i])) / sum;
    }
    averageDx(adx, adx, from, to);
  };
}

/** Wilder's parabolic stop. Prices are multiplied by the trend's sign, so that both trends read alike. @type {Build} */
export function buildSar({ high, low, close }, [column], start, step, most) {
  let [seen, sign, stop, extreme, speed] = [0, 1, NaN, NaN, start];
  let [firstClose, lastHigh, lastLow, highOfTwo, lowOfTwo] = [NaN, -Infinity, Infinity, NaN, NaN];
  return (_, from, to) => {
    for (let i = from; i < to; i++) {
      if (++seen === 1) firstClose = close[i];
      else {
        if (seen === 2)
          [sign, stop, extreme] = close[i] > firstClose ? [1, lastLow, high[i]] : [-1, lastHigh, low[i]];
        const ahead = sign > 0 ? high[i] : low[i];
        const behind = sign > 0 ? low[i] : high[i];
        stop += speed * (extreme - stop);
        if (sign * stop > sign * behind) {
          stop = sign * Math.max(sign * ahead, sign * extreme);
          [sign, extreme, speed] = [-sign, behind, start];
        } else if (sign * ahead > sign * extreme) {
          extreme = ahead;
          speed = Math.min(speed + step, most);
        }
        stop = sign > 0 ? Math.min(stop, lowOfTwo) : Math.max(stop, highOfTwo);
      }
      column[i] = stop;
      highOfTwo = Math.max(lastHigh, (lastHigh = high[i]));
      lowOfTwo = Math.min(lastLow, (lastLow = low[i]));
    }
  };
}

/** @type {Build} */
export function buildSupertrend(history, [value, isUp], factor, n) {
  const { high, low, close } = history;
  const [ranges, average] = [trueRanges(history), rmaKernel(n)];
  let [upper, lower, lastClose, rises] = [NaN, NaN, NaN, false];
  return (_, from, to) => {
    ranges(value, from, to);
    // Pine's ATR counts the first bar's own range.
    if (from < to && lastClose !== lastClose) value[from] = high[from] - low[from];
    average(value, value, from, to);
    for (let i = from; i < to; i++) {
      const middle = (high[i] + low[i]) / 2;
      const width = factor * value[i];
      const isFirst = upper !== upper;
      if (isFirst || middle + width < upper || lastClose > upper) upper = middle + width;
      if (isFirst || middle - width > lower || lastClose < lower) lower = middle - width;
      lastClose = close[i];
      rises = !isFirst && (rises ? lastClose >= lower : lastClose > upper);
      value[i] = rises ? lower : upper;
      isUp[i] = rises ? 1 : 0;
    }
  };
}

/** @type {Build} */
export function buildKeltner(history, [upper, middle, lower], n, k) {
  const [ranges, average, averageRange] = [trueRanges(history), emaKernel(n), emaKernel(n)];
  return (source, from, to) => {
    average(source, middle, from, to);
    ranges(upper, from, to);
    averageRange(upper, upper, from, to);
    for (let i = from; i < to; i++) {
      const width = upper[i] * k;
      upper[i] = middle[i] + width;
      lower[i] = middle[i] - width;
    }
  };
}

/** @type {Build} */
export function buildDonchian({ high, low }, [upper, middle, lower], n) {
  const [highest, lowest] = [extremeKernel(n, 1), extremeKernel(n, -1)];
  return (_, from, to) => {
    highest(high, upper, from, to);
    lowest(low, lower, from, to);
    for (let i = from; i < to; i++) middle[i] = (upper[i] + lower[i]) / 2;
  };
}

/** @type {Build} */
export function buildHeikinAshi(bars, [open, high, low, close]) {
  let nextOpen = NaN;
  return (_, from, to) => {
    for (let i = from; i < to; i++) {
      open[i] = nextOpen === nextOpen ? nextOpen : (bars.open[i] + bars.close[i]) / 2;
      close[i] = (bars.open[i] + bars.high[i] + bars.low[i] + bars.close[i]) / 4;
      high[i] = Math.max(bars.high[i], open[i], close[i]);
      low[i] = Math.min(bars.low[i], open[i], close[i]);
      nextOpen = (open[i] + close[i]) / 2;
    }
  };
}
