import { el, emptyNote } from "../../chart/page/js/dom.js";
import { ask, messageOf, toast } from "./server.js";

/** @param {Param} param */
function inputAttributes({ type, min, max, default: usual }) {
  if (type === "boolean") return { type: "checkbox" };
  if (type === "time") return { type: "datetime-local", required: true };
  // A color picker has no opacity, so a color with one is edited as text.
  if (type === "color" && /^#\w{6}$/.test(String(usual))) return { type: "color" };
  if (typeof usual === "string") return {};
  return { type: "number", min, max, step: type === "integer" ? 1 : "any", required: true };
}

/** @param {Param} param @param {ParamValue} value */
function asText({ type }, value) {
  return type === "time"
    ? new Date(Number(value)).toISOString().replace(/(:00)?\.000Z$|Z$/, "")
    : String(value);
}

/** One param's control. A value that was refused stays in it, with the reason, until it is changed. */
class ParamField {
  #fault = el("small", { class: "fault", role: "alert" });
  #control;

  /** @param {Param} param @param {(value: ParamValue) => Promise<void>} choose */
  constructor(param, choose) {
    const { id, description, type, options } = (this.param = param);
    const control = (this.#control = options
      ? el("select", {}, ...options.map((option) => new Option(String(option))))
      : el("input", inputAttributes(param)));
    control.addEventListener("change", async () => {
      this.#fault.textContent = control.validationMessage;
      if (control.validity.valid)
        await choose(this.#value).catch((error) => (this.#fault.textContent = messageOf(error)));
    });
    const name = el("strong", {}, type === "time" ? `${id} (UTC)` : id);
    this.element = el(
      "label",
      {},
      el("span", {}, name, description && el("small", {}, description), this.#fault),
      control,
    );
  }

  /** @returns {ParamValue} */
  get #value() {
    const [control, { type, options }] = [this.#control, this.param];
    if (control instanceof HTMLSelectElement) return (options ?? [])[control.selectedIndex];
    return type === "boolean"
      ? control.checked
      : typeof this.param.default === "string"
        ? control.value
        : control.valueAsNumber;
  }

  /** @param {ParamValue} value the one that is applied */
  show(value) {
    const [control, text] = [this.#control, asText(this.param, value)];
    if (this.#fault.textContent) return;
    if (control instanceof HTMLSelectElement)
      control.selectedIndex = (this.param.options ?? []).findIndex((each) => each === value);
    else if (this.param.type === "boolean") control.checked = value === true;
    // What the user is typing is left alone, unless the applied value has changed.
    else if (control.defaultValue !== text) control.value = control.defaultValue = text;
  }
}

/** The definition's params. A value chosen here changes the preview, not the files. */
export class ParamsForm {
  #list = el("div", { class: "params" });
  #reset = el(
    "button",
    { type: "button", class: "button", hidden: true, onclick: () => this.#resetAll() },
    "Reset to defaults",
  );
  #overridden = el("span", {});
  /** @type {ParamField[]} */
  #fields = [];
  /** @type {Param[] | null} */
  #params = null;
  /** @type {Record<string, ParamValue>} */
  #chosen = {};
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #waiting = 0;
  element = el("div", { class: "scroll" }, this.#list, el("div", { class: "params-end" }, this.#reset));
  /** Belongs beside the chart, which would otherwise seem to contradict the code. */
  overrides = el(
    "div",
    { class: "overrides", hidden: true },
    this.#overridden,
    el("button", { type: "button", onclick: () => this.#resetAll() }, "Reset"),
  );

  /** @param {PreviewScene} run */
  show({ params, chosenParams }) {
    const declared = params ?? this.#params ?? [];
    if (JSON.stringify(declared) !== JSON.stringify(this.#params)) this.#draw(declared);
    // A run from before the latest choice would undo it.
    if (!this.#waiting) this.#chosen = chosenParams;
    this.#showValues();
  }

  /** @param {Param[]} params */
  #draw(params) {
    this.#params = params;
    this.#fields = params.map((param) => {
      return new ParamField(param, (value) => {
        return this.#choose(({ [param.id]: _, ...others }) =>
          value === param.default ? others : { ...others, [param.id]: value },
        );
      });
    });
    const rows = this.#fields.map(({ element }) => element);
    this.#list.replaceChildren(
      ...(rows.length ? rows : [emptyNote("Params declared with params.declare appear here.")]),
    );
  }

  #showValues() {
    const differences = [];
    for (const field of this.#fields) {
      const { id, default: usual } = field.param;
      const value = Object.hasOwn(this.#chosen, id) ? this.#chosen[id] : usual;
      if (!this.#waiting) field.show(value);
      if (value !== usual)
        differences.push(
          `${id} = ${asText(field.param, value)} (the code has ${asText(field.param, usual)})`,
        );
    }
    this.#overridden.textContent = this.#overridden.title = differences.join(", ");
    this.overrides.hidden = this.#reset.hidden = !differences.length;
  }

  /**
   * Choices go one at a time, each from what the server accepted before it.
   * @param {(chosen: Record<string, ParamValue>) => Record<string, ParamValue>} change
   */
  async #choose(change) {
    this.#waiting++;
    const done = this.#queue.then(async () => {
      const declared = Object.entries(this.#chosen).filter(([id]) =>
        this.#params?.some((param) => param.id === id),
      );
      const params = change(Object.fromEntries(declared));
      await ask("settings", { params });
      this.#chosen = params;
    });
    this.#queue = done.catch(() => {});
    await done.finally(() => this.#waiting--);
    this.#showValues();
  }

  async #resetAll() {
    await this.#choose(() => ({})).catch((error) => toast(messageOf(error)));
    this.#draw(this.#params ?? []);
    this.#showValues();
  }
}
