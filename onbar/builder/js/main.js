import { el, pageScene, preferences } from "../../chart/page/js/dom.js";
import { Market } from "../../chart/page/js/market.js";
import { localProblem, showProblems } from "../../chart/page/js/reports.js";
import { Workspace, attribution } from "../../chart/page/js/workspace.js";
import { ChatPanel } from "./chat.js";
import { dataFileButton } from "./data_file.js";
import { downloadButton } from "./download.js";
import { DrawingBar } from "./drawing_bar.js";
import { DrawingList } from "./drawing_list.js";
import { Editor } from "./editor.js";
import { ExplainPanel } from "./explain_panel.js";
import { FlowList } from "./flow_list.js";
import { Header } from "./header.js";
import { HistoryPanel } from "./history_panel.js";
import { Layout } from "./layout.js";
import { LiveCheck, distinctProblems } from "./live_check.js";
import { LogPanel } from "./log_panel.js";
import { ParamsForm } from "./params.js";
import { Repainter } from "./repainter.js";
import { chooseFlow, follow, tell } from "./server.js";
import { Sketch } from "./sketch.js";
import { ViewLink } from "./view_link.js";

/** @type {RunScene} */
const NO_RUN = { status: "ok", events: [], eventKinds: {}, studies: [], problems: [], logs: [], logsDropped: 0 };

/** Hands each part that the server sends to the panel that shows it. */
class Builder {
  /** @type {Parts} the latest of each */
  #parts = {};
  /** @type {Market | null} */
  #market = null;
  /** @type {string | null} */
  #fault = null;
  #problems = el("div", { class: "scroll" });
  #banner = el("button", { type: "button", class: "banner", hidden: true });
  #summary = el("span", { class: "summary" });
  #params = new ParamsForm();
  #chat = new ChatPanel((path) => this.#openFile(path));

  /** @param {BuilderScene} scene */
  constructor({ zone, starter, publish, flow, dataFile }) {
    if (flow) chooseFlow(flow);
    // The user's choice outlasts a reload, and gives way when the server is started with another zone.
    const zoneKey = zone ? `zone.${zone}` : "zone";
    const workspace = (this.workspace = new Workspace(preferences.get(zoneKey) ?? zone ?? "UTC"));
    const { chart } = workspace;
    this.editor = new Editor(starter);
    this.check = new LiveCheck(this.editor, () => this.#showProblems());
    const flows = flow ? new FlowList(flow, () => Object.keys(this.editor.unsavedTexts).length > 0) : undefined;
    this.header = new Header(workspace.controls, { flows: flows?.button, dataFile: dataFile && dataFileButton(dataFile) });
    const sketch = new Sketch(chart);
    this.drawingList = new DrawingList(chart, sketch);
    this.drawingBar = new DrawingBar(chart);
    this.viewLink = new ViewLink(chart);
    this.repainter = new Repainter(chart, () => this.#showProblems());
    this.history = new HistoryPanel(chart, publish);
    workspace.events.filters.append(downloadButton());
    this.logs = new LogPanel(workspace);
    this.explanation = new ExplainPanel(workspace, {
      // Where the two share a place, the explanation is the one that shows.
      onCandle: () => ["Code", "Why"].forEach((title) => this.layout.open(title)),
      annotate: (notes, revision, reveal) => this.editor.annotate(notes, revision, reveal),
      open: (place) => this.#openFile(place.path, place),
    });
    this.layout = new Layout(el("div", { class: "chart-area" }, chart.element, sketch.element, this.drawingBar.element, this.#params.overrides, this.#banner), {
      Chat: this.#chat.element,
      Code: this.editor.element,
      Events: workspace.events.element,
      Params: this.#params.element,
      Problems: this.#problems,
      Logs: this.logs.element,
      History: this.history.element,
      Drawings: this.drawingList.element,
      Why: this.explanation.element,
    });
    workspace.addEventListener("display", (event) => tell("display", /** @type {CustomEvent} */ (event).detail));
    workspace.addEventListener("zone", () => preferences.set(zoneKey, workspace.clock.zone));
    workspace.addEventListener("zone", () => this.#showProblems());
    workspace.addEventListener("zone", () => this.drawingList.show());
    workspace.addEventListener("event", () => this.layout.open("Events"));
    document.body.append(this.header.element, this.layout.element, el("footer", {}, this.#summary, attribution()));
  }

  /** @param {Parts} changed */
  receive(changed) {
    if (changed.market) {
      this.#market = new Market(changed.market);
      this.#parts.run = undefined;
      const synthetic = this.#market.synthetic ? "  ·  Synthetic data" : "";
      this.#summary.textContent = `${this.#market.time.length.toLocaleString("en-US")} bars${synthetic}`;
    }
    const { state, run = NO_RUN } = Object.assign(this.#parts, changed);
    if (changed.status) this.header.show(changed.status);
    if (changed.chat) this.#chat.show(changed.chat);
    if (changed.draft) this.editor.show(changed.draft);
    if (changed.draft) this.history.show(changed.draft.revision, this.#parts.status?.flow ?? "");
    if (changed.run) this.#params.show(changed.run);
    if (changed.run || changed.market) this.repainter.forget();
    if (this.#market && state && (changed.run || changed.state)) {
      this.workspace.show(this.#market, run, state);
      this.viewLink.follow(state, changed.viewport);
      this.drawingBar.show(state.drawings);
      this.drawingList.show(state.drawings);
      this.layout.setCount("Drawings", state.drawings.length);
      this.logs.show(run);
      this.explanation.show(this.#parts.run);
      this.layout.setCount("Events", run.events.length);
      this.layout.setCount("Logs", run.logs.length);
    }
    if (changed.run || changed.draft || changed.market) this.#showProblems();
    this.#showBadge();
  }

  /** @param {string | null} fault */
  setConnection(fault) {
    if (fault === this.#fault) return;
    this.#fault = fault;
    if (!fault) this.check.again();
    this.#showBadge();
    this.#showProblems();
  }

  get #isEmpty() {
    return !Object.keys(this.#parts.draft?.files ?? {}).length;
  }

  #showBadge() {
    const { status, run } = this.#parts;
    if (this.#fault) this.header.setBadge("Not connected", "error");
    else if (this.#isEmpty) this.header.setBadge("No files", "");
    else if (!run || status?.calculating) this.header.setBadge("Calculating…", "busy");
    else if (run.status === "ok") this.header.setBadge(`Revision ${run.revision}`, "good");
    else this.header.setBadge(`Revision ${run.revision} ${run.status === "failed" ? "failed" : "cannot run"}`, "error");
  }

  #showProblems() {
    const { run } = this.#parts;
    const isCurrent = run?.revision === this.editor.revision && !this.#isEmpty;
    const ofRun = run && isCurrent ? [...run.problems, ...this.repainter.problems] : [];
    // A run's places are those of the saved text.
    const edited = this.editor.unsavedTexts;
    const inPlace = ofRun.filter(({ path }) => !Object.hasOwn(edited, path ?? ""));
    const found = distinctProblems([...inPlace, ...this.workspace.problems], this.check.problems ?? []);
    const problems = found.map((each) => localProblem(each, this.workspace.clock));
    // Until the check has caught up with the typing, the marks that are there move with the text.
    if (this.check.problems || !Object.keys(edited).length) {
      showProblems(this.layout, this.#problems, problems, (problem) => this.#openProblem(problem));
      this.editor.mark(problems);
    }

    const first = ofRun.find(({ severity }) => severity === "error");
    const text = this.#fault ?? (first && `${first.path && first.line ? `${first.path}:${first.line}  ` : ""}${first.message}`);
    this.#banner.hidden = !text;
    this.#banner.textContent = text ?? "";
    this.#banner.onclick = first && !this.#fault ? () => this.#openProblem(first) : null;
  }

  /** @param {Problem} problem */
  #openProblem(problem) {
    if (problem.path) this.#openFile(problem.path, problem);
    else this.layout.open("Problems");
  }

  /** @param {string} path @param {Pick<Problem, "line" | "column">} [problem] */
  #openFile(path, problem) {
    this.layout.open("Code");
    this.editor.open(path, problem);
  }
}

export function main() {
  const builder = new Builder(pageScene());
  follow((parts) => builder.receive(parts), (fault) => builder.setConnection(fault));
}
