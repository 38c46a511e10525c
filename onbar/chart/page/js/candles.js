import { ACCENT, DOWN, UP, cssColor } from "./colors.js";

// Bars of empty future, so that the time axis and the crosshair go on past the last candle.
const FUTURE_BARS = 600;

/**
 * The bars themselves, as candles or a line, with their volume.
 * Loading a long history is the slow part, so a series is loaded when first shown, and after that only hidden.
 */
export class Candles {
  #pane;
  #market;
  #candles;
  #line;
  #volume;
  /** @type {Map<SeriesApi, unknown>} */
  #loadedWith = new Map();

  /** @param {import("./pane.js").Pane} pane @param {import("./market.js").Market} market */
  constructor(pane, market) {
    const { CandlestickSeries, HistogramSeries, LineSeries } = LightweightCharts;
    this.#pane = pane;
    this.#market = market;
    this.#volume = pane.api.addSeries(HistogramSeries, {
      priceScaleId: "volume",
      lastValueVisible: false,
      priceLineVisible: false,
    });
    this.#candles = pane.api.addSeries(CandlestickSeries, {
      upColor: UP,
      downColor: DOWN,
      wickUpColor: UP,
      wickDownColor: DOWN,
      borderVisible: false,
    });
    this.#line = pane.api.addSeries(LineSeries, { color: ACCENT, lineWidth: 2 });
  }

  /**
   * @param {SeriesApi} series
   * @param {unknown} setting falsy hides the series; a new value loads it again
   * @param {(index: number) => any} point
   */
  #show(series, setting, point) {
    series.applyOptions({ visible: Boolean(setting) });
    if (!setting || this.#loadedWith.get(series) === setting) return;
    this.#loadedWith.set(series, setting);
    const { last } = this.#market;
    series.setData(Array.from({ length: last + 1 + FUTURE_BARS }, (_, time) => (time > last ? { time } : point(time))));
  }

  /** @param {StateScene} state */
  update({ chartType, priceScaleMode, volume: { enabled, opacity, height } }) {
    const { open, high, low, close, volume } = this.#market;
    this.#show(this.#candles, chartType === "candles", (time) => {
      return { time, open: open[time], high: high[time], low: low[time], close: close[time] };
    });
    this.#show(this.#line, chartType === "line", (time) => ({ time, value: close[time] }));
    const [up, down] = [cssColor(UP, opacity), cssColor(DOWN, opacity)];
    const hasVolume = enabled && volume.some((amount) => amount > 0);
    this.#show(this.#volume, hasVolume && opacity, (time) => {
      return { time, value: volume[time], color: close[time] < open[time] ? down : up };
    });
    this.#volume.priceScale().applyOptions({ scaleMargins: { top: 1 - height, bottom: 0 } });
    const { Normal, Logarithmic } = LightweightCharts.PriceScaleMode;
    this.#pane.anchor.priceScale().applyOptions({
      mode: priceScaleMode === "log" ? Logarithmic : Normal,
      scaleMargins: { top: 0.14, bottom: hasVolume ? Math.min(0.3, height + 0.02) : 0.12 },
    });
  }
}
