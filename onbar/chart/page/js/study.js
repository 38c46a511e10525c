import { backgroundPainter, unpackColors } from "./bar_colors.js";
import { cssColor } from "./colors.js";
import { fillPainter, sidedFillPainter } from "./fills.js";
import { markerPainter, segmentPainter, zonePainter } from "./items.js";
import { layerPainter } from "./layers.js";
import { CandleColumns, PlotColumn } from "./plots.js";

/**
 * @param {import("./pane.js").Pane} pane
 * @param {PriceLevel} level
 * @param {boolean} labelled
 * @returns {() => void} removes it
 */
export function addLevel({ anchor }, { price, text, color, lineStyle }, labelled) {
  const { Solid, Dotted, Dashed } = LightweightCharts.LineStyle;
  const line = anchor.createPriceLine({
    price,
    title: text ?? "",
    color: cssColor(color),
    lineStyle: { solid: Solid, dotted: Dotted, dashed: Dashed }[lineStyle],
    axisLabelVisible: labelled,
  });
  return () => anchor.removePriceLine(line);
}

/** A study as it stands on the chart. */
export class StudyView {
  #series;
  #removeGuides;

  /**
   * @param {Study} study
   * @param {import("./pane.js").Pane} pane
   * @param {import("./market.js").Market} market
   * @param {(layer: string) => Painting[]} paintingsOf
   * @param {(key: string) => PlotColumn | undefined} lineOf the line of another study
   */
  constructor(study, pane, market, paintingsOf, lineOf) {
    const { color, layer, stroke, fill, background, guides = [] } = study;
    const setsScale = study.pane !== "price";
    this.study = study;
    const plots = (study.plots ?? []).map((plot) => new PlotColumn(plot, market));
    const candles = study.candle && new CandleColumns(study.candle, market);
    /** What the legend reads. */
    this.columns = candles?.columns ?? plots;
    const ownColorAt = unpackColors((fill ?? background ?? study.barColor ?? study.plots?.[0])?.colors);
    /** The study's color on one bar, where its bars differ. @type {import("./bar_colors.js").ColorAt} */
    this.colorAt = candles ? (index) => candles.colorAt(index) : ownColorAt;
    this.#series = (candles ? [candles] : plots).map((each) => each.addTo(pane));
    this.#removeGuides = guides.map((guide) => addLevel(pane, guide, false));
    const markers = (study.markers ?? []).concat(plots.flatMap((column) => column.loneValues(market)));
    /** @type {import("./pane.js").Painter[]} */
    this.painters = [
      { prices: () => guides.map(({ price }) => price) },
      background ? backgroundPainter(background.colors, market) : {},
      fill ? fillPainter(fill, lineOf) : {},
      ...(study.fills ?? []).map((each) => sidedFillPainter(each, plots)),
      ...plots.map((column) => column.painter()),
      zonePainter(study.zones ?? [], color, market, setsScale, stroke),
      layerPainter(() => (layer ? paintingsOf(layer) : []), color, market, () => !pane.hasSeries),
      segmentPainter(study.segments ?? [], color, market, setsScale, stroke),
      markerPainter(markers, color, market, setsScale),
    ];
    // Several lines of one study would bury the price axis in labels.
    if (!setsScale && this.#series.length > 1) {
      for (const series of this.#series) series.applyOptions({ lastValueVisible: false });
    }
  }

  /** @param {boolean} visible */
  setVisible(visible) {
    for (const series of this.#series) series.applyOptions({ visible });
  }

  /** @param {ChartApi} chart */
  remove(chart) {
    for (const series of this.#series) chart.removeSeries(series);
    for (const remove of this.#removeGuides) remove();
  }
}
