/**
 * The host counts characters, where JavaScript counts UTF-16 units.
 * @param {string} text
 * @returns {(offset: number) => number}
 */
export function characterOffsets(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const table = new Uint32Array(text.length + 1);
  for (let i = 0; i < text.length; i++) {
    table[i + 1] = table[i] + ((text.charCodeAt(i) & 0xfc00) === 0xd800 ? 0 : 1);
  }
  return (offset) => table[Math.min(offset, text.length)];
}

/** @param {any} error */
export function isStackOverflow(error) {
  return /^Not enough stack space|stack (size exceeded|overflow)/.test(error?.message);
}
