import { debounced, el } from "../../chart/page/js/dom.js";

const PAUSE_MS = 250;

/** A checkbox that narrows a panel to the bars in view, and reports each change of what it covers. */
export class ViewChoice {
  #box = el("input", { type: "checkbox" });
  #reported = "null";
  #chart;

  /**
   * @param {import("../../chart/page/js/chart_view.js").ChartView} chart
   * @param {string} label
   * @param {() => void} onChange
   */
  constructor(chart, label, onChange) {
    this.#chart = chart;
    this.element = el("label", { class: "choice" }, this.#box, label);
    const report = () => {
      const now = JSON.stringify(this.range);
      if (now === this.#reported) return;
      this.#reported = now;
      onChange();
    };
    this.#box.addEventListener("change", report);
    chart.addEventListener("frame", debounced(report, PAUSE_MS));
  }

  /** The times in view, or null while the box is not ticked. */
  get range() {
    return this.#box.checked ? this.#chart.timeRange : null;
  }
}
