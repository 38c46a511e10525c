import { el, preferences } from "../../chart/page/js/dom.js";
import { Tabs } from "../../chart/page/js/tabs.js";

/** Which panels share which place, by the least width of the window that has room for it. */
const ARRANGEMENTS = [
  { least: 1180, places: { left: ["Chat"], dock: ["Code", "Problems", "Logs", "History", "Drawings"], side: ["Events", "Why", "Params"] } },
  { least: 820, places: { left: ["Chat"], dock: ["Code", "Events", "Why", "Params", "Problems", "Logs", "History", "Drawings"] } },
  { least: 0, places: { dock: ["Chat", "Code", "Events", "Why", "Params", "Problems", "Logs", "History", "Drawings"] } },
];
const DOCK_KEY_STEPS = new Map([["ArrowUp", 0.04], ["ArrowDown", -0.04]]);

/** Puts the panels around the chart, and moves them when the window's width asks for it. */
export class Layout {
  element;
  #panels;
  /** @type {Tabs[]} */
  #places = [];
  /** @type {Map<string, [number, string | undefined]>} */
  #counts = new Map();
  /** @type {unknown} */
  #arrangement;
  #dockShare = 0;

  /** @param {HTMLElement} chart @param {Record<string, HTMLElement>} panels by title */
  constructor(chart, panels) {
    this.#panels = panels;
    const grip = el("div", { class: "grip", role: "separator", tabindex: 0, "aria-label": "Height of the lower panel" });
    this.element = el("main", { class: "builder" }, chart, grip);
    grip.addEventListener("pointerdown", (event) => grip.setPointerCapture(event.pointerId));
    grip.addEventListener("pointermove", (event) => {
      const { bottom, height } = this.element.getBoundingClientRect();
      if (grip.hasPointerCapture(event.pointerId)) this.#resizeDock((bottom - event.clientY) / height);
    });
    grip.addEventListener("keydown", (event) => this.#resizeDock(this.#dockShare + (DOCK_KEY_STEPS.get(event.key) ?? 0)));
    addEventListener("resize", () => this.#arrange());
    this.#arrange();
  }

  /** @param {number} share of the height */
  #resizeDock(share) {
    this.#dockShare = Math.max(0.04, Math.min(0.8, share));
    this.element.style.setProperty("--dock", `${100 * this.#dockShare}%`);
    preferences.set(`dock${this.#places.length}`, String(this.#dockShare));
  }

  #arrange() {
    const arrangement = ARRANGEMENTS.find(({ least }) => innerWidth >= least);
    if (!arrangement || arrangement === this.#arrangement) return;
    this.#arrangement = arrangement;
    for (const tabs of this.#places) tabs.element.remove();
    this.#places = Object.entries(arrangement.places).map(([place, titles]) => {
      return new Tabs(place, Object.fromEntries(titles.map((/** @type {string} */ title) => [title, this.#panels[title]])));
    });
    this.#resizeDock(Number(preferences.get(`dock${this.#places.length}`)) || (this.#places.length > 1 ? 0.34 : 0.48));
    this.element.dataset.places = String(this.#places.length);
    this.element.append(...this.#places.map((tabs) => tabs.element));
    for (const [title, [amount, tone]] of this.#counts) this.setCount(title, amount, tone);
  }

  /** @param {string} title */
  open(title) {
    this.#places.find((tabs) => tabs.has(title))?.open(title);
  }

  /** @param {string} title @param {number} amount @param {string} [tone] */
  setCount(title, amount, tone) {
    this.#counts.set(title, [amount, tone]);
    for (const tabs of this.#places) tabs.setCount(title, amount, tone);
  }
}
