import { ChartView } from "./chart_view.js";
import { Clock } from "./clock.js";
import { followTheme } from "./colors.js";
import { el, iconButton } from "./dom.js";
import { EventList } from "./event_list.js";
import { LogList } from "./reports.js";

const COMMON_ZONES = ["UTC", "America/New_York", "America/Chicago", "Europe/London", "Europe/Berlin", "Asia/Tokyo"];

/** @param {string} current */
function zonePicker(current) {
  const common = [...new Set([current, Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC", ...COMMON_ZONES])];
  const others = Intl.supportedValuesOf("timeZone").filter((zone) => !common.includes(zone));
  /** @param {string} label @param {string[]} zones */
  const group = (label, zones) => el("optgroup", { label }, ...zones.map((zone) => new Option(zone.replaceAll("_", " "), zone)));
  return el("select", { class: "zone", "aria-label": "Time zone", title: "Time zone" }, group("Common", common), group("All", others));
}

/** The notice and link that the licence of Lightweight Charts asks for. */
export function attribution() {
  const link = el("a", { href: "https://www.tradingview.com/", target: "_blank", rel: "noopener noreferrer" }, "TradingView Lightweight Charts™");
  return el("span", { class: "attribution" }, link, " Copyright © 2026 TradingView, Inc.");
}

/**
 * What both pages have: the chart, its controls, and the lists that lead into it.
 * It fires "display" with a change that the user asked for, "zone" on a new zone, and "event" on a click on one.
 */
export class Workspace extends EventTarget {
  chart = new ChartView();
  events = new EventList();
  logs = new LogList((time) => this.chart.markBar(time));
  /** @type {{ market: import("./market.js").Market, run: RunScene, state: StateScene } | null} */
  #content = null;
  #asCandles = iconButton("candles", "Candles", () => this.#ask({ chartType: "candles" }));
  #asLine = iconButton("line", "Line", () => this.#ask({ chartType: "line" }));
  #asLog = el("button", { type: "button", class: "tool", title: "Logarithmic price scale" }, "Log");

  /** @param {string} zone */
  constructor(zone) {
    super();
    /** @type {Problem[]} */
    this.problems = [];
    try {
      this.clock = new Clock(zone);
    } catch {
      this.clock = new Clock("UTC");
      const message = `This browser does not know the time zone ${zone}, so times are in UTC.`;
      this.problems.push({ severity: "warning", message, help: null, path: null, line: null, column: null });
    }
    const zones = zonePicker(this.clock.zone);
    zones.addEventListener("change", () => {
      this.clock = new Clock(zones.value);
      this.problems = [];
      this.#draw(true);
      this.dispatchEvent(new Event("zone"));
    });
    this.#asLog.addEventListener("click", () => {
      this.#ask({ priceScaleMode: this.#content?.state.priceScaleMode === "log" ? "linear" : "log" });
    });
    this.controls = el(
      "div",
      { class: "controls" },
      el("div", { class: "group" }, this.#asCandles, this.#asLine, this.#asLog),
      el(
        "div",
        { class: "group" },
        iconButton("fit", "Show all bars", () => this.chart.showAll()),
        iconButton("latest", "Go to the latest bar", () => this.chart.showLatest(true)),
      ),
      zones,
      iconButton("theme", "Switch between light and dark", followTheme(() => this.chart.applyTheme())),
    );
    this.events.addEventListener("filter", () => this.#draw(false));
    this.events.addEventListener("choose", () => {
      const event = this.events.selected;
      this.chart.select(event, null);
      if (event) this.chart.goTo(event.bar_time, true);
      this.chart.dispatchEvent(new Event("pick"));
    });
    this.chart.addEventListener("pick", () => {
      this.events.select(this.chart.selectedEvent);
      if (this.chart.selectedEvent) this.dispatchEvent(new Event("event"));
    });
  }

  /** @param {Partial<Display>} detail */
  #ask(detail) {
    this.dispatchEvent(new CustomEvent("display", { detail }));
  }

  /** @param {import("./market.js").Market} market @param {RunScene} run @param {StateScene} state */
  show(market, run, state) {
    const newRun = run !== this.#content?.run || market !== this.#content?.market;
    this.#content = { market, run, state };
    this.#asCandles.setAttribute("aria-pressed", String(state.chartType === "candles"));
    this.#asLine.setAttribute("aria-pressed", String(state.chartType === "line"));
    this.#asLog.setAttribute("aria-pressed", String(state.priceScaleMode === "log"));
    this.#draw(newRun);
  }

  /** @param {boolean} withLists */
  #draw(withLists) {
    if (!this.#content) return;
    const content = { ...this.#content, clock: this.clock };
    if (withLists) {
      this.events.show(content);
      this.logs.show(content);
      this.chart.selectedEvent = this.events.selected;
    }
    this.chart.show(content, this.events.shown);
  }
}
