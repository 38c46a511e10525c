import { debounced } from "../../chart/page/js/dom.js";
import { ask, messageOf } from "./server.js";

const SETTLE_MS = 80;

/**
 * Has the server paint each layer for the view. Until it has, the last painting moves with the chart.
 * Only one request is open at a time, however fast the user pans.
 */
export class Repainter {
  /** @type {Map<string, Problem[]>} by layer */
  #problems = new Map();
  /** @type {Map<string, string>} by layer, the view that it was last painted for */
  #painted = new Map();
  #busy = false;
  #chart;
  #onProblems;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart @param {() => void} onProblems */
  constructor(chart, onProblems) {
    this.#chart = chart;
    this.#onProblems = onProblems;
    this.soon = debounced(() => this.#repaint(), SETTLE_MS);
    // A frame is drawn for a pan or a zoom, and also for a dragged price axis or a resized pane.
    chart.addEventListener("frame", this.soon);
  }

  get problems() {
    return [...this.#problems.values()].flat();
  }

  /** Drops the paintings, since a new run's layers may paint something else. */
  forget() {
    this.#painted = new Map();
    this.#problems = new Map();
    this.soon();
  }

  async #repaint() {
    const [painted, problems] = [this.#painted, this.#problems];
    const stale = this.#chart.layerViews().filter(({ layer, view }) => painted.get(layer) !== JSON.stringify(view));
    if (this.#busy || !stale.length) return;
    this.#busy = true;
    for (const { layer, view } of stale) {
      painted.set(layer, JSON.stringify(view));
      const answer = await ask("paint", { layer, ...view }).catch((error) => {
        const message = `The layer "${layer}" could not be painted: ${messageOf(error)}`;
        return { problems: [{ severity: "warning", message }] };
      });
      if (painted !== this.#painted) break;
      if (!answer) continue;
      this.#chart.setPaintings(layer, answer.painting ? [answer.painting] : []);
      const changed = answer.problems.length || problems.get(layer)?.length;
      problems.set(layer, answer.problems);
      if (changed) this.#onProblems();
    }
    this.#busy = false;
    this.soon();
  }
}
