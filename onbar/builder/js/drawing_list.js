import { cssColor } from "../../chart/page/js/colors.js";
import { el, emptyNote, swatch } from "../../chart/page/js/dom.js";
import { drawingButtons, drawingName } from "./drawing_bar.js";

const TOOLS = /** @type {const} */ (["line", "box"]);

/** Every drawing, even one far from the bars, and the tools that draw by hand. */
export class DrawingList {
  #rows = el("ul", { class: "scroll rows" });
  /** @type {Drawing[]} */
  #drawings = [];
  #chart;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart @param {import("./sketch.js").Sketch} sketch */
  constructor(chart, sketch) {
    this.#chart = chart;
    const hint = el("small", { hidden: true }, "Drag on the chart, or click twice. Esc cancels.");
    const buttons = TOOLS.map((tool) => {
      const onclick = () => sketch.take(sketch.tool === tool ? null : tool);
      return el(
        "button",
        { type: "button", class: "button", "aria-pressed": "false", onclick },
        `Draw a ${tool}`,
      );
    });
    sketch.addEventListener("tool", () => {
      hint.hidden = !sketch.tool;
      buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(TOOLS[at] === sketch.tool)));
    });
    chart.addEventListener("pick", () => this.#markSelected());
    this.element = el(
      "div",
      { class: "column" },
      el("div", { class: "filters tools" }, ...buttons, hint),
      this.#rows,
    );
  }

  /** @param {Drawing[]} drawings */
  show(drawings = this.#drawings) {
    this.#drawings = drawings;
    const rows = drawings.map((each) => this.#row(each));
    this.#rows.replaceChildren(...(rows.length ? rows : [emptyNote("There are no drawings.")]));
    this.#markSelected();
  }

  #markSelected() {
    this.#drawings.forEach(({ id }, at) => {
      this.#rows.children[at].setAttribute("aria-current", String(id === this.#chart.selectedDrawing));
    });
  }

  /** @param {Drawing} drawing */
  #row(drawing) {
    const chart = this.#chart;
    const { market, clock } = chart;
    if (!market) return el("li");
    const { id, color, points } = drawing;
    const ends = [points[0], points[points.length - 1]];
    const places = ends.map(
      ({ timeMs, price }) => `${market.barName(timeMs, clock)} at ${price.toFixed(market.decimals)}`,
    );
    const times = points.map(({ timeMs }) => timeMs);
    const isOutside = Math.max(...times) < market.time[0] || Math.min(...times) > market.time[market.last];
    const facts = `${places.join(" → ")}${isOutside ? " · outside these bars" : ""}`;
    const onclick = () => {
      chart.goTo(times[0], true);
      chart.select(null, id);
      chart.dispatchEvent(new Event("pick"));
    };
    const name = el("strong", {}, drawingName(drawing));
    const link = el("button", { type: "button", title: id, onclick }, name, el("small", {}, facts));
    return el("li", {}, swatch(cssColor(color, 1)), link, ...drawingButtons(drawing));
  }
}
