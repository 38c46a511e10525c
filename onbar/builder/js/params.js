import { el, emptyNote } from "../../chart/page/js/dom.js";
import { ask, messageOf } from "./server.js";

/**
 * @param {Param} param
 * @param {ParamValue} value
 * @returns {[HTMLInputElement | HTMLSelectElement, () => ParamValue]} a control, and what reads it
 */
function paramControl({ type, min, max, options }, value) {
  if (options) {
    const select = el("select", {}, ...options.map((option) => new Option(String(option), undefined, false, option === value)));
    return [select, () => options[select.selectedIndex]];
  }
  if (type === "boolean") {
    const box = el("input", { type: "checkbox", checked: value === true });
    return [box, () => box.checked];
  }
  if (type === "time") {
    const shown = new Date(Number(value)).toISOString().slice(0, -1);
    const clock = el("input", { type: "datetime-local", value: shown, required: true });
    return [clock, () => clock.valueAsNumber];
  }
  if (type === "color") {
    // A color picker has no opacity, so a color with one is edited as text.
    const picker = el("input", { type: /^#\w{6}$/.test(String(value)) ? "color" : "text", value: String(value) });
    return [picker, () => picker.value];
  }
  const range = { type: "number", min, max, step: type === "integer" ? 1 : "any", required: true };
  const input = el("input", { value: String(value), ...(type === "string" ? {} : range) });
  return [input, () => (type === "string" ? input.value : input.valueAsNumber)];
}

/** The definition's params. A value chosen here changes the preview, not the files. */
export class ParamsForm {
  #fields = el("div", { class: "params" });
  #fault = el("p", { class: "fault", role: "alert" });
  #reset = el("button", { type: "button", class: "button", hidden: true }, "Reset to defaults");
  /** @type {Param[]} */
  #params = [];
  /** @type {Record<string, ParamValue>} */
  #chosen = {};
  #drawn = "";
  element = el("div", { class: "scroll" }, this.#fields, el("div", { class: "params-end" }, this.#fault, this.#reset));

  constructor() {
    this.#reset.addEventListener("click", async () => {
      await this.#choose({});
      this.#draw();
    });
  }

  /** @param {PreviewScene} run */
  show({ params, chosenParams }) {
    const declared = (this.#params = params ?? this.#params);
    this.#chosen = Object.fromEntries(Object.entries(chosenParams).filter(([id]) => declared.some((param) => param.id === id)));
    // Drawing again would take the focus from a field that is being stepped through.
    if (this.#signature !== this.#drawn) this.#draw();
  }

  get #signature() {
    return JSON.stringify([this.#params, this.#chosen]);
  }

  /** @param {Record<string, ParamValue>} params */
  async #choose(params) {
    const before = this.#chosen;
    this.#settle(params);
    try {
      await ask("settings", { params });
    } catch (error) {
      this.#settle(before);
      this.#fault.textContent = messageOf(error);
    }
  }

  /** @param {Record<string, ParamValue>} chosen */
  #settle(chosen) {
    this.#chosen = chosen;
    this.#drawn = this.#signature;
    this.#fault.textContent = "";
    this.#reset.hidden = !Object.keys(chosen).length;
  }

  #draw() {
    this.#settle(this.#chosen);
    const rows = this.#params.map((param) => {
      const { id, description } = param;
      const [control, read] = paramControl(param, Object.hasOwn(this.#chosen, id) ? this.#chosen[id] : param.default);
      control.addEventListener("change", () => {
        const { [id]: _, ...others } = this.#chosen;
        if (control.validity.valid) this.#choose(read() === param.default ? others : { ...others, [id]: read() });
        else this.#fault.textContent = `${id}: ${control.validationMessage}`;
      });
      return el("label", {}, el("span", {}, el("strong", {}, param.type === "time" ? `${id} (UTC)` : id), description && el("small", {}, description)), control);
    });
    this.#fields.replaceChildren(...(rows.length ? rows : [emptyNote("Params declared with params.declare appear here.")]));
  }
}
