import { cssColor } from "./colors.js";

/** @typedef {import("lightweight-charts").DeepPartial<import("lightweight-charts").ChartOptionsImpl<number>>} Options */

/** @type {Options} */
export const CHART_BEHAVIOR = {
  autoSize: true,
  addDefaultPane: false,
  hoveredSeriesOnTop: false,
  // The logo brings a style element, which the content security policy refuses. The footer has the link.
  layout: { attributionLogo: false, fontSize: 11 },
  // A browser's own locale may be one that Intl refuses, such as "en-US@posix".
  localization: { locale: "en-US" },
  crosshair: { mode: 0 },
  rightPriceScale: { minimumWidth: 60, entireTextOnly: true },
  timeScale: {
    minBarSpacing: 0.0005,
    enableConflation: true,
    lockVisibleTimeRangeOnResize: true,
    shiftVisibleRangeOnNewBar: false,
  },
};

/**
 * @param {import("./colors.js").Theme} theme
 * @returns {Options}
 */
export function chartColors({ surface, muted, border, grid, crosshairLabel, font }) {
  const crosshair = { color: cssColor(muted, 0.7), labelBackgroundColor: crosshairLabel };
  return {
    layout: {
      background: { color: surface },
      textColor: muted,
      fontFamily: font,
      panes: { separatorColor: border, separatorHoverColor: cssColor(muted, 0.2) },
    },
    grid: { vertLines: { color: grid }, horzLines: { color: grid } },
    crosshair: { vertLine: crosshair, horzLine: crosshair },
    rightPriceScale: { borderColor: border },
    timeScale: { borderColor: border },
  };
}
