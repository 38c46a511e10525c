import { tint } from "./colors.js";
import { bufferOf } from "./market.js";

const CODE_ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array };
const BACKGROUND_OPACITY = 0.15;

/** @typedef {(index: number) => string | null} ColorAt */

/**
 * Reads the color of a bar.
 * @param {PackedColors | undefined} packed
 * @param {(color: string) => string} [convert] applied once to each distinct color
 * @returns {ColorAt}
 */
export function unpackColors(packed, convert = (color) => color) {
  if (!packed) return () => null;
  const codes = new CODE_ARRAYS[packed.codeBytes](bufferOf(packed.codes));
  const palette = packed.palette.map((color) => color && convert(color));
  return (index) => palette[codes[index]] ?? null;
}

/**
 * The bars to draw, up to `last`. Where several share a pixel, one stands for `stride` of them.
 * @param {import("./pane.js").Scales} scales @param {number} last
 */
export function barsInView({ from, to, spacing }, last) {
  const stride = Math.max(1, Math.floor(1 / spacing));
  const first = Math.max(0, Math.floor(from / stride) * stride);
  return { first, last: Math.min(last, Math.ceil(to) + stride), stride };
}

/**
 * Shades the whole height of each colored bar.
 * @param {PackedColors} packed @param {import("./market.js").Market} market
 * @returns {import("./pane.js").Painter}
 */
export function backgroundPainter(packed, market) {
  const colorAt = unpackColors(packed, (color) => tint(color, BACKGROUND_OPACITY));
  return {
    under({ canvas, scales }) {
      const { first, last, stride } = barsInView(scales, market.last);
      for (let start = first; start <= last; start += stride) {
        // A single colored bar stays in sight, however far the view is zoomed out.
        let color = null;
        for (let index = start; !color && index < start + stride; index++) color = colorAt(index);
        if (!color) continue;
        const [left, right] = [start, start + stride].map((edge) => Math.round(scales.x(edge - 0.5)));
        canvas.fillStyle = color;
        canvas.fillRect(left, 0, right - left, scales.height);
      }
    },
  };
}
