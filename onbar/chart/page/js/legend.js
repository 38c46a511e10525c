import { DOWN, UP, cssColor, opacityOf } from "./colors.js";
import { el, swatch } from "./dom.js";

const COMPACT_NUMBER = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 2 });

/** A line that is only the edge of a fill may be clear, and then has no color to show. @param {string} color */
const inkOf = (color) => (opacityOf(color) > 0 ? cssColor(color, 1) : "var(--muted)");

/** @param {string} text @param {string} color */
function reading(text, color) {
  const span = el("span", { class: "reading" }, text);
  span.style.color = inkOf(color);
  return span;
}

/**
 * @typedef {object} LegendRow
 * @property {HTMLElement} element
 * @property {(index: number) => void} show fills in the values at a bar
 */

/**
 * @param {import("./market.js").Market} market
 * @returns {LegendRow}
 */
export function barRow(market) {
  const values = el("span", { class: "readings" });
  const name = [market.symbol, market.timeframe].filter(Boolean).join(" · ");
  return {
    element: el("div", { class: "legend-bar" }, el("strong", {}, name), values),
    show(index) {
      const bar = market.nearestBar(index);
      const close = market.close[bar];
      const color = close < market.open[bar] ? DOWN : UP;
      const change = (100 * (close - market.close[bar - 1])) / Math.abs(market.close[bar - 1]);
      const prices = Object.entries({ O: market.open, H: market.high, L: market.low, C: market.close });
      values.replaceChildren(
        ...prices.map(([letter, column]) => el("span", {}, letter, reading(column[bar].toFixed(market.decimals), color))),
        Number.isFinite(change) ? reading(`${change < 0 ? "" : "+"}${change.toFixed(2)}%`, change < 0 ? DOWN : UP) : "",
        market.volume[bar] ? el("span", { class: "volume" }, "Vol", reading(COMPACT_NUMBER.format(market.volume[bar]), color)) : "",
      );
    },
  };
}

/**
 * @param {import("./study.js").StudyView} view
 * @param {(value: number) => string} write
 * @param {boolean} visible
 * @param {() => void} toggle
 * @returns {LegendRow}
 */
export function studyRow({ study, columns, colorAt }, write, visible, toggle) {
  const coloring = study.fill ?? study.background ?? study.barColor;
  const usualColor = coloring?.colors.palette[1] ?? study.color;
  const dot = swatch(inkOf(usualColor));
  const values = el("span", { class: "readings" });
  const name = el(
    "button",
    { type: "button", "aria-pressed": String(visible), title: visible ? "Hide" : "Show", onclick: toggle },
    dot,
    el("span", {}, study.label),
  );
  return {
    element: el("div", { class: "legend-study" }, name, values),
    show(index) {
      dot.style.background = inkOf(colorAt(index) ?? usualColor);
      values.replaceChildren(
        ...(visible ? columns : []).map((column) => {
          const value = column.at(index);
          return reading(Number.isFinite(value) ? write(value) : "–", colorAt(index) ?? column.colorAt(index));
        }),
      );
    },
  };
}
