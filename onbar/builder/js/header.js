import { el } from "../../chart/page/js/dom.js";
import { tell } from "./server.js";

/** The title, how the preview stands, and the market picker. */
export class Header {
  #title = el("input", { class: "title", "aria-label": "Title", placeholder: "Untitled", maxlength: 120, spellcheck: "false" });
  #badge = el("span", { class: "badge", role: "status" });
  #markets = el("select", { class: "market", "aria-label": "Market" });
  /** @type {Status | null} */
  #status = null;

  /**
   * @param {HTMLElement} controls the chart's
   * @param {{ flows?: HTMLElement, dataFile?: HTMLElement }} buttons those that this server offers
   */
  constructor(controls, { flows, dataFile }) {
    controls.prepend(el("div", { class: "group market" }, this.#markets, dataFile));
    this.element = el("header", { class: "top" }, el("span", { class: "brand" }, "onbar"), flows, this.#title, this.#badge, controls);
    this.#title.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.#showTitle();
      if (key === "Escape" || key === "Enter") this.#title.blur();
    });
    this.#title.addEventListener("change", async () => {
      const title = this.#title.value.trim();
      if (!title || !(await tell("title", { title }))) this.#showTitle();
    });
    this.#markets.addEventListener("change", async () => {
      if (!(await tell("settings", { market: this.#markets.value }))) this.#markets.value = this.#status?.market ?? "";
    });
  }

  #showTitle() {
    this.#title.value = this.#status?.title ?? "";
  }

  /** @param {Status} status */
  show(status) {
    this.#status = status;
    document.title = `${status.title ?? status.flow} · onbar`;
    this.#title.placeholder = status.flow;
    if (document.activeElement !== this.#title) this.#showTitle();
    const markets = Object.entries(status.markets);
    if (this.#markets.length !== markets.length) {
      this.#markets.replaceChildren(...markets.map(([name, title]) => el("option", { value: name, title }, name)));
    }
    this.#markets.value = status.market;
  }

  /** @param {string} text @param {"" | "good" | "busy" | "error"} tone */
  setBadge(text, tone) {
    this.#badge.textContent = text;
    this.#badge.className = `badge ${tone}`;
  }
}
