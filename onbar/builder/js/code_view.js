import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascriptLanguage, typescriptLanguage } from "@codemirror/lang-javascript";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, drawSelection, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { el } from "../../chart/page/js/dom.js";
import { lineMarks } from "./line_marks.js";

/** @import { Extension, TransactionSpec } from "@codemirror/state" */
/** @import { FileBuffer } from "./file_buffer.js" */

/**
 * Typing over a selection in Chrome carries its colors on in an inline style, which the content security policy
 * refuses. So that edit is made here, and not by the browser.
 * @param {InputEvent} event
 * @param {EditorView} view
 */
function typeOverSelection({ inputType, data }, view) {
  const { from, to } = view.state.selection.main;
  if (inputType !== "insertText" || !data || from === to) return false;
  const insert = () =>
    view.state.update(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  if (!view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, insert)))
    view.dispatch(insert());
  return true;
}

/** CodeMirror, showing one buffer at a time. Each buffer keeps its own cursor and undo history. */
export class CodeView {
  element = el("div", { class: "source" });
  /** @type {FileBuffer | undefined} */
  #shown;
  /** @type {WeakMap<FileBuffer, import("@codemirror/state").StateEffect<unknown>>} */
  #scrolls = new WeakMap();
  #view;
  #common;
  #assistance;

  /** @param {{ assistance: Extension, onEdit: () => void, onEscape: () => void }} options */
  constructor({ assistance, onEdit, onEscape }) {
    // In a document CodeMirror adds a style element, which the content security policy refuses. In a shadow
    // root it constructs a sheet, so the policy needs no exception. The page's own rules are copied in.
    const root = this.element.attachShadow({ mode: "open" });
    const pageRules = new CSSStyleSheet();
    pageRules.replaceSync(document.querySelector("style")?.textContent ?? "");
    root.adoptedStyleSheets = [pageRules];
    this.#view = new EditorView({
      root,
      parent: root.appendChild(el("div", { id: "code" })),
      dispatchTransactions: (transactions, view) => {
        view.update(transactions);
        if (this.#shown) this.#shown.state = view.state;
        if (transactions.some(({ docChanged }) => docChanged)) onEdit();
      },
    });
    this.#assistance = assistance;
    this.#common = [
      [lineNumbers(), history(), drawSelection(), bracketMatching(), closeBrackets(), indentOnInput()],
      [syntaxHighlighting(classHighlighter), lineMarks, EditorState.tabSize.of(2)],
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      keymap.of([
        ...[...closeBracketsKeymap, ...searchKeymap, ...defaultKeymap, ...historyKeymap],
        { key: "Tab", run: acceptCompletion },
        indentWithTab,
        // Tab indents, so the keyboard needs another way out.
        { key: "Escape", run: () => (onEscape(), true) },
      ]),
    ];
  }

  /** @param {string} path @param {string} doc */
  newState(path, doc) {
    const language = path.endsWith(".ts")
      ? typescriptLanguage
      : /\.js(on)?$/.test(path)
        ? javascriptLanguage
        : [];
    return EditorState.create({
      doc,
      extensions: [/\.[jt]s$/.test(path) ? this.#assistance : [], language, this.#common],
    });
  }

  /** @param {FileBuffer | undefined} buffer */
  show(buffer) {
    if (buffer === this.#shown) return;
    if (this.#shown) this.#scrolls.set(this.#shown, this.#view.scrollSnapshot());
    this.#shown = buffer;
    if (!buffer) return;
    this.#view.setState(buffer.state);
    this.#view.dispatch({ effects: this.#scrolls.get(buffer) ?? EditorView.scrollIntoView(0) });
  }

  /** @param {FileBuffer} buffer on show or not @param {TransactionSpec} change */
  update(buffer, change) {
    if (buffer === this.#shown) this.#view.dispatch(change);
    else buffer.state = buffer.state.update(change).state;
  }

  /** @param {number} offset @param {boolean} withCursor */
  reveal(offset, withCursor) {
    const effects = EditorView.scrollIntoView(offset, { y: "center" });
    this.#view.dispatch({ effects, selection: withCursor ? { anchor: offset } : undefined });
  }

  focus() {
    this.#view.focus();
  }
}
