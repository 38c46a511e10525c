import { el, iconButton } from "../../chart/page/js/dom.js";
import { dialog, form } from "./dialog.js";
import { ask, messageOf } from "./server.js";

/** @typedef {{ id: string, title: string | null, revision: number }} FlowState */

/** This page's address, with its token, for another flow. @param {string} id */
function addressOf(id) {
  const query = new URLSearchParams(location.search);
  query.set("flow", id);
  return `?${query}`;
}

/** The store's flows, to switch among, create, rename and delete. */
export class FlowList {
  button = el("button", { type: "button", class: "button", onclick: () => this.#open() }, "Flows");
  #rows = el("ul", { class: "rows" });
  #fault = el("p", { class: "fault", role: "alert" });
  #newId = el("input", { "aria-label": "Id of a new flow", placeholder: "Id of a new flow", required: true });
  #dialog;
  #current;
  #hasUnsavedText;

  /** @param {string} current @param {() => boolean} hasUnsavedText */
  constructor(current, hasUnsavedText) {
    this.#current = current;
    this.#hasUnsavedText = hasUnsavedText;
    const create = () => {
      const id = this.#newId.value.trim();
      return this.#change("create", { id }, () => location.assign(addressOf(id)));
    };
    const creation = form(create, this.#newId, el("button", { class: "button primary" }, "Create"));
    this.#dialog = dialog("Flows", this.#rows, creation, this.#fault);
  }

  #open() {
    this.#dialog.showModal();
    return this.#load();
  }

  async #load() {
    this.#fault.textContent = "";
    /** @type {FlowState[] | string} */
    const flows = await ask("flows").catch(messageOf);
    if (typeof flows === "string") this.#fault.textContent = flows;
    else this.#rows.replaceChildren(...flows.map((each) => this.#row(each)));
  }

  /** @param {string} action @param {object} body @param {(answer: any) => unknown} then */
  #change(action, body, then) {
    return ask(`flows/${action}`, body).then(then, (error) => (this.#fault.textContent = messageOf(error)));
  }

  /** @param {FlowState} flow */
  #row({ id, title, revision }) {
    const facts = [title, revision ? `revision ${revision}` : "no files"].filter(Boolean).join(" · ");
    const name = el("a", { href: addressOf(id) }, el("strong", {}, id), el("small", {}, facts));
    /** @type {HTMLElement} */
    const row = el(
      "li",
      { "aria-current": id === this.#current },
      name,
      iconButton("pencil", `Rename ${id}`, () => this.#rename(id, row)),
      iconButton("trash", `Delete ${id}`, () => this.#delete(id)),
    );
    return row;
  }

  /** @param {string} id @param {HTMLElement} row */
  #rename(id, row) {
    // The browser keeps unsaved text under the flow's id.
    if (id === this.#current && this.#hasUnsavedText()) {
      this.#fault.textContent = "Save or discard your changes before you rename this flow.";
      return;
    }
    const field = el("input", { "aria-label": "New id", value: id, required: true });
    const rename = () => {
      const newId = field.value.trim();
      return this.#change("rename", { id, newId }, () => this.#leave(id, newId));
    };
    const cancel = el("button", { type: "button", class: "button", onclick: () => this.#load() }, "Cancel");
    row.replaceChildren(form(rename, field, el("button", { class: "button" }, "Rename"), cancel));
    field.select();
  }

  /** @param {string} id */
  #delete(id) {
    if (!confirm(`Delete "${id}" with its files, history and chat? This cannot be undone.`)) return;
    this.#change("delete", { id }, (next) => this.#leave(id, next));
  }

  /** @param {string} gone an id that has ceased to exist @param {string} next */
  #leave(gone, next) {
    return gone === this.#current ? location.replace(addressOf(next)) : this.#load();
  }
}
