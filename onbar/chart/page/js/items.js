import { cssColor, tint } from "./colors.js";
import { dashesOf } from "./frame.js";

const LABELLED_WIDTH = 24;

/**
 * Hlines and ranges, each from its start to its end. One that never ended runs to the edge.
 * @param {Zone[]} given
 * @param {string} defaultColor
 * @param {import("./market.js").Market} market
 * @param {boolean} setsScale on the price pane a far zone must not flatten the candles
 * @param {Stroke} [stroke]
 * @returns {import("./pane.js").Painter}
 */
export function zonePainter(given, defaultColor, market, setsScale, stroke) {
  const isStyled = Boolean(stroke?.width || stroke?.style);
  const zones = given.map(({ start, end, top, bottom, label, color }) => ({
    top,
    bottom,
    label,
    start: market.indexAt(start),
    end: end === null ? Infinity : market.indexAt(end),
    ink: cssColor(color ?? defaultColor, 1),
    edge: cssColor(color ?? defaultColor, top === bottom || isStyled ? undefined : 0.45),
    inside: tint(color ?? defaultColor),
  }));
  /** @param {number} from @param {number} to */
  const between = (from, to) => zones.filter((zone) => zone.start <= to + 1 && zone.end >= from - 1);

  /** @param {import("./pane.js").Scales} scales */
  function* boxes({ from, to, x, y, width, height, spacing }, leastWidth = 0) {
    for (const zone of between(from, to)) {
      if ((zone.end - zone.start + 1) * spacing < leastWidth) continue;
      const top = Math.round(Math.max(-20, y(zone.top)));
      const bottom = Math.round(Math.min(height + 20, y(zone.bottom)));
      if (!(top < height && bottom >= 0)) continue;
      const left = Math.round(Math.max(-2, x(zone.start) - spacing / 2));
      const right = Math.round(Math.min(width + 2, x(zone.end) + spacing / 2));
      yield { zone, left, top, across: Math.max(1, right - left), down: bottom - top };
    }
  }

  return {
    prices: (from, to) => (setsScale ? between(from, to).flatMap((zone) => [zone.top, zone.bottom]) : []),
    under(frame) {
      const { canvas, scales } = frame;
      for (const { zone, left, top, across, down } of boxes(scales)) {
        if (down > 1) {
          canvas.fillStyle = zone.inside;
          canvas.fillRect(left, top, across, down);
        }
        if (isStyled) {
          const width = stroke?.width ?? 1;
          for (const edge of new Set([top, top + down])) {
            const y = edge + (width % 2) / 2;
            frame.trace([[left, y], [left + across, y]]);
            frame.stroke(zone.edge, width, dashesOf(stroke?.style, width));
          }
          continue;
        }
        canvas.fillStyle = zone.edge;
        canvas.fillRect(left, top, across, zone.top === zone.bottom ? 1.5 : 1);
        if (down > 2) canvas.fillRect(left, top + down - 1, across, 1);
      }
    },
    over(frame) {
      for (const { zone, left, top, across, down } of boxes(frame.scales, LABELLED_WIDTH)) {
        // The label goes at the zone's end, since the bars that made the zone crowd its start.
        if (zone.label && across > LABELLED_WIDTH) frame.label(zone.label, zone.ink, left + across - 7, top + (down > 18 ? 10 : -7), 1);
      }
    },
  };
}

/** Each shape's corners, in pixels from the marker's price. An arrow's tip points at that price. */
const MARKER_OUTLINES = new Map([
  ["square", [[-3.5, -3.5], [3.5, -3.5], [3.5, 3.5], [-3.5, 3.5]]],
  ["arrowUp", [[0, 2], [5.5, 8], [2, 8], [2, 13], [-2, 13], [-2, 8], [-5.5, 8]]],
  ["arrowDown", [[0, -2], [5.5, -8], [2, -8], [2, -13], [-2, -13], [-2, -8], [-5.5, -8]]],
]);

/**
 * @param {Marker[]} given
 * @param {string} defaultColor
 * @param {import("./market.js").Market} market
 * @param {boolean} setsScale
 * @returns {import("./pane.js").Painter}
 */
export function markerPainter(given, defaultColor, market, setsScale) {
  const markers = given.map(({ time, price, shape, label, color }) => ({
    price,
    label,
    index: market.indexAt(time),
    outline: MARKER_OUTLINES.get(shape ?? ""),
    labelOffset: shape === "arrowUp" ? 22 : shape === "arrowDown" ? -21 : -13,
    color: cssColor(color ?? defaultColor),
  }));
  /** @param {number} from @param {number} to */
  const between = (from, to) => markers.filter(({ index }) => index >= from - 1 && index <= to + 1);
  return {
    prices: (from, to) => (setsScale ? between(from, to).map(({ price }) => price) : []),
    over(frame) {
      const { scales } = frame;
      // When the chart is zoomed far out, thousands of markers fall on the same few pixels.
      const drawn = new Set();
      for (const { index, price, outline, color, label, labelOffset } of between(scales.from, scales.to)) {
        const [x, y] = [scales.x(index), scales.y(price)];
        const cell = Math.round(x / 3) * 4096 + Math.round(y / 3);
        if (drawn.has(cell)) continue;
        drawn.add(cell);
        if (outline) frame.trace(outline.map(([right, down]) => [x + right, y + down]));
        else frame.circle(x, y, 3.5);
        frame.fill(color);
        if (label && scales.spacing > 0.5) frame.label(label, color, x, y + labelOffset, 0.5);
      }
    },
  };
}

/**
 * @param {Segment[]} given
 * @param {string} defaultColor
 * @param {import("./market.js").Market} market
 * @param {boolean} setsScale
 * @param {Stroke} [stroke]
 * @returns {import("./pane.js").Painter}
 */
export function segmentPainter(given, defaultColor, market, setsScale, stroke) {
  const width = stroke?.width ?? 2;
  const segments = given.map(({ from, to, label, color }) => ({
    label,
    indexes: [market.indexAt(from.time), market.indexAt(to.time)],
    prices: [from.price, to.price],
    color: cssColor(color ?? defaultColor),
  }));
  /** @param {number} from @param {number} to */
  const between = (from, to) =>
    segments.filter(({ indexes: [a, b] }) => Math.min(a, b) <= to && Math.max(a, b) >= from);
  return {
    prices: (from, to) => (setsScale ? between(from, to).flatMap(({ prices }) => prices) : []),
    over(frame) {
      const { scales } = frame;
      for (const { indexes, prices, color, label } of between(scales.from, scales.to)) {
        const [[x1, x2], [y1, y2]] = [indexes.map(scales.x), prices.map(scales.y)];
        frame.trace([[x1, y1], [x2, y2]]);
        frame.stroke(color, width, dashesOf(stroke?.style, width));
        if (label && Math.abs(x2 - x1) > 12) frame.label(label, color, (x1 + x2) / 2, (y1 + y2) / 2 - 9, 0.5);
      }
    },
  };
}
