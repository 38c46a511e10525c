import { el } from "./dom.js";

/** Panels that share one place, with a row of tabs to choose among them. */
export class Tabs {
  /** @type {Map<string, { tab: HTMLElement, count: HTMLElement, panel: HTMLElement }>} */
  #entries = new Map();

  /** @param {string} className @param {Record<string, HTMLElement>} panels by title; the first is shown */
  constructor(className, panels) {
    this.bar = el("div", { class: "tab-bar", role: "tablist" });
    this.element = el("section", { class: `tabs ${className}` }, this.bar);
    for (const [title, content] of Object.entries(panels)) {
      const count = el("span", { class: "count" });
      const tab = el("button", { type: "button", role: "tab", onclick: () => this.open(title) }, title, count);
      const panel = el("div", { class: "tab-panel", role: "tabpanel", "aria-label": title }, content);
      this.bar.append(tab);
      this.element.append(panel);
      this.#entries.set(title, { tab, count, panel });
    }
    this.open(Object.keys(panels)[0]);
  }

  /** @param {string} title */
  has(title) {
    return this.#entries.has(title);
  }

  /** @param {string} wanted */
  open(wanted) {
    for (const [title, { tab, panel }] of this.#entries) {
      tab.setAttribute("aria-selected", String(title === wanted));
      panel.hidden = title !== wanted;
    }
  }

  /** @param {string} title @param {number} amount @param {string} [tone] a class: error or warning */
  setCount(title, amount, tone = "") {
    const count = this.#entries.get(title)?.count;
    if (!count) return;
    count.textContent = amount ? amount.toLocaleString("en-US") : "";
    count.className = `count ${tone}`;
  }
}
