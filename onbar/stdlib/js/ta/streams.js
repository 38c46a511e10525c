// The `streams` global: the kernels of ctx.ta, for a series of the definition's own.

import { checkFinite, checkWhole } from "../context/arguments.js";
import { expose } from "../engine/snapshot.js";
import { KERNELS, LONGEST_PERIOD } from "./kernels.js";

const streamInput = new Float64Array(1);
const streamOutput = new Float64Array(1);

/** @param {string} name @param {unknown} n */
function openStream(name, n) {
  const kernel = KERNELS[name](checkWhole(`the period of streams.${name}`, n, 1, LONGEST_PERIOD));
  let value = NaN;
  return expose({
    get value() {
      return value;
    },
    /** @param {number} x */
    update(x) {
      if (x !== x) return value;
      streamInput[0] = checkFinite("the value given to a stream's update", x);
      kernel(streamInput, streamOutput, 0, 1);
      return (value = streamOutput[0]);
    },
  });
}

export const streamMakers = Object.fromEntries(
  Object.keys(KERNELS).map((name) => [name, (/** @type {unknown} */ n) => openStream(name, n)]),
);
