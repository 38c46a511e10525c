// The kernels that describe how a window's values are spread and ordered.

import { combined, ratio, windowKernel } from "./averages.js";
import { stdevKernel } from "./kernels.js";

/** @typedef {import("./kernels.js").Kernel} Kernel */
/** @typedef {import("./indicators.js").Build} Build */

/** @param {number} n */
export const varianceKernel = (n) => combined([stdevKernel(n)], (_, deviation) => deviation * deviation);

/**
 * Measures from the latest value, so that flat prices give exactly 0.
 * @param {number} n @param {(aboveMean: number, deviation: number) => number} result
 */
function meanDeviationKernel(n, result) {
  return windowKernel(n, (values, from, to) => {
    const latest = values[to - 1];
    let [mean, deviation] = [0, 0];
    for (let k = from; k < to; k++) mean += values[k] - latest;
    mean /= n;
    for (let k = from; k < to; k++) {
      const gap = values[k] - latest - mean;
      deviation += gap < 0 ? -gap : gap;
    }
    return result(-mean, deviation / n);
  });
}

/** @param {number} n */
export const devKernel = (n) => meanDeviationKernel(n, (_, deviation) => deviation);

/** @param {number} n */
export const cciKernel = (n) => meanDeviationKernel(n, (above, deviation) => ratio(above, 0.015 * deviation));

/** How many of the first `count` sorted values are at most x. @param {Float64Array} sorted @param {number} count @param {number} x */
function countUpTo(sorted, count, x) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Keeps the last n values in order. `rank` is how many of the others are at most the latest.
 * @param {number} n @param {(sorted: Float64Array, rank: number) => number} measure @returns {Kernel}
 */
function sortedKernel(n, measure) {
  const [ring, sorted] = [new Float64Array(n), new Float64Array(n)];
  let [slot, count] = [0, 0];
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      const x = input[i];
      if (count === n) {
        const after = countUpTo(sorted, count--, ring[slot]);
        sorted.copyWithin(after - 1, after);
      }
      const rank = countUpTo(sorted, count, x);
      sorted.copyWithin(rank + 1, rank, count++);
      sorted[rank] = ring[slot] = x;
      slot = slot + 1 === n ? 0 : slot + 1;
      output[i] = count < n ? NaN : measure(sorted, rank);
    }
  };
}

/** As in Pine, each value stands at the middle of its share of the window. @param {number} n @param {number} percent */
export function percentileKernel(n, percent) {
  const place = Math.min(Math.max((n * percent) / 100 - 0.5, 0), n - 1);
  const [below, above] = [Math.floor(place) | 0, Math.ceil(place) | 0];
  return sortedKernel(n, (sorted) => sorted[below] + (place - below) * (sorted[above] - sorted[below]));
}

/** @param {number} n */
export const percentRankKernel = (n) => sortedKernel(n + 1, (_, rank) => (100 * rank) / n);

/**
 * 1 where each of the last n steps went up, or with a sign of -1 down.
 * @param {number} n @param {number} sign @returns {Kernel}
 */
export function runKernel(n, sign) {
  let [last, steps] = [NaN, 0];
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      const x = sign * input[i];
      steps = x > last ? steps + 1 : 0;
      last = x;
      output[i] = steps >= n ? 1 : 0;
    }
  };
}

/**
 * How many bars ago the highest value was, or with a sign of -1 the lowest. It keeps a queue of the values
 * that no later one has passed.
 * @param {number} sign @returns {Build}
 */
export function extremeBarsBuilder(sign) {
  return (history, [column], n) => {
    const [values, turns, indices] = [0, 1, 2].map(() => new Float64Array(n));
    let [head, size, turn] = [0, 0, 0];
    return (source, from, to) => {
      for (let i = from; i < to; i++) {
        const x = sign * source[i];
        if (++turn - turns[head] >= n && size > 0) {
          head = (head + 1) % n;
          size--;
        }
        while (size > 0 && values[(head + size - 1) % n] < x) size--;
        const tail = (head + size++) % n;
        values[tail] = x;
        turns[tail] = turn;
        indices[tail] = history.base + i;
        column[i] = turn < n ? NaN : history.base + i - indices[head];
      }
    };
  };
}

/** The means of two series, and their sums of squares and of products about those means. */
class Moments {
  x = 0;
  y = 0;
  xx = 0;
  yy = 0;
  xy = 0;

  /** Welford's update. @param {number} x @param {number} y @param {number} count With this pair. */
  add(x, y, count) {
    const stepX = x - this.x;
    const stepY = y - this.y;
    this.x += stepX / count;
    this.y += stepY / count;
    this.xx += stepX * (x - this.x);
    this.yy += stepY * (y - this.y);
    this.xy += stepX * (y - this.y);
  }
}

/** Joins the tail of one block to the head of the next, as stdevKernel does. @type {Build} */
export function buildCorrelation(_, [column], { column: other }, n) {
  const [x, y, xx, yy, xy] = [0, 1, 2, 3, 4].map(() => new Float64Array(n + 1));
  x.fill(NaN, 0, n);
  let [head, filled] = [new Moments(), 0];
  return (source, from, to) => {
    for (let i = from; i < to; i++) {
      head.add((x[filled] = source[i]), (y[filled] = other[i]), ++filled);
      const gapX = x[filled] - head.x;
      const gapY = y[filled] - head.y;
      const share = (filled * (n - filled)) / n;
      const spreadX = head.xx + xx[filled] + gapX * gapX * share;
      const spreadY = head.yy + yy[filled] + gapY * gapY * share;
      const together = head.xy + xy[filled] + gapX * gapY * share;
      column[i] = Math.max(-1, Math.min(1, ratio(together, Math.sqrt(spreadX) * Math.sqrt(spreadY))));
      if (filled < n) continue;
      const tail = new Moments();
      for (let k = n - 1; k > 0; k--) {
        tail.add(x[k], y[k], n - k);
        ({ x: x[k], y: y[k], xx: xx[k], yy: yy[k], xy: xy[k] } = tail);
      }
      [head, filled] = [new Moments(), 0];
    }
  };
}
