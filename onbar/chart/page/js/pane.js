import { CLEAR } from "./colors.js";
import { Frame } from "./frame.js";

/**
 * @typedef {object} Scales pixels, from the pane's top left
 * @property {number} width
 * @property {number} height
 * @property {number} spacing pixels a bar
 * @property {number} from the index at the left edge
 * @property {number} to the index at the right edge
 * @property {(index: number) => number} x
 * @property {(price: number) => number} y
 * @property {(y: number) => number} priceAt
 */

/**
 * @typedef {object} Painter what a pane draws besides the library's own series
 * @property {(frame: Frame) => void} [under] drawn below the series
 * @property {(frame: Frame) => void} [over]
 * @property {(from: number, to: number) => Iterable<number>} [prices] what the scale should make room for
 */

/** One pane of the chart. An invisible series anchors its scale, so that it works with no other series. */
export class Pane {
  /** Besides the anchor. The library cannot be asked while it is adding one. */
  hasSeries = false;
  #chart;
  #requestUpdate = () => {};

  /**
   * @param {ChartApi} chart
   * @param {number} lastIndex
   * @param {() => Painter[]} painters
   * @param {() => import("./colors.js").Theme} theme
   */
  constructor(chart, lastIndex, painters, theme) {
    this.#chart = chart;
    this.api = chart.addPane(true);
    this.anchor = this.api.addSeries(LightweightCharts.LineSeries, {
      color: CLEAR,
      lastValueVisible: false,
      priceLineVisible: false,
      crosshairMarkerVisible: false,
      autoscaleInfoProvider: () => this.#priceRange(painters()),
    });
    this.anchor.setData([{ time: lastIndex, value: 1 }]);

    /**
     * @param {"under" | "over"} level
     * @param {import("lightweight-charts").PrimitivePaneViewZOrder} zOrder
     * @returns {import("lightweight-charts").IPrimitivePaneView}
     */
    const view = (level, zOrder) => {
      /** @type {import("lightweight-charts").IPrimitivePaneRenderer["draw"]} */
      const paint = (target) =>
        target.useMediaCoordinateSpace(({ context }) => {
          const frame = new Frame(context, this.scales(), theme());
          for (const painter of painters()) painter[level]?.(frame);
          frame.finish();
        });
      const renderer = level === "under" ? { draw() {}, drawBackground: paint } : { draw: paint };
      return { zOrder: () => zOrder, renderer: () => renderer };
    };
    const views = [view("under", "normal"), view("over", "normal")];
    this.anchor.attachPrimitive({
      attached: ({ requestUpdate }) => (this.#requestUpdate = requestUpdate),
      paneViews: () => views,
    });
  }

  /** @param {Painter[]} painters */
  #priceRange(painters) {
    const range = this.#chart.timeScale().getVisibleLogicalRange();
    if (!range) return null;
    let [minValue, maxValue] = [Infinity, -Infinity];
    for (const painter of painters) {
      for (const price of painter.prices?.(range.from, range.to) ?? []) {
        minValue = Math.min(minValue, price);
        maxValue = Math.max(maxValue, price);
      }
    }
    return minValue <= maxValue ? { priceRange: { minValue, maxValue } } : null;
  }

  /** @returns {Scales} */
  scales() {
    const timeScale = this.#chart.timeScale();
    /** @param {any} index */
    const at = (index) => timeScale.logicalToCoordinate(index) ?? 0;
    const [origin, spacing, width] = [at(0), at(1) - at(0), timeScale.width()];
    return {
      width,
      height: this.api.getHeight(),
      spacing,
      from: -origin / spacing,
      to: (width - origin) / spacing,
      x: (index) => origin + index * spacing,
      y: (price) => this.anchor.priceToCoordinate(price) ?? NaN,
      priceAt: (y) => this.anchor.coordinateToPrice(y) ?? NaN,
    };
  }

  /** Shares of the height that the series leave free. @param {{ top?: number, bottom?: number }} margins */
  setMargins(margins) {
    const scale = this.anchor.priceScale();
    scale.applyOptions({ scaleMargins: { ...scale.options().scaleMargins, ...margins } });
  }

  /** Call after adding series: the painters belong on top of them. */
  redraw() {
    const others = this.api.getSeries().length - 1;
    this.hasSeries = others > 0;
    this.anchor.setSeriesOrder(others);
    this.#requestUpdate();
  }
}

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 7 });

/** The axis format of a pane that does not show prices: 400M, not 400000000.00. @param {number} decimals */
export function amountFormat(decimals) {
  /** @param {number} value */
  const formatter = (value) => (Math.abs(value) < 1e6 ? value.toFixed(decimals) : COMPACT.format(value));
  return { type: /** @type {const} */ ("custom"), formatter, minMove: Number(`1e-${decimals}`) };
}

/**
 * The library takes an axis's format from whichever series comes first, so all of a pane's must agree.
 * @param {number} decimals
 */
export function priceFormat(decimals) {
  return { type: /** @type {const} */ ("price"), precision: decimals, minMove: Number(`1e-${decimals}`) };
}
