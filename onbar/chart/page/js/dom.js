/**
 * The one way that either page makes elements. Strings become text nodes, so no text is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {...(Node | string | null | undefined | false)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

const ICON_PATHS = {
  candles: "M5 2v3M5 11v3M3 5h4v6H3zM11 1v3M11 9v3M9 4h4v5H9z",
  line: "M1.5 11.5l4-5 3.5 3.5 5.5-6.5",
  fit: "M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  latest: "M4 4l4 4-4 4M12 3.5v9",
  theme: "M13.5 9.6A5.8 5.8 0 016.4 2.5a5.8 5.8 0 107.1 7.1z",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5",
  unlock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 014.9-.7",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  close: "M4 4l8 8M12 4l-8 8",
  plus: "M8 3v10M3 8h10",
  send: "M8 13V3M3.5 7.5L8 3l4.5 4.5",
  stop: "M4.5 4.5h7v7h-7z",
  file: "M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3",
  pencil: "M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 010 7H6",
  download: "M8 2v8M4.5 6.5L8 10l3.5-3.5M2.5 13.5h11",
  check: "M3 8.5l3.2 3.2L13 4.5",
};

/** @param {keyof typeof ICON_PATHS} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICON_PATHS[name]);
  return svg;
}

/**
 * @param {keyof typeof ICON_PATHS} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return el("button", { type: "button", class: "tool", title: label, "aria-label": label, onclick }, icon(name));
}

/** @param {string} color any CSS color */
export function swatch(color) {
  const dot = el("i", { class: "swatch" });
  dot.style.background = color;
  return dot;
}

/** @param {string} text */
export function emptyNote(text) {
  return el("p", { class: "empty" }, text);
}

/** How many entries a filter lets through. @param {number} shown @param {number} total */
export function matchCount(shown, total) {
  return `${shown.toLocaleString("en-US")} of ${total.toLocaleString("en-US")}`;
}

/**
 * Calls `action` once calls have paused.
 * @param {() => unknown} action
 * @param {number} milliseconds
 */
export function debounced(action, milliseconds) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** The data that Python put into the page. */
export function pageScene() {
  return JSON.parse(document.getElementById("scene")?.textContent ?? "");
}

/** Choices that outlast a reload. A notebook's sandboxed frame has no storage, and simply forgets. */
export const preferences = {
  /** @param {string} name */
  get(name) {
    try {
      return localStorage.getItem(`onbar.${name}`);
    } catch {
      return null;
    }
  },
  /** @param {string} name @param {string} value */
  set(name, value) {
    try {
      localStorage.setItem(`onbar.${name}`, value);
    } catch {}
  },
};
