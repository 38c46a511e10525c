import { el } from "../../chart/page/js/dom.js";
import { LogList } from "../../chart/page/js/reports.js";
import { LatestAnswer } from "./latest_answer.js";
import { ViewChoice } from "./view_choice.js";

/** The run's logs, which end at the cap on lines; or those of the bars in view, which the server replays. */
export class LogPanel {
  /** @type {RunScene | undefined} */
  #run;
  /** @type {Pick<RunScene, "logs" | "logsDropped"> | null} */
  #replayed = null;
  #note = el("small", { class: "choice" });
  /** @type {LatestAnswer<Pick<RunScene, "logs" | "logsDropped">>} */
  #answers = new LatestAnswer("logs", (answer, fault) => {
    this.#replayed = answer ?? { logs: [], logsDropped: 0 };
    this.#draw(fault || (answer?.logsDropped ? "Zoom in to read the rest." : ""));
  });
  #chart;
  #list;
  #inView;

  /** @param {import("../../chart/page/js/workspace.js").Workspace} workspace */
  constructor(workspace) {
    const chart = (this.#chart = workspace.chart);
    this.#list = new LogList((time) => chart.markBar(time));
    this.#inView = new ViewChoice(chart, "Bars in view", () => this.#refresh());
    this.element = this.#list.element;
    this.element.firstElementChild?.append(this.#inView.element, this.#note);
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
    const range = this.#inView.range;
    const replays = range && this.#run?.status !== "invalid";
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
