import { el, iconButton } from "../../chart/page/js/dom.js";

/** A modal window with a title, which Esc or its button closes. @param {string} title @param {...Node} content */
export function dialog(title, ...content) {
  const close = iconButton("close", "Close", () => element.close());
  /** @type {HTMLDialogElement} */
  const element = el(
    "dialog",
    { "aria-label": title },
    el("header", {}, el("h2", {}, title), close),
    ...content,
  );
  return document.body.appendChild(element);
}

/** A form that is handled in the page. @param {() => unknown} submit @param {...Node} content */
export function form(submit, ...content) {
  const fields = el("fieldset", {}, ...content);
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    const focused = document.activeElement;
    fields.disabled = true;
    await submit();
    fields.disabled = false;
    if (focused instanceof HTMLElement) focused.focus();
  };
  return el("form", { onsubmit }, fields);
}
