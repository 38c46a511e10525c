import { el, emptyNote, matchCount } from "./dom.js";

const UTC_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z/g;

/** The run's `ctx.log` lines. */
export class LogList {
  #search = el("input", { type: "search", placeholder: "Filter logs", "aria-label": "Filter logs" });
  #lines = el("div", { class: "scroll logs" });
  /** @type {import("./event_list.js").RunContent | null} */
  #content = null;
  #goTo;
  #matches = el("span", { class: "matches", "aria-live": "polite" });
  element = el("div", { class: "column" }, el("div", { class: "filters" }, this.#search, this.#matches), this.#lines);

  /** @param {(time: number) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
    this.#search.addEventListener("input", () => this.#content && this.show(this.#content));
  }

  /** @param {import("./event_list.js").RunContent} content */
  show(content) {
    this.#content = content;
    const { run, market, clock } = content;
    const wanted = this.#search.value.toLowerCase();
    const lines = run.logs
      .filter(({ bar_time: time, message }) => {
        return `${time === null ? "" : market.barName(time, clock)} ${message}`.toLowerCase().includes(wanted);
      })
      .map(({ bar_time: time, message }) => {
        const stamp = time !== null && el("button", { type: "button", onclick: () => this.#goTo(time) }, market.barName(time, clock));
        return el("div", {}, stamp, el("span", {}, message));
      });
    this.#matches.textContent = wanted ? matchCount(lines.length, run.logs.length) : "";
    const none = run.logs.length ? "No line matches the filter." : "Lines written with ctx.log appear here.";
    this.#lines.replaceChildren(...(lines.length ? lines : [emptyNote(none)]));
    if (run.logsDropped) this.#lines.append(emptyNote(`${run.logsDropped} more lines were past the limit, and not kept.`));
  }
}

/** A message's times are in UTC, and the page's are in the chosen zone. @param {string} text @param {import("./clock.js").Clock} clock */
function inZone(text, clock) {
  return text.replace(UTC_TIME, (written) => clock.dateTime(Date.parse(written)));
}

/**
 * The problem with its times in the chosen zone. An error's message may be a definition's own, and stays.
 * @param {Problem} problem
 * @param {import("./clock.js").Clock} clock
 * @returns {Problem}
 */
export function localProblem(problem, clock) {
  const { severity, message, help } = problem;
  return { ...problem, message: severity === "error" ? message : inZone(message, clock), help: help && inZone(help, clock) };
}

/**
 * Fills a tab with errors and warnings.
 * @param {Pick<import("./tabs.js").Tabs, "setCount">} tabs
 * @param {HTMLElement} list
 * @param {Problem[]} problems
 * @param {(problem: Problem) => void} [open] makes each place a link
 */
export function showProblems(tabs, list, problems, open) {
  const rows = problems.map((problem) => {
    const { severity, message, help, path, line, column } = problem;
    const place = [path, line, column].filter(Boolean).join(":");
    return el(
      "div",
      { class: `problem ${severity}` },
      el("span", { class: "severity" }, severity),
      el("div", {}, el("p", {}, message), help && el("p", { class: "help" }, help)),
      place && (open ? el("button", { type: "button", onclick: () => open(problem) }, place) : el("code", {}, place)),
    );
  });
  list.replaceChildren(...(rows.length ? rows : [emptyNote("No problems.")]));
  tabs.setCount("Problems", problems.length, problems.some(({ severity }) => severity === "error") ? "error" : "warning");
}
