import { CLEAR, DOWN, UP, cssColor } from "./colors.js";
import { unpack } from "./market.js";

/** A column of values placed on the bars. */
export class PlotColumn {
  /** @param {Plot} plot @param {import("./market.js").Market} market */
  constructor(plot, market) {
    this.plot = plot;
    this.values = unpack(plot.values);
    this.first = Math.round(market.indexAt(plot.start));
    this.last = this.first + this.values.length - 1;
  }

  /** @param {number} index */
  at(index) {
    return this.values[index - this.first] ?? NaN;
  }

  /** @param {number} value */
  colorOf(value) {
    return this.plot.color ?? (value < 0 ? DOWN : UP);
  }

  /** @param {import("./pane.js").Pane} pane @returns {SeriesApi} */
  addTo(pane) {
    const { kind, color, width } = this.plot;
    const points = [];
    const [above, below] = [1, -1].map((sign) => cssColor(this.colorOf(sign), color ? undefined : 0.55));
    for (let time = Math.max(0, this.first); time <= this.last; time++) {
      const value = this.at(time);
      if (!Number.isFinite(value)) points.push({ time });
      else if (kind === "histogram") points.push({ time, value, color: value < 0 ? below : above });
      // The library would join the two sides of a gap, so the stretch that leads into one is made invisible.
      else if (time < this.last && Number.isNaN(this.at(time + 1))) points.push({ time, value, color: CLEAR });
      else points.push({ time, value });
    }
    const options = { color: above, priceLineVisible: false, lastValueVisible: Number.isFinite(this.at(this.last)) };
    const series =
      kind === "histogram"
        ? pane.api.addSeries(LightweightCharts.HistogramSeries, options)
        : pane.api.addSeries(LightweightCharts.LineSeries, {
            ...options,
            lineWidth: /** @type {any} */ (width),
            crosshairMarkerVisible: false,
          });
    series.setData(points);
    return series;
  }

  /**
   * A value with a gap on both sides makes no line, so it gets a dot.
   * @returns {Marker[]}
   * @param {import("./market.js").Market} market
   */
  loneValues(market) {
    const lone = [];
    for (let index = this.first; this.plot.kind === "line" && index <= this.last; index++) {
      const price = this.at(index);
      if (Number.isFinite(price) && Number.isNaN(this.at(index - 1)) && Number.isNaN(this.at(index + 1))) {
        lone.push({ time: market.timeAt(index), price, shape: null, label: null, color: this.plot.color });
      }
    }
    return lone;
  }
}

/**
 * Shades between two lines: one color where the first is above, another where it is below.
 * @param {Fill} fill
 * @param {PlotColumn[]} columns
 * @returns {import("./pane.js").Painter}
 */
export function fillPainter({ plot, against, above, below, opacity }, columns) {
  const column = columns[plot];
  /** @param {number} index */
  const other = (index) => ("level" in against ? against.level : columns[against.plot].at(index));
  return {
    under({ canvas, scales }) {
      const stride = Math.max(1, Math.floor(1 / scales.spacing));
      const areas = [new Path2D(), new Path2D()];
      /** @param {number} gap @param {number[][]} corners */
      const shade = (gap, ...corners) => {
        const area = areas[gap < 0 ? 0 : 1];
        area.moveTo(corners[0][0], corners[0][1]);
        for (const [x, y] of corners) area.lineTo(x, y);
      };
      /** @type {number[] | null} */
      let before = null;
      const first = Math.max(0, Math.floor(scales.from / stride) * stride);
      for (let index = first; index <= Math.min(column.last, scales.to + stride); index += stride) {
        const [x, a, b] = [scales.x(index), scales.y(column.at(index)), scales.y(other(index))];
        if (before && !Number.isNaN(a + b)) {
          const [x0, a0, b0] = before;
          const [gap0, gap] = [a0 - b0, a - b];
          if (gap0 * gap >= 0) shade(gap0 + gap, [x0, a0], [x, a], [x, b], [x0, b0]);
          else {
            const share = gap0 / (gap0 - gap);
            const crossing = [x0 + (x - x0) * share, a0 + (a - a0) * share];
            shade(gap0, [x0, a0], crossing, [x0, b0]);
            shade(gap, [x, a], crossing, [x, b]);
          }
        }
        before = Number.isNaN(a + b) ? null : [x, a, b];
      }
      [above, below].forEach((color, side) => {
        if (!color) return;
        canvas.fillStyle = cssColor(color, opacity);
        canvas.fill(areas[side]);
      });
    },
  };
}
