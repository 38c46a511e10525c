// The ta functions that look back to when a condition held. It holds where it is neither 0 nor NaN.

/** @typedef {import("./indicators.js").Build} Build */

/** @type {Build} */
export function buildBarsSince(_, [column], { column: condition }) {
  let since = NaN;
  return (_, from, to) => {
    for (let i = from; i < to; i++) column[i] = since = condition[i] ? 0 : since + 1;
  };
}

/** @type {Build} */
export function buildValueWhen(_, [column], { column: condition }, { column: source }, occurrence) {
  const ring = new Float64Array(occurrence + 1).fill(NaN);
  let slot = 0;
  return (_, from, to) => {
    for (let i = from; i < to; i++) {
      if (condition[i]) {
        ring[slot] = source[i];
        slot = slot === occurrence ? 0 : slot + 1;
      }
      column[i] = ring[slot];
    }
  };
}
