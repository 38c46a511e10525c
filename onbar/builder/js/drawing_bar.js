import { cssColor } from "../../chart/page/js/colors.js";
import { el, iconButton, swatch } from "../../chart/page/js/dom.js";
import { tell } from "./server.js";

/** @param {Drawing} drawing */
export function drawingName({ label, type }) {
  return label ?? type[0].toUpperCase() + type.slice(1);
}

/** Lock and Delete. @param {Drawing} drawing */
export function drawingButtons({ id, locked }) {
  const lock = iconButton(locked ? "lock" : "unlock", locked ? "Unlock" : "Lock", () => tell("drawings/lock", { id, locked: !locked }));
  lock.setAttribute("aria-pressed", String(locked));
  // In a list, a double click's second half would meet the next drawing's button.
  const remove = iconButton("trash", "Delete drawing", ({ detail }) => detail > 1 || tell("drawings/delete", { id }));
  remove.disabled = locked;
  return [lock, remove];
}

/** What the user can do with the selected drawing. */
export class DrawingBar {
  element = el("div", { class: "drawing-bar", role: "toolbar", "aria-label": "Drawing", hidden: true });
  /** @type {Drawing[]} */
  #drawings = [];
  #chart;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart */
  constructor(chart) {
    this.#chart = chart;
    chart.addEventListener("pick", () => this.#draw());
    chart.element.addEventListener("keydown", ({ key }) => {
      const drawing = this.#selected;
      if (drawing && !drawing.locked && (key === "Delete" || key === "Backspace")) tell("drawings/delete", { id: drawing.id });
      if (key !== "Escape") return;
      chart.select(chart.selectedEvent, null);
      this.#draw();
    });
  }

  get #selected() {
    return this.#drawings.find(({ id }) => id === this.#chart.selectedDrawing);
  }

  /** @param {Drawing[]} drawings */
  show(drawings) {
    this.#drawings = drawings;
    this.#draw();
  }

  #draw() {
    const drawing = this.#selected;
    this.element.hidden = !drawing;
    if (!drawing) return;
    const { id, color } = drawing;
    this.element.replaceChildren(swatch(cssColor(color, 1)), el("span", { title: id }, drawingName(drawing)), ...drawingButtons(drawing));
  }
}
