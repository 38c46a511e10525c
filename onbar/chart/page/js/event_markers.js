import { INTENT_COLORS, cssColor, inkOn } from "./colors.js";

const ARROW = 9;
const STACKED_LABELS = 3;
const LONGEST_STEM = 70;

/**
 * @typedef {object} Label
 * @property {RunEvent} event
 * @property {string} color
 * @property {number} x
 * @property {number} base where the arrow ends
 * @property {number} away 1 for downward, -1 for upward
 */

/** @param {RunEvent} event @param {RunScene} run */
export function eventColor(event, run) {
  return run.eventKinds[event.event]?.color ?? INTENT_COLORS[event.intent];
}

/** The events, each on the bar that emitted it: a long below the low, the others above the high. */
export class EventMarkers {
  /** @type {RunEvent | null} */
  selected = null;
  /** @type {{ event: RunEvent, box: number[] }[]} */
  #drawn = [];
  #markers;
  #market;

  /** @param {RunEvent[]} events @param {RunScene} run @param {import("./market.js").Market} market */
  constructor(events, run, market) {
    this.#market = market;
    this.#markers = events
      .filter((event) => run.eventKinds[event.event]?.paint !== "none")
      .map((event) => ({ event, index: Math.round(market.indexAt(event.bar_time)), color: eventColor(event, run) }));
  }

  /** @param {number} x @param {number} y */
  at(x, y) {
    const hit = this.#drawn.findLast(({ box: [left, top, width, height] }) => {
      return x >= left && x <= left + width && y >= top && y <= top + height;
    });
    return hit?.event ?? null;
  }

  /** @param {import("./frame.js").Frame} frame */
  over(frame) {
    const { scales } = frame;
    const { high, low } = this.#market;
    const visible = this.#markers.filter(({ index }) => index >= scales.from - 1 && index <= scales.to + 1);
    const labelled = visible.length <= scales.width / 16;
    const size = labelled ? ARROW : 6;
    const lastX = new Map();
    /** @type {Label[]} */
    const labels = [];
    this.#drawn = [];
    for (const { event, index, color } of visible) {
      const chosen = event === this.selected;
      const x = scales.x(index);
      if (!labelled && !chosen && x - lastX.get(event.event) < 3) continue;
      lastX.set(event.event, x);
      const away = event.intent === "long" ? 1 : -1;
      const tip = scales.y(away > 0 ? low[index] : high[index]) + 4 * away;
      const base = tip + size * away;
      const half = size * 0.55;
      if (event.intent !== "signal") frame.trace([[x, tip], [x + half, base], [x - half, base]]);
      else frame.trace([[x, tip], [x + half, (tip + base) / 2], [x, base], [x - half, (tip + base) / 2]]);
      frame.fill(cssColor(color));
      this.#drawn.push({ event, box: [x - 7, Math.min(tip, base) - 2, 14, size + 4] });
      if (x < 0 || x > scales.width) continue;
      if (chosen) labels.unshift({ event, color, x, base, away });
      else if (labelled) labels.push({ event, color, x, base, away });
    }
    const placed = labels.flatMap((label) => this.#place(frame, label) ?? []);
    for (const { x, base, box: [, top, , height] } of placed) {
      // The line to the label is dotted and grey, or it could be taken for a wick.
      frame.trace([[Math.floor(x) + 0.5, base], [Math.floor(x) + 0.5, top + height / 2]]);
      frame.stroke(frame.theme.muted, 1, [1, 2]);
    }
    for (const label of placed) this.#write(frame, label);
    if (this.selected) this.#showAnchor(frame, this.selected);
  }

  /** Finds room for a label, if there is any. @param {import("./frame.js").Frame} frame @param {Label} label */
  #place(frame, label) {
    const { scales } = frame;
    const { event, x, base, away } = label;
    const lines = [frame.measure(event.label, 11, 600)];
    if (event.subtitle) lines.push(frame.measure(event.subtitle, 10));
    const width = Math.ceil(Math.max(...lines.map((line) => line.width))) + 12;
    const height = 5 + 13 * lines.length;
    const left = Math.round(Math.max(2, Math.min(scales.width - width - 2, x - width / 2)));
    const clear = away * (this.#edgeOfCandles(scales, left, width, away) - base);
    for (let row = 0; row < STACKED_LABELS; row++) {
      const near = base + away * (3 + Math.max(0, Math.min(LONGEST_STEM, clear)) + row * (height + 3));
      const top = Math.round(Math.max(1, Math.min(scales.height - height - 1, away > 0 ? near : near - height)));
      if (frame.claim(left, top, width, height)) return { ...label, lines, box: [left, top, width, height] };
    }
    return null;
  }

  /**
   * @param {import("./frame.js").Frame} frame
   * @param {Label & { lines: { text: string, font: string }[], box: number[] }} label
   */
  #write(frame, { event, color, lines, box }) {
    const { canvas } = frame;
    const [left, top, width, height] = box;
    canvas.beginPath();
    canvas.roundRect(left, top, width, height, 4);
    frame.fill(cssColor(color, 1));
    if (event === this.selected) frame.stroke(frame.theme.text, 1.5);
    canvas.fillStyle = inkOn(color);
    canvas.textAlign = "center";
    canvas.textBaseline = "middle";
    lines.forEach(({ text, font }, line) => {
      canvas.font = font;
      canvas.fillText(text, left + width / 2, top + 9.5 + 13 * line);
    });
    this.#drawn.push({ event, box });
  }

  /**
   * How far down, or up, the candles reach within a label's width. Beyond that it hides none of them.
   * @param {import("./pane.js").Scales} scales @param {number} left @param {number} width @param {number} away
   */
  #edgeOfCandles({ from, spacing, y }, left, width, away) {
    const market = this.#market;
    const [first, last] = [left, left + width].map((x) => market.nearestBar(from + x / spacing));
    const prices = (away > 0 ? market.low : market.high).subarray(first, last + 1);
    return y(prices.reduce((a, b) => (away > 0 ? Math.min(a, b) : Math.max(a, b))));
  }

  /**
   * The event's price, and a line back to its start. A price off the scale is named at the nearer edge.
   * @param {import("./frame.js").Frame} frame
   * @param {RunEvent} event
   */
  #showAnchor(frame, event) {
    const { x, y, width, height } = frame.scales;
    const [start, end] = [event.start, event.bar_time].map((time) => x(this.#market.indexAt(time)));
    const exact = y(event.price);
    const isOnScale = exact >= 0 && exact <= height;
    const level = isOnScale ? exact : exact < 0 ? 6 : height - 6;
    frame.trace([[Math.max(-10, start), level], [Math.min(width, end), level]]);
    frame.stroke(frame.theme.text, 1, [3, 3]);
    for (const at of [start, end]) frame.handle(at, level, frame.theme.text);
    if (isOnScale || end < 0 || end > width) return;
    const { text } = frame.measure(`${exact < 0 ? "↑" : "↓"} ${event.price.toFixed(this.#market.decimals)}`, 11, 600);
    frame.canvas.textAlign = "right";
    frame.canvas.textBaseline = "middle";
    frame.canvas.fillStyle = frame.theme.text;
    frame.canvas.fillText(text, end - 8, exact < 0 ? level + 9 : level - 9);
  }
}
