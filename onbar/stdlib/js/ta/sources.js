// The sources that a ta function can read: the prices of a bar, and their usual averages.

/** @typedef {import("../context/history.js").History} History */

export const SOURCES = ["close", "open", "high", "low", "volume", "hl2", "hlc3", "ohlc4"];

/**
 * sourceColumn owns scratch column 0, so indicators start at 1.
 * @param {History} history @param {string} name @param {number} from @param {number} to
 * @returns {Float64Array}
 */
export function sourceColumn(history, name, from, to) {
  if (name !== "hl2" && name !== "hlc3" && name !== "ohlc4") return /** @type {any} */ (history)[name];
  const { open, high, low, close } = history;
  const mixed = history.scratch(0);
  if (name === "hl2") for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i]) / 2;
  else if (name === "hlc3") for (let i = from; i < to; i++) mixed[i] = (high[i] + low[i] + close[i]) / 3;
  else for (let i = from; i < to; i++) mixed[i] = (open[i] + high[i] + low[i] + close[i]) / 4;
  return mixed;
}
