import { cssColor } from "../../chart/page/js/colors.js";

const RADIUS = 4.5;

/** On the chart: a band behind the bar that is explained, and a ring over each near miss. */
export class ExplainMarks {
  /** @type {number | null} */
  barTime = null;
  /** @type {{ time: number, event: string }[]} */
  nearMisses = [];
  #chart;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart */
  constructor(chart) {
    this.#chart = chart;
  }

  /** @param {import("../../chart/page/js/frame.js").Frame} frame */
  under({ canvas, scales, theme }) {
    const { market, selectedEvent } = this.#chart;
    // A selected event has a band of its own.
    if (this.barTime === null || !market || selectedEvent?.bar_time === this.barTime) return;
    const width = Math.max(3, scales.spacing);
    canvas.fillStyle = cssColor(theme.muted, 0.18);
    canvas.fillRect(scales.x(market.indexAt(this.barTime)) - width / 2, 0, width, scales.height);
  }

  /** @param {import("../../chart/page/js/frame.js").Frame} frame */
  over(frame) {
    const { market } = this.#chart;
    const { scales, theme } = frame;
    if (!market) return;
    for (const { time, event } of this.nearMisses) {
      const index = Math.round(market.indexAt(time));
      if (index < scales.from || index > scales.to) continue;
      const [x, y] = [scales.x(index), scales.y(market.high[index]) - 2 * RADIUS];
      frame.circle(x, y, RADIUS);
      frame.stroke(theme.text, 1.5, [2, 2]);
      const next = market.time[index + 1];
      // Of neighbouring misses only the last is named, or the names would hide the candles.
      if (this.nearMisses.some((miss) => miss.time === next && miss.event === event)) continue;
      frame.label(`Near ${event}`, theme.muted, x + RADIUS, y - 13, 1);
    }
  }
}
