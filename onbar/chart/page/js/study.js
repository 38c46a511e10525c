import { cssColor } from "./colors.js";
import { markerPainter, segmentPainter, zonePainter } from "./items.js";
import { layerPainter } from "./layers.js";
import { PlotColumn, fillPainter } from "./plots.js";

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
   */
  constructor(study, pane, market, paintingsOf) {
    const { color, layer, guides = [] } = study;
    const setsScale = study.pane !== "price";
    this.study = study;
    this.columns = (study.plots ?? []).map((plot) => new PlotColumn(plot, market));
    this.#series = this.columns.map((column) => column.addTo(pane));
    this.#removeGuides = guides.map((guide) => addLevel(pane, guide, false));
    const markers = (study.markers ?? []).concat(this.columns.flatMap((column) => column.loneValues(market)));
    /** @type {import("./pane.js").Painter[]} */
    this.painters = [
      { prices: () => guides.map(({ price }) => price) },
      ...(study.fills ?? []).map((fill) => fillPainter(fill, this.columns)),
      zonePainter(study.zones ?? [], color, market, setsScale),
      layerPainter(() => (layer ? paintingsOf(layer) : []), color, market, () => !pane.hasSeries),
      segmentPainter(study.segments ?? [], color, market, setsScale),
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
