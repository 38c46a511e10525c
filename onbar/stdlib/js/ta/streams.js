// The `streams` global: the kernels of ctx.ta, for values that the definition feeds in.

import { checkFinite } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { warnOfInfinity, warnOfSurplus } from "../context/mistakes.js";
import { expose } from "../engine/snapshot.js";
import { checkGap } from "./gaps.js";
import { checkParameters, parameterList, TA_FUNCTIONS } from "./table.js";

const streamInput = new Float64Array(1);
const streamOutput = new Float64Array(1);

/** @param {import("./kernels.js").Kernel} kernel @param {string} call How it was made, for warnings. */
function openStream(kernel, call) {
  let value = NaN;
  let [lastBar, consecutive, gaps] = [NaN, 0, 0];
  return expose({
    get value() {
      return value;
    },
    /** @param {number} x */
    update(x) {
      const bar = bars.base + bars.at;
      if (bar === lastBar + 1) consecutive++;
      else if (bar > lastBar) checkGap(call, consecutive, ++gaps);
      lastBar = bar;
      if (x !== x) return value;
      if (x === Infinity || x === -Infinity) {
        warnOfInfinity(`a value given to ${call}`);
        return value;
      }
      streamInput[0] = checkFinite("the value given to a stream's update", x);
      kernel(streamInput, streamOutput, 0, 1);
      return (value = streamOutput[0]);
    },
  });
}

/** @type {Record<string, (...values: unknown[]) => object>} */
export const streamMakers = {};
for (const [name, { kernel, parameters }] of Object.entries(TA_FUNCTIONS)) {
  if (!kernel) continue;
  streamMakers[name] = (...values) => {
    const checked = checkParameters("streams", name, values);
    const surplus = values.slice(Object.keys(parameters).length);
    // `[9, 21].map(streams.ema)` passes an index and the list as well, which is no mistake.
    if (surplus[0] !== undefined && !Array.isArray(surplus[1]))
      warnOfSurplus(`streams.${name}(${parameterList(name)})`, "a stream reads only what you pass to update");
    return openStream(kernel(...checked), `streams.${name}(${checked.join(", ")})`);
  };
}
