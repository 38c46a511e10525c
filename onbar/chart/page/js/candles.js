import { unpackColors } from "./bar_colors.js";
import { ACCENT, DOWN, UP, cssColor } from "./colors.js";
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
  /** The colors that the loaded series have, as JSON. */
  #loadedColors = "";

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

  /** @param {StateScene["chartType"]} chartType @param {PackedColors[]} colorings where several color a bar, the last wins */
  load(chartType, colorings) {
    const { open, high, low, close } = this.#market;
    const colors = JSON.stringify(colorings);
    if (colors !== this.#loadedColors) this.#loaded.clear();
    this.#loadedColors = colors;
    const readers = colorings.map((each) => unpackColors(each, cssColor));
    /** @param {number} index */
    const colorAt = (index) => readers.findLast((read) => read(index))?.(index);
    this.#show(this.#candles, chartType === "candles", (time) => {
      const [bar, color] = [{ time, open: open[time], high: high[time], low: low[time], close: close[time] }, colorAt(time)];
      return color ? { ...bar, color, wickColor: color } : bar;
    });
    // The library colors the stretch that leaves a point.
    this.#show(this.#line, chartType === "line", (time) => ({ time, value: close[time], color: colorAt(time + 1) }));
  }

  /** @param {StateScene} state */
  update({ priceScaleMode, volume }) {
    const hasVolume = volume.enabled && this.#market.volume.some((amount) => amount > 0);
    this.painters = hasVolume ? [volumePainter(this.#market, volume)] : [];
    const { Normal, Logarithmic } = LightweightCharts.PriceScaleMode;
    const [scale, mode] = [this.#pane.anchor.priceScale(), priceScaleMode === "log" ? Logarithmic : Normal];
    // The library fits the scale to the bars whenever it is given a mode, even the one that it has.
    if (mode !== scale.options().mode) scale.applyOptions({ mode });
    this.#pane.setMargins({ bottom: hasVolume ? Math.min(0.3, volume.height + 0.02) : 0.12 });
  }
}
