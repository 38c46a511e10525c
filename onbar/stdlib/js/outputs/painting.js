// Runs a layer's `layout` and `paint` for one view, and records what they draw.

import {
  checkChoice,
  checkColor,
  checkFields,
  checkFinite,
  checkText,
  fieldSet,
  wrong,
} from "../context/arguments.js";
import { splitRequest } from "../context/history.js";
import { declared } from "../declarations/declarations.js";
import { paramValues } from "../declarations/params.js";
import { checkBudget, restartBudget } from "../engine/budget.js";
import { halted, overLimit, problemOf } from "../engine/faults.js";
import { limits, run } from "../engine/state.js";
import { firstPassing } from "../time/schedules.js";

/**
 * @typedef {object} Frame
 * @property {string} outputId
 * @property {number} width
 * @property {number} height
 * @property {number} priceMin
 * @property {number} priceMax
 * @property {boolean} logScale
 * @property {number} barMs
 * @property {number} count
 * @property {object[]} data
 */

const STYLE_FIELDS = fieldSet("stroke", "fill", "width", "dash", "size", "align");
const ALIGNMENTS = ["left", "center", "right"];

/** @param {string} what @param {unknown} value @returns {number} */
function checkPixels(what, value) {
  if (checkFinite(what, value) >= 0 && Number(value) <= 1000) return Number(value);
  throw wrong(what, "from 0 to 1000 pixels", value);
}

/** @param {unknown} dash */
function checkDash(dash) {
  if (!Array.isArray(dash) || dash.length > 8)
    throw wrong("style.dash", "a list of up to 8 lengths, such as [4, 2]", dash);
  return Array.from({ length: Math.min(dash.length, 8) }, (_, index) =>
    checkPixels("each of style.dash", dash[index]),
  );
}

/** @param {unknown} style */
function checkStyle(style) {
  if (style === undefined) return {};
  const { stroke, fill, width, dash, size, align } = checkFields("a style", style, STYLE_FIELDS);
  /** @type {Record<string, unknown>} */
  const checked = {};
  if (stroke !== undefined) checked.stroke = checkColor("style.stroke", stroke);
  if (fill !== undefined) checked.fill = checkColor("style.fill", fill);
  if (width !== undefined) checked.width = checkPixels("style.width", width);
  if (dash !== undefined) checked.dash = checkDash(dash);
  if (size !== undefined) checked.size = checkPixels("style.size", size);
  if (align !== undefined) checked.align = checkChoice("style.align", align, ALIGNMENTS);
  return checked;
}

function displayList() {
  const list = { commands: /** @type {unknown[][]} */ ([]), not_finite: 0 };
  let used = 0;
  /** @param {number} count */
  function spend(count) {
    if ((used += count) <= limits.paint_commands) return;
    throw overLimit(
      "paint_commands",
      "the layer draws too many shapes and points",
      "draw only what is in view, more coarsely",
    );
  }
  /** @param {string} op @param {unknown[]} numbers @param {string | null} text @param {unknown} style */
  function add(op, numbers, text, style) {
    spend(1);
    const look = checkStyle(style);
    if (numbers.every(Number.isFinite)) return void list.commands.push([op, numbers, text, look]);
    const other = numbers.findIndex((number) => typeof number !== "number");
    if (other >= 0) throw wrong(`each coordinate of g.${op}`, "a number", numbers[other]);
    list.not_finite++;
  }
  /** @type {Record<string, (...values: any[]) => void>} */
  const g = {
    line: (x1, y1, x2, y2, style) => add("line", [x1, y1, x2, y2], null, style),
    rect: (x, y, w, h, style) => add("rect", [x, y, w, h], null, style),
    circle(x, y, r, style) {
      if (typeof r === "number" && r < 0) throw wrong("the radius of g.circle", "0 or more", r);
      add("circle", [x, y, r], null, style);
    },
    path(points, style) {
      if (!Array.isArray(points))
        throw wrong("the points of g.path", "a list such as [[x, y], [x, y]]", points);
      const count = points.length;
      spend(count);
      const numbers = [];
      for (let index = 0; index < count; index++) numbers.push(points[index]?.[0], points[index]?.[1]);
      add("path", numbers, null, style);
    },
    text: (x, y, text, style) =>
      add("text", [x, y], checkText("the text of g.text", text, "label_chars"), style),
  };
  return { g: Object.freeze(g), list };
}

/** @param {Frame} frame @param {Map<string, Float64Array>} columns */
function viewOf({ width, height, priceMin, priceMax, logScale, barMs, count, data }, columns) {
  const names = ["time", "open", "high", "low", "close", "volume"];
  const [time, open, high, low, close, volume] = names.map(
    (name) => /** @type {Float64Array} */ (columns.get(name)),
  );
  const times = Array.from(time);
  const scale = logScale ? Math.log : Number;
  const [top, bottom] = [scale(priceMax), scale(priceMin)];
  return Object.freeze({
    width,
    height,
    from: times[0],
    to: times[count - 1],
    priceMin,
    priceMax,
    bars: times.map((_, i) => ({
      time: time[i],
      open: open[i],
      high: high[i],
      low: low[i],
      close: close[i],
      volume: volume[i],
    })),
    data,
    params: paramValues,
    /** Bars are evenly spaced, whatever gaps lie between them. @param {number} at */
    x(at) {
      const index = Math.max(firstPassing(times, (other) => other > at) - 1, 0);
      const isBetween = at >= times[0] && index < count - 1;
      const step = isBetween ? times[index + 1] - times[index] : barMs;
      return ((index + (at - times[index]) / step + 0.5) * width) / count;
    },
    y: (/** @type {number} */ price) => ((top - scale(price)) / (top - bottom)) * height,
  });
}

/** @param {string} request @param {Uint8Array} data As `splitRequest` takes them. */
export function paintFrame(request, data) {
  const [head, columns] = splitRequest(request, data);
  /** @type {Frame} */
  const frame = JSON.parse(head);
  const { layout, paint } = /** @type {{ layout: Function, paint: Function }} */ (
    declared.outputs.get(frame.outputId)
  );
  const view = viewOf(frame, columns);
  const { g, list } = displayList();
  restartBudget();
  const clock = [run.host.cpuSeconds()];
  let problem = null;
  try {
    const laidOut = layout(view);
    clock.push(run.host.cpuSeconds());
    paint(g, laidOut, view);
  } catch (thrown) {
    problem = problemOf(thrown);
  }
  const end = run.host.cpuSeconds();
  checkBudget(false);
  const [start, middle = end] = clock;
  return { ...list, layout_seconds: middle - start, paint_seconds: end - middle, problem: halted ?? problem };
}
