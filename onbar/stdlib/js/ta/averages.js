// The kernels of the averages, and of the arithmetic, that are made of simpler ones.

import { chain, delayKernel, emaKernel, smaKernel, wmaKernel } from "./kernels.js";

/** @typedef {import("./kernels.js").Kernel} Kernel */

/**
 * Joins the results of some kernels, value by value. A kernel may write over its own input, so each works
 * on a copy.
 * @param {Kernel[]} kernels @param {(x: number, ...results: number[]) => number} join @returns {Kernel}
 */
export function combined(kernels, join) {
  const [first, second, third] = kernels;
  const [a, b, c] = [0, 1, 2].map(() => new Float64Array(BLOCK));
  return (input, output, from, to) => {
    for (let start = from; start < to; start += BLOCK) {
      const count = to - start < BLOCK ? to - start : BLOCK;
      for (let k = 0; k < count; k++) a[k] = input[start + k];
      third?.(a, c, 0, count);
      second?.(a, b, 0, count);
      first(a, a, 0, count);
      for (let k = 0; k < count; k++) output[start + k] = join(input[start + k], a[k], b[k], c[k]);
    }
  };
}

const BLOCK = 64;

/** Division that gives NaN, as Pine's does, and never Infinity. @param {number} a @param {number} b */
export const ratio = (a, b) => (b === 0 ? NaN : a / b);

/** @param {number} n */
export const changeKernel = (n) => combined([delayKernel(n)], (x, earlier) => x - earlier);

/** @param {number} n */
export const rocKernel = (n) =>
  combined([delayKernel(n)], (x, earlier) => ratio(100 * (x - earlier), earlier));

/** @returns {Kernel} */
export function cumKernel() {
  let total = 0;
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) output[i] = total += input[i];
  };
}

/** @param {number} n @param {number} times */
const repeatedEma = (n, times) => chain(...Array.from({ length: times }, () => emaKernel(n)));

/** @param {number} n */
export const demaKernel = (n) =>
  chain(
    emaKernel(n),
    combined([emaKernel(n)], (once, twice) => 2 * once - twice),
  );

/** @param {number} n */
export function temaKernel(n) {
  const rest = combined(
    [emaKernel(n), repeatedEma(n, 2)],
    (once, twice, thrice) => 3 * (once - twice) + thrice,
  );
  return chain(emaKernel(n), rest);
}

/** @param {number} n */
export function hmaKernel(n) {
  const both = [wmaKernel(Math.max(n >> 1, 1)), wmaKernel(n)];
  return chain(
    combined(both, (_, half, whole) => 2 * half - whole),
    wmaKernel(Math.sqrt(n) | 0),
  );
}

/** The weights 1, 2, 2, 1 are those of an average of two averages of three. */
export const swmaKernel = () => chain(smaKernel(3), smaKernel(2));

/** The least-squares line follows from the plain and the weighted average. @param {number} n @param {number} offset */
export function linregKernel(n, offset) {
  const reach = n === 1 ? 0 : 3 - (6 * offset) / (n - 1);
  return combined([smaKernel(n), wmaKernel(n)], (_, mean, weighted) => mean + reach * (weighted - mean));
}

/**
 * For what has to read its whole window on every bar. Each value is kept twice, so that the window is
 * always in one piece.
 * @param {number} n @param {(values: Float64Array, from: number, to: number) => number} measure
 * @returns {Kernel}
 */
export function windowKernel(n, measure) {
  const ring = new Float64Array(2 * n);
  let [slot, seen] = [0, 0];
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      ring[slot] = ring[slot + n] = input[i];
      slot = slot + 1 === n ? 0 : slot + 1;
      output[i] = ++seen < n ? NaN : measure(ring, slot, slot + n);
    }
  };
}

/** @param {number} n @param {number} offset @param {number} sigma */
export function almaKernel(n, offset, sigma) {
  const [peak, width] = [offset * (n - 1), n / sigma];
  const weights = new Float64Array(n).map((_, k) => Math.exp(-((k - peak) ** 2) / (2 * width * width)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return windowKernel(n, (values, from) => {
    let sum = 0;
    for (let k = 0; k < n; k++) sum += weights[k] * values[from + k];
    return sum / total;
  });
}
