import { debounced, el } from "../../chart/page/js/dom.js";
import { LogList } from "../../chart/page/js/reports.js";
import { LatestAnswer } from "./latest_answer.js";

const PAUSE_MS = 250;

/** The run's logs, which end at the cap on lines; or those of the bars in view, which the server replays. */
export class LogPanel {
  /** @type {RunScene | undefined} */
  #run;
  /** @type {Pick<RunScene, "logs" | "logsDropped"> | null} */
  #replayed = null;
  #askedFor = "";
  #followsView = el("input", { type: "checkbox", onchange: () => this.#refresh() });
  #note = el("small", {});
  /** @type {LatestAnswer<Pick<RunScene, "logs" | "logsDropped">>} */
  #answers = new LatestAnswer("logs", (answer, fault) => {
    this.#replayed = answer ?? { logs: [], logsDropped: 0 };
    this.#draw(fault || (answer?.logsDropped ? "Zoom in to read the rest." : ""));
  });
  #chart;
  #list;

  /** @param {import("../../chart/page/js/workspace.js").Workspace} workspace */
  constructor(workspace) {
    const chart = (this.#chart = workspace.chart);
    this.#list = new LogList((time) => chart.goTo(time, true));
    const choice = el("label", { class: "choice" }, this.#followsView, "Bars in view", this.#note);
    this.#list.element.firstElementChild?.append(choice);
    this.element = this.#list.element;
    const hasMoved = () => this.#followsView.checked && JSON.stringify(chart.timeRange) !== this.#askedFor;
    chart.addEventListener(
      "frame",
      debounced(() => hasMoved() && this.#refresh(), PAUSE_MS),
    );
    workspace.addEventListener("zone", () => this.#draw(this.#note.textContent ?? ""));
  }

  /** @param {RunScene} run */
  show(run) {
    if (run === this.#run) return;
    this.#run = run;
    this.#replayed = null;
    this.#refresh();
  }

  #refresh() {
    const range = this.#chart.timeRange;
    const replays = this.#followsView.checked && range && this.#run?.status !== "invalid";
    this.#askedFor = JSON.stringify(range);
    this.#answers.ask(replays ? range : null);
    if (!replays) this.#replayed = null;
    this.#draw(replays ? "Replaying…" : this.#run?.logsDropped ? "Tick it to read later lines." : "");
  }

  /** @param {string} note */
  #draw(note) {
    const { market, clock } = this.#chart;
    this.#note.textContent = note;
    if (this.#run && market) this.#list.show({ run: { ...this.#run, ...this.#replayed }, market, clock });
  }
}
