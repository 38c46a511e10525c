// The `streams` global: the kernels of ctx.ta, for a series of the definition's own.

import { checkFinite } from "../context/arguments.js";
import { expose } from "../engine/snapshot.js";
import { checkParameters, TA_FUNCTIONS } from "./table.js";

const streamInput = new Float64Array(1);
const streamOutput = new Float64Array(1);

/** @param {import("./kernels.js").Kernel} kernel */
function openStream(kernel) {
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

/** @type {Record<string, (...values: unknown[]) => object>} */
export const streamMakers = {};
for (const [name, { kernel }] of Object.entries(TA_FUNCTIONS)) {
  if (kernel)
    streamMakers[name] = (...values) => openStream(kernel(...checkParameters("streams", name, values)));
}
