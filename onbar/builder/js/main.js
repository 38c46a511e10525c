import { el, pageScene, preferences } from "../../chart/page/js/dom.js";
import { Market } from "../../chart/page/js/market.js";
import { showProblems } from "../../chart/page/js/reports.js";
import { Workspace, attribution } from "../../chart/page/js/workspace.js";
import { ChatPanel } from "./chat.js";
import { DrawingBar } from "./drawing_bar.js";
import { Editor } from "./editor.js";
import { ExplainPanel } from "./explain_panel.js";
import { Header } from "./header.js";
import { Layout } from "./layout.js";
import { LogPanel } from "./log_panel.js";
import { ParamsForm } from "./params.js";
import { Repainter } from "./repainter.js";
import { ask, follow, messageOf, tell } from "./server.js";
import { ViewLink } from "./view_link.js";

/** @type {RunScene} */
const NO_RUN = { status: "ok", events: [], eventKinds: {}, studies: [], problems: [], logs: [], logsDropped: 0 };

/**
 * Errors first. The run and the checks both report what keeps a draft from linking, so that is listed once.
 * @param {Problem[]} problems
 */
function distinctProblems(problems) {
  const byPlace = new Map(problems.map((each) => [JSON.stringify([each.path, each.line, each.message]), each]));
  return [...byPlace.values()].sort((a, b) => a.severity.localeCompare(b.severity, "en"));
}

/** Hands each part that the server sends to the panel that shows it. */
class Builder {
  /** @type {Parts} the latest of each */
  #parts = {};
  /** @type {Market | null} */
  #market = null;
  /** @type {{ revision: number, problems: Problem[] } | null} from lint and the typechecker */
  #checked = null;
  #checking = false;
  /** @type {string | null} */
  #fault = null;
  #problems = el("div", { class: "scroll" });
  #banner = el("button", { type: "button", class: "banner", hidden: true });
  #summary = el("span", { class: "summary" });
  #params = new ParamsForm();
  #chat = new ChatPanel((path) => this.#openFile(path));

  /** @param {{ zone: string | null, starter: string }} scene */
  constructor({ zone, starter }) {
    const workspace = (this.workspace = new Workspace(zone ?? preferences.get("zone") ?? "UTC"));
    const { chart } = workspace;
    this.editor = new Editor(starter);
    this.header = new Header(workspace.controls);
    this.drawingBar = new DrawingBar(chart);
    this.viewLink = new ViewLink(chart);
    this.repainter = new Repainter(chart, () => this.#showProblems());
    this.logs = new LogPanel(workspace);
    this.explanation = new ExplainPanel(workspace, {
      // Where the two share a place, the explanation is the one that shows.
      onCandle: () => ["Code", "Why"].forEach((title) => this.layout.open(title)),
      annotate: (notes, revision, reveal) => this.editor.annotate(notes, revision, reveal),
      open: (place) => this.#openFile(place.path, place),
    });
    this.layout = new Layout(el("div", { class: "chart-area" }, chart.element, this.drawingBar.element, this.#banner), {
      Chat: this.#chat.element,
      Code: this.editor.element,
      Events: workspace.events.element,
      Params: this.#params.element,
      Problems: this.#problems,
      Logs: this.logs.element,
      Why: this.explanation.element,
    });
    workspace.addEventListener("display", (event) => tell("display", /** @type {CustomEvent} */ (event).detail));
    workspace.addEventListener("zone", () => preferences.set("zone", workspace.clock.zone));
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
    if (changed.run) this.#params.show(changed.run);
    if (changed.run || changed.market) this.repainter.forget();
    if (this.#market && state && (changed.run || changed.state)) {
      this.workspace.show(this.#market, run, state);
      this.viewLink.follow(state, changed.viewport);
      this.drawingBar.show(state.drawings);
      this.logs.show(run);
      this.explanation.show(this.#parts.run);
      this.layout.setCount("Events", run.events.length);
      this.layout.setCount("Logs", run.logs.length);
    }
    if (changed.run || changed.draft || changed.market) this.#showProblems();
    this.#showBadge();
    this.#check();
  }

  /** @param {string | null} fault */
  setConnection(fault) {
    if (fault === this.#fault) return;
    this.#fault = fault;
    this.#showBadge();
    this.#showProblems();
  }

  /** The checks wait for the run, which the user wants to see first. */
  async #check() {
    const { draft, run } = this.#parts;
    if (this.#checking || !draft?.revision || run?.revision !== draft.revision) return;
    if ((this.#checked?.revision ?? 0) >= draft.revision) return;
    this.#checking = true;
    this.#checked = await ask("check").catch((error) => {
      const message = `Lint and the typechecker did not run: ${messageOf(error)}`;
      return { revision: draft.revision, problems: [{ severity: "warning", message }] };
    });
    this.#checking = false;
    this.#showProblems();
    this.#check();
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
    const { draft, run } = this.#parts;
    /** @param {{ revision: number, problems: Problem[] } | null | undefined} source */
    const current = (source) => (source && source.revision === draft?.revision && !this.#isEmpty ? source.problems : []);
    const ofRun = current(run && { revision: run.revision, problems: [...run.problems, ...this.repainter.problems] });
    const problems = distinctProblems([...ofRun, ...current(this.#checked), ...this.workspace.problems]);
    showProblems(this.layout, this.#problems, problems, (problem) => this.#openProblem(problem));
    this.editor.mark(problems);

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
