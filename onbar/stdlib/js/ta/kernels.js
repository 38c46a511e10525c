// The arithmetic of ctx.ta and streams. A kernel keeps its own state, and reads and writes a run of
// positions.
//
// A window of n values is the tail of the previous block of n, plus the head of this one. Each time a block
// fills, its tails are worked out, so the cost a bar does not grow with n. Nothing is ever subtracted from a
// running total, so no rounding error outlives the value that caused it.

/** @typedef {(input: Float64Array, output: Float64Array, from: number, to: number) => void} Kernel */

/** @param {number} n */
export const smaKernel = (n) => sumKernel(n, n);

/** @param {number} n @param {number} [divisor] @returns {Kernel} */
export function sumKernel(n, divisor = 1) {
  const tails = new Float64Array(n + 1).fill(NaN, 0, n);
  let filled = 0;
  let head = 0;
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      const x = input[i];
      if (x !== x) {
        output[i] = NaN;
        continue;
      }
      tails[filled++] = x;
      head += x;
      output[i] = (tails[filled] + head) / divisor;
      if (filled === n) {
        for (let k = n - 2; k > 0; k--) tails[k] += tails[k + 1];
        filled = head = 0;
      }
    }
  };
}

/** @param {number} n @returns {Kernel} */
export function wmaKernel(n) {
  const tails = new Float64Array(n + 1).fill(NaN, 0, n);
  const weights = (n * (n + 1)) / 2;
  let filled = 0;
  let head = 0;
  let weightedHead = 0;
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      const x = input[i];
      tails[filled++] = x;
      head += x;
      weightedHead += filled * x;
      output[i] = (tails[filled] + (n - filled) * head + weightedHead) / weights;
      if (filled === n) {
        for (let k = n - 1, sum = 0; k > 0; k--) tails[k] = tails[k + 1] + (sum += tails[k]);
        filled = head = weightedHead = 0;
      }
    }
  };
}

/**
 * The population's standard deviation: Welford's update for each part, and Chan's to join them.
 * @param {number} n @returns {Kernel}
 */
export function stdevKernel(n) {
  const means = new Float64Array(n + 1).fill(NaN, 0, n);
  const squares = new Float64Array(n + 1);
  let filled = 0;
  let mean = 0;
  let square = 0;
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      const x = input[i];
      const step = x - mean;
      means[filled++] = x;
      mean += step / filled;
      square += step * (x - mean);
      const gap = means[filled] - mean;
      output[i] = Math.sqrt((square + squares[filled] + (gap * gap * filled * (n - filled)) / n) / n);
      if (filled === n) {
        for (let k = n - 1; k > 0; k--) {
          const value = means[k];
          const change = value - means[k + 1];
          means[k] = means[k + 1] + change / (n - k);
          squares[k] = squares[k + 1] + change * (value - means[k]);
        }
        filled = mean = square = 0;
      }
    }
  };
}

/** The highest, or with a sign of -1 the lowest. @param {number} n @param {number} sign @returns {Kernel} */
export function extremeKernel(n, sign) {
  if (n === 0) return (_, output, from, to) => void output.fill(-sign * Infinity, from, to);
  const tails = new Float64Array(n + 1).fill(NaN);
  tails[n] = -Infinity;
  let filled = 0;
  let head = -Infinity;
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      const x = sign * input[i];
      tails[filled++] = x;
      if (x > head) head = x;
      const tail = tails[filled];
      output[i] = sign * (head > tail ? head : tail);
      if (filled === n) {
        for (let k = n - 2; k > 0; k--) if (tails[k + 1] > tails[k]) tails[k] = tails[k + 1];
        filled = 0;
        head = -Infinity;
      }
    }
  };
}

/**
 * An exponential average, seeded with the plain one.
 * @param {number} n @param {number} weight @returns {Kernel}
 */
function smoothingKernel(n, weight) {
  let seen = 0;
  let average = 0;
  return (input, output, from, to) => {
    let i = from;
    for (; seen < n && i < to; i++) {
      const x = input[i];
      if (x === x) {
        average += x;
        if (++seen === n) average /= n;
      }
      output[i] = seen === n ? average : NaN;
    }
    const share = weight;
    let value = average;
    for (; i < to; i++) output[i] = value += (input[i] - value) * share;
    average = value;
  };
}

/** @param {number} n */
export const emaKernel = (n) => (n === 1 ? delayKernel(0) : smoothingKernel(n, 2 / (n + 1)));

/** @param {number} n */
export const rmaKernel = (n) => (n === 1 ? delayKernel(0) : smoothingKernel(n, 1 / n));

/** @param {number} n @returns {Kernel} */
export function rsiKernel(n) {
  const kept = { changes: -1, last: NaN, gain: 0, loss: 0 };
  return (input, output, from, to) => {
    let { changes, last, gain, loss } = kept;
    const decay = (n - 1) / n;
    // Both are n times Wilder's averages, which leaves their ratio as it is. Flat prices give 0 / 0.
    let i = from;
    for (; changes < n && i < to; i++) {
      const x = input[i];
      if (x > last) gain += x - last;
      else if (x < last) loss += last - x;
      last = x;
      output[i] = ++changes < n ? NaN : 100 * (gain / (gain + loss) || (loss ? 0 : 0.5));
    }
    for (; i < to; i++) {
      const x = input[i];
      gain *= decay;
      loss *= decay;
      if (x > last) gain += x - last;
      else loss += last - x;
      last = x;
      output[i] = 100 * (gain / (gain + loss) || (loss ? 0 : 0.5));
    }
    kept.changes = changes;
    kept.last = last;
    kept.gain = gain;
    kept.loss = loss;
  };
}

/** @param {number} n @returns {Kernel} */
export function delayKernel(n) {
  const ring = new Float64Array(n + 1).fill(NaN);
  let slot = 0;
  return (input, output, from, to) => {
    for (let i = from; i < to; i++) {
      ring[slot] = input[i];
      slot = slot === n ? 0 : slot + 1;
      output[i] = ring[slot];
    }
  };
}

/**
 * Each kernel reads what the one before it wrote, from the first value that is not NaN.
 * @param {Kernel[]} kernels @returns {Kernel}
 */
export function chain(...kernels) {
  return kernels.reduce((first, second) => {
    let hasBegun = false;
    return (input, output, from, to) => {
      first(input, output, from, to);
      while (!hasBegun && from < to && !(hasBegun = output[from] === output[from])) from++;
      second(output, output, from, to);
    };
  });
}

/** @param {Float64Array} values @param {number} from @param {number} to */
export function sumOf(values, from, to) {
  let sum = 0;
  for (let i = from; i < to; i++) sum += values[i];
  return sum;
}

/** @param {Float64Array} values @param {number} from @param {number} to */
export function highestOf(values, from, to) {
  let highest = -Infinity;
  for (let i = from; i < to; i++) if (values[i] > highest) highest = values[i];
  return highest;
}

/** @param {Float64Array} values @param {number} from @param {number} to */
export function lowestOf(values, from, to) {
  let lowest = Infinity;
  for (let i = from; i < to; i++) if (values[i] < lowest) lowest = values[i];
  return lowest;
}
