import { barsInView, unpackColors } from "./bar_colors.js";
import { CLEAR, DOWN, UP, cssColor, opacityOf } from "./colors.js";
import { dashesOf } from "./frame.js";
import { unpack } from "./market.js";

/** A column of values placed on the bars. */
export class PlotColumn {
  /** @param {Plot} plot @param {import("./market.js").Market} market */
  constructor(plot, market) {
    this.plot = plot;
    this.values = unpack(plot.values);
    this.first = Math.round(market.indexAt(plot.start));
    this.last = this.first + this.values.length - 1;
    this.style = plot.stroke?.style ?? "solid";
    this.width = plot.stroke?.width ?? plot.width;
    this.isStepped = this.style === "step";
    this.ownColorAt = unpackColors(plot.colors);
    const ownInkAt = unpackColors(plot.colors, cssColor);
    const [above, below] = [UP, DOWN].map((color) =>
      plot.color ? cssColor(plot.color) : cssColor(color, 0.55),
    );
    /** The bar's color as CSS. @param {number} index */
    this.inkAt = (index) => ownInkAt(index) ?? (this.at(index) < 0 ? below : above);
    /** The library has no thin histograms, and it joins the two sides of a gap in steps and restarts dashes at each color. */
    this.isPainted = plot.kind === "histogram" ? Boolean(plot.stroke?.width) : this.style !== "solid";
  }

  /** @param {number} index */
  at(index) {
    return this.values[index - this.first] ?? NaN;
  }

  /** @param {number} index */
  colorAt(index) {
    return this.ownColorAt(index) ?? this.plot.color ?? (this.at(index) < 0 ? DOWN : UP);
  }

  /** A painted plot has an unseen series, for the scale and the last value. @param {import("./pane.js").Pane} pane @returns {SeriesApi} */
  addTo(pane) {
    const hasColumns = this.plot.kind === "histogram" && !this.isPainted;
    const points = [];
    for (let time = Math.max(0, this.first); time <= this.last; time++) {
      const value = this.at(time);
      if (!Number.isFinite(value)) points.push({ time });
      else if (hasColumns || time === this.last) points.push({ time, value, color: this.inkAt(time) });
      // The library would join the two sides of a gap, so the stretch that leads into one is made invisible.
      else if (Number.isNaN(this.at(time + 1))) points.push({ time, value, color: CLEAR });
      // The library colors the stretch that leaves a point, and a bar's color belongs to the one that reaches it.
      else points.push(this.plot.colors ? { time, value, color: this.inkAt(time + 1) } : { time, value });
    }
    const options = {
      color: this.inkAt(-1),
      priceLineVisible: false,
      lastValueVisible: Number.isFinite(this.at(this.last)) && opacityOf(this.colorAt(this.last)) > 0,
    };
    const series = hasColumns
      ? pane.api.addSeries(LightweightCharts.HistogramSeries, options)
      : pane.api.addSeries(LightweightCharts.LineSeries, {
          ...options,
          lineWidth: /** @type {any} */ (this.width),
          lineVisible: !this.isPainted,
          crosshairMarkerVisible: false,
        });
    series.setData(points);
    return series;
  }

  /** @returns {import("./pane.js").Painter} */
  painter() {
    if (!this.isPainted) return {};
    return {
      prices: () => (this.plot.kind === "histogram" ? [0] : []),
      over: (frame) =>
        this.plot.kind === "histogram" || this.style === "points"
          ? this.#paintEach(frame)
          : this.#paintLine(frame),
    };
  }

  /** @param {import("./frame.js").Frame} frame */
  #paintEach(frame) {
    const { x, y } = frame.scales;
    const { first, last, stride } = barsInView(frame.scales, this.last);
    for (let start = first; start <= last; start += stride) {
      let index = start;
      while (index < start + stride - 1 && Number.isNaN(this.at(index))) index++;
      if (Number.isNaN(this.at(index))) continue;
      const top = y(this.at(index));
      if (this.style === "points") {
        frame.circle(x(index), top, this.width);
        frame.fill(this.inkAt(index));
      } else {
        frame.canvas.fillStyle = this.inkAt(index);
        frame.canvas.fillRect(Math.round(x(index) - this.width / 2), top, this.width, y(0) - top);
      }
    }
  }

  /** @param {import("./frame.js").Frame} frame */
  #paintLine(frame) {
    const { x, y } = frame.scales;
    const { first, last, stride } = barsInView(frame.scales, this.last);
    /** Stretches of one color. Each knows how much line lies before it, so that the dashes run on. @type {{ ink: string, points: number[][], offset: number }[]} */
    const runs = [];
    let [length, isJoined] = [0, false];
    /** @param {number[]} from @param {number[]} to @param {string} ink */
    const extend = (from, to, ink) => {
      if (isJoined && runs[runs.length - 1].ink === ink) runs[runs.length - 1].points.push(to);
      else runs.push({ ink, points: [from, to], offset: length });
      length += Math.hypot(to[0] - from[0], to[1] - from[1]);
      isJoined = true;
    };
    for (let index = first + stride; index <= last; index += stride) {
      const [from, to] = [index - stride, index].map((bar) => [x(bar), y(this.at(bar))]);
      if (Number.isNaN(from[1] + to[1])) isJoined = false;
      else if (!this.isStepped) extend(from, to, this.inkAt(index));
      else {
        extend(from, [to[0], from[1]], this.inkAt(index - stride));
        extend([to[0], from[1]], to, this.inkAt(index));
      }
    }
    frame.canvas.lineJoin = "round";
    frame.canvas.lineCap = "butt";
    for (const { ink, points, offset } of runs) {
      frame.canvas.lineDashOffset = offset;
      frame.trace(points);
      frame.stroke(ink, this.width, dashesOf(this.style, this.width));
    }
    frame.canvas.lineDashOffset = 0;
  }

  /**
   * A value with a gap on both sides makes no line, so it gets a dot.
   * @returns {Marker[]}
   * @param {import("./market.js").Market} market
   */
  loneValues(market) {
    const lone = [];
    for (
      let index = this.first;
      this.plot.kind === "line" && this.style !== "points" && index <= this.last;
      index++
    ) {
      const price = this.at(index);
      if (Number.isFinite(price) && Number.isNaN(this.at(index - 1)) && Number.isNaN(this.at(index + 1))) {
        lone.push({
          time: market.timeAt(index),
          price,
          shape: null,
          label: null,
          color: this.colorAt(index),
        });
      }
    }
    return lone;
  }
}

/** A definition's own candles. */
export class CandleColumns {
  /** @param {Plot[]} plots open, high, low and close @param {import("./market.js").Market} market */
  constructor(plots, market) {
    this.columns = plots.map((plot) => new PlotColumn(plot, market));
  }

  /** @param {number} index */
  colorAt(index) {
    const [open, , , close] = this.columns;
    return close.ownColorAt(index) ?? close.plot.color ?? (close.at(index) < open.at(index) ? DOWN : UP);
  }

  /** @param {import("./pane.js").Pane} pane @returns {SeriesApi} */
  addTo(pane) {
    const { last } = this.columns[0];
    const points = Array.from({ length: last + 1 }, (_, time) => {
      const prices = this.columns.map((column) => column.at(time));
      if (Number.isNaN(prices[0])) return { time };
      const color = cssColor(this.colorAt(time));
      // Four separately smoothed prices can be in any order, so the wick spans them all.
      return {
        time,
        open: prices[0],
        high: Math.max(...prices),
        low: Math.min(...prices),
        close: prices[3],
        color,
        wickColor: color,
      };
    });
    const options = {
      borderVisible: false,
      priceLineVisible: false,
      lastValueVisible: "close" in points[last],
    };
    const series = pane.api.addSeries(LightweightCharts.CandlestickSeries, options);
    series.setData(points);
    return series;
  }
}
