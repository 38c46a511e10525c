import { preferences } from "./dom.js";

export const UP = "#089981";
export const DOWN = "#f23645";
export const ACCENT = "#3d7bfd";
export const CLEAR = "rgba(0,0,0,0)";
export const INTENT_COLORS = { long: UP, short: DOWN, signal: ACCENT };

/**
 * @param {string} color #rrggbb, #aarrggbb or rgba(…)
 * @returns {number[]} red, green, blue, alpha
 */
function channels(color) {
  if (!color.startsWith("#")) return color.slice("rgba(".length, -1).split(",").map(Number);
  const bytes = (color.match(/\w\w/g) ?? []).map((pair) => parseInt(pair, 16));
  return bytes.length === 4 ? [...bytes.slice(1), bytes[0] / 255] : [...bytes, 1];
}

/**
 * The color as CSS reads it; CSS itself would take the alpha of #aarrggbb for red.
 * @param {string} color
 * @param {number} [alpha] replaces the color's own
 */
export function cssColor(color, alpha) {
  const [red, green, blue, own] = channels(color);
  return `rgba(${red},${green},${blue},${alpha ?? own})`;
}

/** @param {string} color */
export const opacityOf = (color) => channels(color)[3];

/**
 * For an area: a solid color would hide the candles, so it is thinned. A translucent one is kept.
 * @param {string} color
 * @param {number} [opacity] what a solid color is thinned to
 */
export function tint(color, opacity = 0.13) {
  return cssColor(color, opacityOf(color) < 1 ? undefined : opacity);
}

/**
 * Black or white, whichever can be read on this color.
 * @param {string} color
 */
export function inkOn(color) {
  const [red, green, blue] = channels(color);
  return 0.299 * red + 0.587 * green + 0.114 * blue > 160 ? "#10131a" : "#ffffff";
}

/** The page's colors, which the style sheet owns, for the canvas. */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  return {
    surface: token("surface"),
    text: token("text"),
    muted: token("muted"),
    border: token("border"),
    grid: token("grid"),
    crosshairLabel: token("crosshair-label"),
    font: token("font"),
  };
}

/** @typedef {ReturnType<typeof readTheme>} Theme */

/**
 * Follows the system's light or dark until the user chooses.
 * @param {() => void} onChange
 * @returns {() => void} switches to the other theme
 */
export function followTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  let chosen = preferences.get("theme");
  const apply = () => {
    dataset.theme = chosen ?? (system.matches ? "dark" : "light");
    onChange();
  };
  system.addEventListener("change", apply);
  apply();
  return () => {
    chosen = dataset.theme === "dark" ? "light" : "dark";
    preferences.set("theme", chosen);
    apply();
  };
}
