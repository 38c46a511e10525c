// Oscillators, with Pine's values.

import { changeKernel, combined, ratio } from "./averages.js";
import { chain, emaKernel, extremeKernel, rsiKernel, smaKernel, sumKernel } from "./kernels.js";

/** @typedef {import("./indicators.js").Build} Build */

/** @type {import("./kernels.js").Kernel} */
function absolute(input, output, from, to) {
  for (let i = from; i < to; i++) output[i] = Math.abs(input[i]);
}

/** The smoothed change, over its smoothed size. @param {() => import("./kernels.js").Kernel} smooth @param {number} scale */
function netChangeKernel(smooth, scale) {
  const both = [smooth(), chain(absolute, smooth())];
  return chain(
    changeKernel(1),
    combined(both, (_, net, size) => ratio(scale * net, size)),
  );
}

/** @param {number} n */
export const cmoKernel = (n) => netChangeKernel(() => sumKernel(n), 100);

/** @param {number} short @param {number} long */
export const tsiKernel = (short, long) => netChangeKernel(() => chain(emaKernel(long), emaKernel(short)), 1);

/** @type {Build} */
export function buildWpr(history, [column], n) {
  const [highest, lowest] = [extremeKernel(n, 1), extremeKernel(n, -1)];
  const lows = history.scratch(1);
  return (source, from, to) => {
    highest(history.high, column, from, to);
    lowest(history.low, lows, from, to);
    for (let i = from; i < to; i++) column[i] = ratio(100 * (source[i] - column[i]), column[i] - lows[i]);
  };
}

/** @type {Build} */
export function buildStochRsi(_, [k, d], rsiLength, n, smoothK, smoothD) {
  // Flat prices move the RSI by a rounding error, which is no range to stand in.
  const place = combined([extremeKernel(n, 1), extremeKernel(n, -1)], (rsi, most, least) =>
    most - least < 1e-10 ? 0 : 100 * ((rsi - least) / (most - least)),
  );
  const [fillK, fillD] = [chain(rsiKernel(rsiLength), place, smaKernel(smoothK)), smaKernel(smoothD)];
  return (source, from, to) => {
    fillK(source, k, from, to);
    fillD(k, d, from, to);
  };
}
