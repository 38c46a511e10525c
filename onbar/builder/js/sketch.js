import { el } from "../../chart/page/js/dom.js";
import { Drawings } from "../../chart/page/js/drawings.js";
import { ask, messageOf, toast } from "./server.js";

// A press that moves less than this is the first of two clicks, and no drag.
const DRAG_PIXELS = 5;
const DRAFT = { id: "sketch", color: "#2962ff", width: 2, label: null, fill: null, locked: false };

/** Draws a line or a box by a drag, or by two clicks. It fires "tool" when one is taken up or put down. */
export class Sketch extends EventTarget {
  /** Lies over the chart while a tool is held, so that a drag does not pan. */
  element = el("div", { class: "sketch", hidden: true });
  /** @type {"line" | "box" | null} */
  tool = null;
  /** @type {Drawing["points"]} */
  #points = [];
  #start = { x: 0, y: 0 };
  /** @type {import("../../chart/page/js/pane.js").Scales | null} */
  #scales = null;
  #chart;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart */
  constructor(chart) {
    super();
    this.#chart = chart;
    chart.painters.push({ over: (frame) => this.#paint(frame) });
    addEventListener("keydown", ({ key }) => key === "Escape" && this.tool && this.take(null));
    this.element.addEventListener("pointerdown", (event) => {
      const point = this.#pointAt(event);
      if (event.button || !point || this.#points.length || event.offsetY > (this.#scales?.height ?? 0))
        return;
      this.element.setPointerCapture(event.pointerId);
      this.#points = [point, point];
      this.#start = { x: event.offsetX, y: event.offsetY };
    });
    this.element.addEventListener("pointermove", (event) => this.#stretch(event));
    this.element.addEventListener("pointerup", (event) => {
      const moved = Math.hypot(event.offsetX - this.#start.x, event.offsetY - this.#start.y);
      if (this.#stretch(event) && moved >= DRAG_PIXELS) this.#finish();
    });
  }

  /** @param {"line" | "box" | null} tool */
  take(tool) {
    this.tool = tool;
    this.#points = [];
    this.element.hidden = !tool;
    this.#chart.redraw();
    this.dispatchEvent(new Event("tool"));
  }

  /** On a bar, and within the price pane. @param {PointerEvent} event */
  #pointAt({ offsetX, offsetY }) {
    const [scales, { market }] = [this.#scales, this.#chart];
    if (!scales || !market) return null;
    const index = Math.round(scales.from + Math.max(0, Math.min(scales.width, offsetX)) / scales.spacing);
    const price = scales.priceAt(Math.max(0, Math.min(scales.height, offsetY)));
    return { timeMs: market.timeAt(index), price: Number(price.toFixed(market.decimals)) };
  }

  /** @param {PointerEvent} event */
  #stretch(event) {
    const point = this.#points.length ? this.#pointAt(event) : null;
    if (!point) return false;
    this.#points[1] = point;
    this.#chart.redraw();
    return true;
  }

  async #finish() {
    const sketch = { type: this.tool, points: this.#points };
    this.take(null);
    const id = await ask("drawings/add", sketch).catch((error) => toast(messageOf(error)));
    if (!id) return;
    this.#chart.select(null, id);
    this.#chart.element.focus({ preventScroll: true });
    this.#chart.dispatchEvent(new Event("pick"));
  }

  /** @param {import("../../chart/page/js/frame.js").Frame} frame */
  #paint(frame) {
    this.#scales = frame.scales;
    const { market } = this.#chart;
    if (!this.tool || !this.#points.length || !market) return;
    const shapes = new Drawings(
      { drawings: [{ ...DRAFT, type: this.tool, points: this.#points }], priceLines: [] },
      market,
    );
    shapes.selectedId = DRAFT.id;
    shapes.over(frame);
  }
}
