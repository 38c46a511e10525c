import { cssColor, tint } from "./colors.js";

const GRAB_PIXELS = 6;

/** @param {number} x @param {number} y @param {number[]} from @param {number[]} to */
function distanceToSegment(x, y, [x1, y1], [x2, y2]) {
  const [across, down] = [x2 - x1, y2 - y1];
  const along = Math.max(0, Math.min(1, ((x - x1) * across + (y - y1) * down) / (across ** 2 + down ** 2) || 0));
  return Math.hypot(x - x1 - along * across, y - y1 - along * down);
}

/** The chart state's lines, boxes and arrowed paths. */
export class Drawings {
  /** @type {string | null} */
  selectedId = null;
  #shapes;
  #levels;
  #market;

  /** @param {Pick<StateScene, "drawings" | "priceLines">} state @param {import("./market.js").Market} market */
  constructor({ drawings, priceLines }, market) {
    this.#market = market;
    this.#levels = priceLines.map(({ price }) => price);
    this.#shapes = drawings.map((drawing) => ({
      drawing,
      points: drawing.points.map(({ timeMs, price }) => ({ index: market.indexAt(timeMs), price })),
    }));
  }

  /** The furthest index that a drawing reaches. */
  get reach() {
    return Math.max(-Infinity, ...this.#shapes.map(({ points }) => Math.max(...points.map(({ index }) => index))));
  }

  /**
   * The scale makes room for a target near the candles, but not for one so far off that it would flatten them.
   * @param {number} from @param {number} to
   */
  prices(from, to) {
    const inView = this.#shapes.flatMap(({ points }) => points).filter(({ index }) => index >= from && index <= to);
    const wanted = [...this.#levels, ...inView.map(({ price }) => price)];
    if (!wanted.length) return [];
    const market = this.#market;
    let [low, high] = [Infinity, -Infinity];
    for (let index = market.nearestBar(from), last = market.nearestBar(to); index <= last; index++) {
      low = Math.min(low, market.low[index]);
      high = Math.max(high, market.high[index]);
    }
    return wanted.filter((price) => price >= low - (high - low) && price <= high + (high - low));
  }

  /** @param {import("./pane.js").Scales} scales */
  #outlines({ x, y }) {
    return this.#shapes.map(({ drawing, points }) => {
      const pixels = points.map(({ index, price }) => [x(index), y(price)]);
      const [[x1, y1], [x2, y2]] = pixels;
      const outline = drawing.type === "box" ? [[x1, y1], [x2, y1], [x2, y2], [x1, y2], [x1, y1]] : pixels;
      return { drawing, outline };
    });
  }

  /**
   * The drawing at a pixel. An outline wins over the inside of a box.
   * @param {number} x @param {number} y @param {import("./pane.js").Scales} scales
   */
  at(x, y, scales) {
    const shapes = this.#outlines(scales);
    const touched = shapes.findLast(({ outline }) =>
      outline.slice(1).some((point, before) => distanceToSegment(x, y, outline[before], point) <= GRAB_PIXELS),
    );
    const around = shapes.findLast(({ drawing, outline: [near, , far] }) => {
      return drawing.type === "box" && (x - near[0]) * (x - far[0]) < 0 && (y - near[1]) * (y - far[1]) < 0;
    });
    return (touched ?? around)?.drawing ?? null;
  }

  /** @param {import("./frame.js").Frame} frame */
  over(frame) {
    frame.canvas.lineJoin = "round";
    for (const { drawing, outline } of this.#outlines(frame.scales)) {
      const color = cssColor(drawing.color);
      frame.trace(outline);
      if (drawing.type === "box") frame.fill(tint(drawing.fill ?? drawing.color));
      frame.stroke(color, drawing.width);
      if (drawing.type === "path") {
        const [x, y] = outline[outline.length - 1];
        const [fromX, fromY] = outline.findLast((point) => point[0] !== x || point[1] !== y) ?? [x - 1, y];
        const [angle, length] = [Math.atan2(fromY - y, fromX - x), 8 + 2 * drawing.width];
        /** @param {number} turn */
        const barb = (turn) => [x + length * Math.cos(angle + turn), y + length * Math.sin(angle + turn)];
        frame.trace([barb(0.4), [x, y], barb(-0.4), barb(0.4)]);
        frame.fill(color);
        frame.stroke(color, drawing.width);
      }
      if (drawing.id === this.selectedId) for (const [x, y] of outline) frame.handle(x, y, color);
    }
  }
}
