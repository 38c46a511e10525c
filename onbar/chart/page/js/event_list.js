import { cssColor } from "./colors.js";
import { el, emptyNote, iconButton, matchCount } from "./dom.js";
import { eventColor } from "./event_markers.js";

const ROW_PIXELS = 46;
const INTENT_SIGNS = { long: "▲", short: "▼", signal: "◆" };

/** @typedef {{ run: RunScene, market: import("./market.js").Market, clock: import("./clock.js").Clock }} RunContent */

/**
 * Each field's name, and its value as it is shown.
 * @param {RunEvent} event
 * @param {RunContent} content
 */
function payloadTexts(event, { run, market, clock }) {
  const fields = run.eventKinds[event.event]?.payload ?? {};
  return Object.entries(event.payload).map(([name, value]) => {
    if (typeof value !== "number") return [name, String(value)];
    if (fields[name]?.type === "time") return [name, market.timeName(value, clock)];
    // Twelve digits hide binary noise such as 0.30000000000000004 and keep every real one.
    return [name, String(Number.isInteger(value) ? value : Number(value.toPrecision(12)))];
  });
}

/**
 * @param {RunEvent} event
 * @param {RunContent} content
 */
function eventFacts(event, content) {
  const { run, market, clock } = content;
  const fields = run.eventKinds[event.event]?.payload ?? {};
  /** @type {(name: string, value: string, title?: string) => HTMLElement[]} */
  const fact = (name, value, title) => [el("dt", { title }, name), el("dd", {}, value)];
  const payload = payloadTexts(event, content).flatMap(([name, text]) => fact(name, text, fields[name]?.description));
  return [
    el(
      "dl",
      {},
      ...fact("Event", `${event.event} (${event.intent})`, run.eventKinds[event.event]?.description ?? undefined),
      ...fact("Bar", market.barName(event.bar_time, clock)),
      ...fact("Known at", clock.dateTime(event.known_at), "The close of the bar that emitted it"),
      ...(event.start === event.bar_time ? [] : fact("Start", market.barName(event.start, clock))),
      ...fact("Price", event.price.toFixed(market.decimals)),
    ),
    payload.length > 0 && el("dl", { class: "payload", "aria-label": "Payload" }, ...payload),
  ];
}

/**
 * The run's events, newest first. Only the rows in sight exist, so there can be any number.
 * It fires "filter" when `shown` changes, and "choose" when the user changes `selected`.
 */
export class EventList extends EventTarget {
  /** @type {RunEvent[]} */
  shown = [];
  /** @type {RunEvent | null} */
  selected = null;
  /** @type {RunContent | null} */
  #content = null;
  #search = el("input", { type: "search", placeholder: "Filter events", "aria-label": "Filter events" });
  #kind = el("select", { "aria-label": "Event type" });
  #rows = el("div", { class: "event-rows" });
  #list = el("div", { class: "event-list", role: "listbox", "aria-label": "Events", tabindex: 0 }, this.#rows);
  #details = el("div", { class: "event-details", hidden: true });
  #matches = el("span", { class: "matches", "aria-live": "polite" });
  /** A page may add controls of its own. */
  filters = el("div", { class: "filters" }, this.#search, this.#matches, this.#kind);
  element = el("div", { class: "column events" }, this.filters, this.#list, this.#details);

  constructor() {
    super();
    for (const control of [this.#search, this.#kind]) {
      control.addEventListener("input", () => {
        this.#list.scrollTop = 0;
        this.#filter();
        this.dispatchEvent(new Event("filter"));
      });
    }
    this.#list.addEventListener("scroll", () => this.#drawRows());
    new ResizeObserver(() => this.#drawRows()).observe(this.#list);
    this.#list.addEventListener("keydown", (event) => {
      const step = { ArrowDown: -1, ArrowUp: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const next = this.selected ? this.shown[this.shown.indexOf(this.selected) + step] : this.shown.at(-1);
      if (next) this.#choose(next);
    });
  }

  /** @param {RunContent} content */
  show(content) {
    this.#content = content;
    const [wanted, kinds] = [this.#kind.value, Object.keys(content.run.eventKinds)];
    this.#kind.replaceChildren(new Option("All types", ""), ...kinds.map((id) => new Option(id, id, false, id === wanted)));
    this.#kind.hidden = kinds.length < 2;
    const before = this.selected;
    const same = before && content.run.events.filter(({ event, bar_time }) => event === before.event && bar_time === before.bar_time);
    this.selected = same?.find((event) => event === before) ?? same?.[0] ?? null;
    this.#filter();
    this.#drawDetails();
  }

  #filter() {
    const content = this.#content;
    if (!content) return;
    const { run, market, clock } = content;
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const kind = this.#kind.value;
    this.shown = run.events.filter((event) => {
      if (kind && event.event !== kind) return false;
      if (!words.length) return true;
      const facts = [event.label, event.subtitle, event.event, event.intent, market.barName(event.bar_time, clock)];
      const payload = payloadTexts(event, content).map(([, text]) => text);
      const text = [...facts, ...payload, ...Object.values(event.payload)].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    this.#matches.textContent = words.length || kind ? matchCount(this.shown.length, run.events.length) : "";
    this.#drawRows();
  }

  /** @param {RunEvent | null} event */
  #choose(event) {
    this.select(event);
    this.dispatchEvent(new Event("choose"));
  }

  /** @param {RunEvent | null} event */
  select(event) {
    this.selected = event;
    this.#drawDetails();
    if (event) {
      const top = (this.shown.length - 1 - this.shown.indexOf(event)) * ROW_PIXELS;
      const list = this.#list;
      list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_PIXELS - list.clientHeight));
    }
    this.#drawRows();
  }

  #drawRows() {
    if (!this.#content) return;
    const { run, market, clock } = this.#content;
    const total = this.shown.length;
    const first = Math.min(total, Math.floor(this.#list.scrollTop / ROW_PIXELS));
    const end = Math.min(total, first + Math.ceil(this.#list.clientHeight / ROW_PIXELS) + 1);
    this.#rows.style.height = `${total * ROW_PIXELS}px`;
    this.#rows.style.paddingTop = `${first * ROW_PIXELS}px`;
    const rows = this.shown.slice(total - end, total - first).reverse().map((event) => {
      const sign = el("span", { class: "sign", title: event.intent }, INTENT_SIGNS[event.intent]);
      sign.style.color = cssColor(eventColor(event, run), 1);
      return el(
        "div",
        { role: "option", "aria-selected": String(event === this.selected), onclick: () => this.#choose(event) },
        sign,
        el("strong", {}, event.label),
        el("span", { class: "price" }, event.price.toFixed(market.decimals)),
        el("span", { class: "subtitle" }, event.subtitle ?? event.event),
        el("time", {}, market.barName(event.bar_time, clock)),
      );
    });
    const none = run.events.length ? "No event matches the filter." : "No events.";
    this.#rows.replaceChildren(...(total ? rows : [emptyNote(none)]));
  }

  #drawDetails() {
    const event = this.selected;
    this.#details.hidden = !event;
    if (!event || !this.#content) return;
    const title = el("div", {}, el("strong", {}, event.label), event.subtitle && el("p", {}, event.subtitle));
    const close = iconButton("close", "Close details", () => this.#choose(null));
    this.#details.replaceChildren(el("div", {}, el("header", {}, title, close), ...eventFacts(event, this.#content)));
  }
}
