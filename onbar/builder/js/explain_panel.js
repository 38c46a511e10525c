import { el, emptyNote, iconButton } from "../../chart/page/js/dom.js";
import { ExplainMarks } from "./explain_marks.js";
import { barRows, funnelRows, valuesText } from "./explain_rows.js";
import { LatestAnswer } from "./latest_answer.js";
import { ViewChoice } from "./view_choice.js";

const HINT = "Click a candle to see why it did or did not emit.";

/**
 * The conditions that decided a bar, once for each place. One that turned the bar away comes before the others.
 * @param {BarExplanation} bar
 * @returns {LineNote[]}
 */
function lineNotes(bar) {
  const deciding = bar.events.length ? bar.events.flatMap((event) => event.conditions) : bar.conditions;
  const ordered = deciding.toSorted((a, b) => +a.blocks - +b.blocks);
  const byPlace = new Map(
    ordered.map((each) => [JSON.stringify([each.path, each.line, each.column, each.source]), each]),
  );
  return [...byPlace.values()].map((each) => ({
    ...each,
    text: [`${each.source} is ${each.result}`, valuesText(each)].filter(Boolean).join(": "),
    tone: each.blocks ? "blocked" : "passed",
  }));
}

/** Why the clicked bar did or did not emit; and, on request, the funnel with its near misses. */
export class ExplainPanel {
  /** @type {BarExplanation | string} the answer, or the words that stand in its place */
  #bar = HINT;
  /** @type {Funnel | string} */
  #funnel = "";
  /** @type {PreviewScene | undefined} */
  #run;
  /** @type {import("../../chart/page/js/market.js").Market | null} */
  #market = null;
  /** The user has just chosen a bar, so its deciding line is brought into view. */
  #reveals = false;
  #title = el("strong", {});
  #steps = el(
    "span",
    {},
    el(
      "button",
      { type: "button", class: "tool", "aria-label": "Earlier bar", onclick: () => this.#step(-1) },
      "‹",
    ),
    el(
      "button",
      { type: "button", class: "tool", "aria-label": "Later bar", onclick: () => this.#step(1) },
      "›",
    ),
    iconButton("close", "Close the explanation", () => this.#choose(null)),
  );
  #showsMisses = el("input", { type: "checkbox", onchange: () => this.#askForFunnel() });
  #barList = el("div", { class: "bar" });
  #funnelList = el("div", { class: "funnel" });
  element = el(
    "div",
    { class: "scroll explain" },
    el("header", {}, this.#title, this.#steps),
    this.#barList,
    el("label", { class: "choice" }, this.#showsMisses, "Show the funnel and near misses"),
    this.#funnelList,
  );
  /** @type {LatestAnswer<BarExplanation>} */
  #barAnswers = new LatestAnswer("explain", (answer, fault) => this.#showBar(answer ?? fault));
  /** @type {LatestAnswer<Funnel>} */
  #funnelAnswers = new LatestAnswer("funnel", (answer, fault) => this.#showFunnel(answer ?? fault));
  #chart;
  #marks;
  #page;
  #inView;

  /**
   * @param {import("../../chart/page/js/workspace.js").Workspace} workspace
   * @param {object} page
   * @param {() => void} page.onCandle called after a click on a candle
   * @param {(notes: LineNote[], revision: number, reveal?: LineNote) => void} page.annotate
   * @param {(place: SourcePlace) => void} page.open
   */
  constructor(workspace, page) {
    const chart = (this.#chart = workspace.chart);
    this.#page = page;
    this.#marks = new ExplainMarks(chart);
    this.#inView = new ViewChoice(chart, "Count only the bars in view", () => this.#askForFunnel());
    this.#funnelList.before(this.#inView.element);
    chart.painters.push(this.#marks);
    chart.addEventListener("pick", () => chart.selectedEvent && this.#choose(chart.selectedEvent.bar_time));
    chart.addEventListener("candle", (event) => {
      if (!this.#hasRun) return;
      page.onCandle();
      this.#choose(/** @type {CustomEvent<number>} */ (event).detail);
    });
    chart.element.addEventListener("keydown", ({ key }) => key === "Escape" && this.#choose(null));
    workspace.addEventListener("zone", () => {
      this.#showBar(this.#bar);
      this.#showFunnel(this.#funnel);
    });
    this.#showBar(this.#bar);
  }

  get #hasRun() {
    return Boolean(this.#run && this.#run.status !== "invalid");
  }

  /** A new run is explained at the same bar, so that an edit's effect there shows at once. @param {PreviewScene | undefined} run */
  show(run) {
    const { market } = this.#chart;
    if (run === this.#run && market === this.#market) return;
    const time = market === this.#market ? this.#marks.barTime : null;
    [this.#run, this.#market] = [run, market];
    this.#choose(time, false);
    this.#askForFunnel();
  }

  /** @param {number} bars */
  #step(bars) {
    const [market, time] = [this.#market, this.#marks.barTime];
    if (market && time !== null) this.#choose(market.time[market.nearestBar(market.indexAt(time) + bars)]);
  }

  /** @param {number | null} time */
  #choose(time, byUser = true) {
    this.#marks.barTime = time;
    this.#reveals = byUser;
    this.#chart.redraw();
    this.#barAnswers.ask(time !== null && this.#hasRun ? { time } : null);
    if (time === null) this.#showBar(HINT);
    else this.#showBar(this.#hasRun ? "Replaying…" : "This revision cannot run.");
  }

  #askForFunnel() {
    const wanted = this.#showsMisses.checked && this.#hasRun;
    this.#funnelAnswers.ask(wanted ? { view: this.#inView.range } : null);
    this.#inView.element.hidden = !this.#showsMisses.checked;
    this.#showFunnel(wanted ? "Counting…" : "");
  }

  /** @param {number} time */
  #name(time) {
    return this.#market?.barName(time, this.#chart.clock) ?? "";
  }

  /** @param {BarExplanation | string} bar */
  #showBar(bar) {
    const time = this.#marks.barTime;
    this.#bar = bar;
    this.#title.textContent = time === null ? "" : this.#name(time);
    this.#steps.hidden = time === null;
    if (typeof bar === "string") {
      this.#barList.replaceChildren(emptyNote(bar));
      return this.#page.annotate([], 0);
    }
    this.#barList.replaceChildren(...barRows(bar, this.#page.open));
    const notes = lineNotes(bar);
    const deciding = notes.find(({ tone }) => tone === "blocked") ?? notes.at(-1);
    this.#page.annotate(notes, bar.revision, this.#reveals ? deciding : undefined);
    if (this.#reveals) this.element.scrollTop = 0;
    this.#reveals = false;
  }

  /** @param {Funnel | string} funnel */
  #showFunnel(funnel) {
    this.#funnel = funnel;
    /** @param {number} time */
    const barLink = (time) => {
      const onclick = () => {
        this.#chart.goTo(time, true);
        this.#choose(time);
      };
      return el("button", { type: "button", onclick }, this.#name(time));
    };
    if (typeof funnel === "string") this.#funnelList.replaceChildren(funnel && emptyNote(funnel));
    else this.#funnelList.replaceChildren(...funnelRows(funnel, this.#page.open, barLink));
    this.#marks.nearMisses = (typeof funnel === "string" ? [] : funnel.events).flatMap(
      ({ event, near_misses }) => near_misses.map((miss) => ({ time: miss.bar_time, event })),
    );
    this.#chart.redraw();
  }
}
