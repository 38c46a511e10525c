import { cssColor } from "./colors.js";

/**
 * Draws one command, with its pixels passed through `x` and `y`.
 * @param {import("./frame.js").Frame} frame
 * @param {PaintCommand} command
 * @param {(x: number) => number} x
 * @param {(y: number) => number} y
 * @param {string} defaultColor
 */
function replay(frame, command, x, y, defaultColor) {
  const { canvas } = frame;
  const { op, style } = command;
  if (op === "text") {
    canvas.font = `${style.size ?? 11}px ${frame.theme.font}`;
    canvas.textAlign = style.align ?? "left";
    canvas.textBaseline = "alphabetic";
    const color = style.fill ?? style.stroke;
    canvas.fillStyle = color ? cssColor(color) : frame.theme.text;
    canvas.fillText(command.text, x(command.x), y(command.y));
    return;
  }
  if (op === "line") frame.trace([[x(command.x1), y(command.y1)], [x(command.x2), y(command.y2)]]);
  else if (op === "path") frame.trace(command.points.map((point) => [x(point[0]), y(point[1])]));
  else if (op === "circle") frame.circle(x(command.x), y(command.y), Math.abs(command.r));
  else {
    const [left, top] = [x(command.x), y(command.y)];
    canvas.beginPath();
    canvas.rect(left, top, x(command.x + command.w) - left, y(command.y + command.h) - top);
  }
  const filled = op !== "line" && style.fill;
  if (filled) frame.fill(cssColor(filled));
  if ((style.stroke || !filled) && style.width !== 0) {
    frame.stroke(cssColor(style.stroke ?? style.fill ?? defaultColor), style.width ?? 1, style.dash);
  }
}

/** @param {PaintView} view @param {number} y */
function paintedPrice({ priceMin, priceMax, height, logScale }, y) {
  return logScale ? priceMax * (priceMin / priceMax) ** (y / height) : priceMax - (y / height) * (priceMax - priceMin);
}

/** @param {PaintCommand} command @param {PaintView} view */
function spansHeight(command, { height }) {
  if (command.op === "rect") return command.y === 0 && command.h === height;
  return command.op === "line" && Math.min(command.y1, command.y2) === 0 && Math.max(command.y1, command.y2) === height;
}

/**
 * Replays display lists that the sandbox painted. Each pixel is taken back to the bar and price that it
 * stood for, so a painting follows pans, zooms and a log scale.
 * @param {() => Painting[]} paintings of adjoining stretches of bars, oldest first
 * @param {string} defaultColor
 * @param {import("./market.js").Market} market
 * @param {() => boolean} setsScale only where no series does, or each painting would widen the next
 * @returns {import("./pane.js").Painter}
 */
export function layerPainter(paintings, defaultColor, market, setsScale) {
  /** @param {PaintView} view the indexes at its two edges */
  const edges = (view) => [Math.ceil(market.indexAt(view.start)) - 0.5, Math.floor(market.indexAt(view.end)) + 0.5];
  return {
    prices(from, to) {
      const inView = paintings().filter(({ view }) => edges(view)[0] <= to && edges(view)[1] >= from);
      return setsScale() ? inView.flatMap(({ view }) => [view.priceMin, view.priceMax]) : [];
    },
    under(frame) {
      const { canvas, scales } = frame;
      paintings().forEach(({ view, commands }, position, all) => {
        const [left, right] = edges(view).map(scales.x);
        // A shape that spans two stretches is in both lists, so each shows only its own part.
        const clipLeft = position === 0 ? 0 : Math.max(0, Math.round(left));
        const clipRight = position === all.length - 1 ? scales.width : Math.min(scales.width, Math.round(right));
        if (clipLeft >= clipRight) return;
        /** @param {number} painted */
        const x = (painted) => left + (painted / view.width) * (right - left);
        /** @param {number} painted */
        const y = (painted) => scales.y(paintedPrice(view, painted));
        // What was painted from edge to edge, such as a session's shading, stays so on any price scale.
        /** @param {number} painted */
        const stretched = (painted) => (painted / view.height) * scales.height;
        // Text keeps its size, so it would pile up once the painting has shrunk a long way.
        const legible = right - left > view.width / 4;
        canvas.save();
        canvas.beginPath();
        canvas.rect(clipLeft, 0, clipRight - clipLeft, scales.height);
        canvas.clip();
        for (const command of commands) {
          if (legible || command.op !== "text") replay(frame, command, x, spansHeight(command, view) ? stretched : y, defaultColor);
        }
        canvas.restore();
      });
    },
  };
}
