import { ACCENT, DOWN, UP } from "./colors.js";
import { volumePainter } from "./volume.js";

// Bars of empty future, so that the time axis and the crosshair go on past the last candle.
const FUTURE_BARS = 600;

/**
 * The bars themselves, as candles or a line, with their volume.
 * Loading a long history is the slow part, so a series is loaded when first shown, and after that only hidden.
 */
export class Candles {
  /** @type {import("./pane.js").Painter[]} */
  painters = [];
  #pane;
  #market;
  #candles;
  #line;
  /** @type {Set<SeriesApi>} */
  #loaded = new Set();

  /** @param {import("./pane.js").Pane} pane @param {import("./market.js").Market} market */
  constructor(pane, market) {
    const { CandlestickSeries, LineSeries } = LightweightCharts;
    this.#pane = pane;
    this.#market = market;
    this.#candles = pane.api.addSeries(CandlestickSeries, {
      upColor: UP,
      downColor: DOWN,
      wickUpColor: UP,
      wickDownColor: DOWN,
      borderVisible: false,
    });
    this.#line = pane.api.addSeries(LineSeries, { color: ACCENT, lineWidth: 2 });
  }

  /** @param {SeriesApi} series @param {boolean} visible @param {(index: number) => any} point */
  #show(series, visible, point) {
    series.applyOptions({ visible });
    if (!visible || this.#loaded.has(series)) return;
    this.#loaded.add(series);
    const { last } = this.#market;
    series.setData(Array.from({ length: last + 1 + FUTURE_BARS }, (_, time) => (time > last ? { time } : point(time))));
  }

  /** @param {StateScene} state */
  update({ chartType, priceScaleMode, volume }) {
    const { open, high, low, close } = this.#market;
    this.#show(this.#candles, chartType === "candles", (time) => {
      return { time, open: open[time], high: high[time], low: low[time], close: close[time] };
    });
    this.#show(this.#line, chartType === "line", (time) => ({ time, value: close[time] }));
    const hasVolume = volume.enabled && this.#market.volume.some((amount) => amount > 0);
    this.painters = hasVolume ? [volumePainter(this.#market, volume)] : [];
    const { Normal, Logarithmic } = LightweightCharts.PriceScaleMode;
    this.#pane.anchor.priceScale().applyOptions({
      mode: priceScaleMode === "log" ? Logarithmic : Normal,
      scaleMargins: { top: 0.14, bottom: hasVolume ? Math.min(0.3, volume.height + 0.02) : 0.12 },
    });
  }
}
