import { barsInView, unpackColors } from "./bar_colors.js";
import { cssColor, tint } from "./colors.js";

const FILL_OPACITY = 0.18;

/** @typedef {{ at(index: number): number, isStepped?: boolean }} Edge */

/**
 * Shades between two edges. The stretch that leads to a bar has that bar's color.
 * @param {import("./frame.js").Frame} frame @param {Edge} one @param {Edge} other @param {number} lastBar
 * @param {(index: number, isAbove: boolean) => string | null} colorAt by whether the first edge is above
 */
function shadeBetween({ canvas, scales }, one, other, lastBar, colorAt) {
  const { first, last, stride } = barsInView(scales, lastBar);
  /** One path for each color, since separate shapes would show their seams. @type {Map<string, Path2D>} */
  const areas = new Map();
  /** @param {number} index @param {number} gap @param {number[][]} corners */
  const shade = (index, gap, ...corners) => {
    const color = colorAt(index, gap < 0);
    if (!color) return;
    const area = areas.get(color) ?? new Path2D();
    areas.set(color, area);
    area.moveTo(corners[0][0], corners[0][1]);
    for (const [x, y] of corners) area.lineTo(x, y);
  };
  /** @type {number[] | null} */
  let before = null;
  for (let index = first; index <= last; index += stride) {
    const here = [scales.x(index), scales.y(one.at(index)), scales.y(other.at(index))];
    const isGap = Number.isNaN(here[1] + here[2]);
    if (before && !isGap) {
      const [x0, a0, b0] = before;
      const [x, a, b] = [here[0], one.isStepped ? a0 : here[1], other.isStepped ? b0 : here[2]];
      const [gap0, gap] = [a0 - b0, a - b];
      if (gap0 * gap >= 0) shade(index, gap0 + gap, [x0, a0], [x, a], [x, b], [x0, b0]);
      else {
        const share = gap0 / (gap0 - gap);
        const crossing = [x0 + (x - x0) * share, a0 + (a - a0) * share];
        shade(index, gap0, [x0, a0], crossing, [x0, b0]);
        shade(index, gap, [x, a], crossing, [x, b]);
      }
    }
    before = isGap ? null : here;
  }
  for (const [color, area] of areas) {
    canvas.fillStyle = color;
    canvas.fill(area);
  }
}

/**
 * The shading of one of the chart's indicators: one color where its line is above, another where it is below.
 * @param {Fill} fill
 * @param {import("./plots.js").PlotColumn[]} columns
 * @returns {import("./pane.js").Painter}
 */
export function sidedFillPainter({ plot, against, above, below, opacity }, columns) {
  const other = "level" in against ? { at: () => against.level } : columns[against.plot];
  const [over, under] = [above, below].map((color) => color && cssColor(color, opacity));
  return {
    under: (frame) =>
      shadeBetween(frame, columns[plot], other, columns[plot].last, (_, isAbove) => (isAbove ? over : under)),
  };
}

/**
 * A definition's fill. Its lines are looked up for each frame, since they can be replaced while it stays.
 * @param {Coloring} fill
 * @param {(key: string) => import("./plots.js").PlotColumn | undefined} lineOf
 * @returns {import("./pane.js").Painter}
 */
export function fillPainter({ colors, between }, lineOf) {
  const colorAt = unpackColors(colors, (color) => tint(color, FILL_OPACITY));
  return {
    under(frame) {
      const [one, other] = between.map(lineOf);
      if (one && other) shadeBetween(frame, one, other, one.last, colorAt);
    },
  };
}
