import { DOWN, UP, cssColor } from "./colors.js";

/**
 * Volume along the foot of the price pane. Where several bars share a pixel, the largest shows.
 * As a series of the library's it would take as long to load as the candles do.
 * @param {import("./market.js").Market} market
 * @param {StateScene["volume"]} settings
 * @returns {import("./pane.js").Painter}
 */
export function volumePainter(market, { opacity, height: share }) {
  const { open, close, volume } = market;
  const [up, down] = [cssColor(UP, opacity), cssColor(DOWN, opacity)];
  return {
    under({ canvas, scales: { from, to, x, spacing, height } }) {
      const stride = Math.ceil(1 / spacing);
      const [first, last] = [market.nearestBar(from), market.nearestBar(to)];
      const shown = [];
      for (let start = first - (first % stride); start <= last; start += stride) {
        let largest = start;
        for (let index = start + 1; index < start + stride; index++) if (volume[index] > volume[largest]) largest = index;
        shown.push({ start, largest });
      }
      const most = Math.max(...shown.map(({ largest }) => volume[largest]));
      for (const { start, largest } of shown) {
        const [left, right] = [Math.round(x(start - 0.5)), Math.round(x(start + stride - 0.5))];
        const tall = Math.ceil((Math.max(0, volume[largest]) / most) * share * height);
        canvas.fillStyle = close[largest] < open[largest] ? down : up;
        canvas.fillRect(left + (spacing > 3 ? 1 : 0), height - tall, right - left - (spacing > 3 ? 1 : 0), tall);
      }
    },
  };
}
