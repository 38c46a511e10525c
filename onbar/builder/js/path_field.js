import { el } from "../../chart/page/js/dom.js";
import { ask, messageOf } from "./server.js";

/** Asks for a file's path, and refuses one that could not be saved while it is being typed. */
export class PathField {
  #input = el("input", {
    placeholder: "lib/levels.js",
    "aria-label": "Path of the file",
    maxlength: 255,
    spellcheck: "false",
  });
  #fault = el("span", { class: "fault", role: "alert" });
  element = el("div", { class: "path-field", hidden: true }, this.#input, this.#fault);
  /** @type {(path: string) => unknown} */
  #accept = () => null;
  #exists;

  /** @param {(path: string) => boolean} exists */
  constructor(exists) {
    this.#exists = exists;
    this.#input.addEventListener("input", () => this.#check());
    this.#input.addEventListener("keydown", async ({ key, isComposing }) => {
      if (key === "Escape") this.element.hidden = true;
      const path = this.#path;
      if (key !== "Enter" || isComposing || !(await this.#check()) || this.element.hidden) return;
      this.element.hidden = true;
      this.#accept(path);
    });
    this.#input.addEventListener("blur", () => document.hasFocus() && (this.element.hidden = true));
  }

  get #path() {
    return this.#input.value.trim().replace(/^\.\//, "");
  }

  /** @param {string} path the first offer @param {(path: string) => unknown} accept */
  ask(path, accept) {
    this.#accept = accept;
    this.#input.value = path;
    this.#showFault("");
    this.element.hidden = false;
    this.#input.select();
  }

  async #check() {
    const path = this.#path;
    const taken = this.#exists(path) && `${path} exists already.`;
    const fault = path ? taken || ((await ask("path", { path }).catch(messageOf)) ?? "") : "";
    if (path === this.#path) this.#showFault(fault);
    return Boolean(path) && !fault;
  }

  /** @param {string} fault */
  #showFault(fault) {
    this.#fault.textContent = fault;
    this.#input.setCustomValidity(fault);
  }
}
