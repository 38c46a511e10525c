import { el, icon, iconButton } from "../../chart/page/js/dom.js";
import { assistance } from "./assistance.js";
import { CodeView } from "./code_view.js";
import { conflictView } from "./conflict_view.js";
import { offsetOf, problemMarks, valueMarks } from "./line_marks.js";
import { PathField } from "./path_field.js";
import { toast } from "./server.js";
import { WorkingCopy } from "./working_copy.js";

/** @import { FileBuffer } from "./file_buffer.js" */

/** @param {KeyboardEvent} event */
function isSaveKey({ key, code, ctrlKey, metaKey, altKey }) {
  // Where the layout has no Latin letters, the key's place on the keyboard decides.
  const isS = /^[ -~]$/.test(key) ? key.toLowerCase() === "s" : code === "KeyS";
  return isS && (ctrlKey || metaKey) && !altKey;
}

/**
 * The draft's files. Nothing typed here runs here: a save sends the text to the server.
 * It fires "change" when a file's text may have changed.
 */
export class Editor extends EventTarget {
  /** @type {FileBuffer | undefined} */
  #current;
  /** @type {Problem[]} */
  #problems = [];
  /** @type {Conflict[] | undefined} */
  #drawnConflicts;
  #drawnTabs = "";
  #add = iconButton("plus", "New file", () =>
    this.#path.ask(this.#current ? "" : "main.js", (path) => this.#create(path, "")),
  );
  /** @type {CodeView} */
  #view = new CodeView({
    assistance: assistance(() => ({ path: this.#current?.path ?? "", files: this.unsavedTexts })),
    onEdit: () => this.#copy.changed(),
    onEscape: () => this.#add.focus(),
  });
  #copy = new WorkingCopy(this.#view, () => {
    this.#switchTo(this.#current?.path);
    this.dispatchEvent(new Event("change"));
  });
  #path = new PathField((path) => this.#copy.buffers.has(path));
  #tabs = el("div", { class: "file-tabs" });
  #discard = iconButton("undo", "Discard the changes to this file", () =>
    this.#confirm("Discard the changes to", "discard"),
  );
  #save = el(
    "button",
    { type: "button", class: "button primary", title: "Save and run (Ctrl+S)", onclick: () => this.save() },
    "Save",
  );
  #actions = el(
    "div",
    { class: "file-actions" },
    this.#discard,
    iconButton("pencil", "Rename this file", () => this.#rename()),
    iconButton("trash", "Delete this file", () => this.#confirm("Delete", "delete")),
    this.#save,
  );
  #conflict = el("div", { class: "conflict-place" });
  #blank;

  /** @param {string} starter the text of a first file */
  constructor(starter) {
    super();
    const begin = () => {
      this.#create("main.js", starter);
      this.save();
    };
    const start = el("button", { type: "button", class: "button", onclick: begin }, "Start from an example");
    this.#blank = el("div", { class: "empty" }, el("p", {}, "This definition has no files yet."), start);
    const bar = el("div", { class: "file-bar" }, this.#tabs, this.#add, this.#actions);
    this.element = el(
      "div",
      { class: "column" },
      bar,
      this.#path.element,
      this.#conflict,
      this.#view.element,
      this.#blank,
    );
    addEventListener("keydown", (event) => {
      if (!isSaveKey(event)) return;
      event.preventDefault();
      this.save();
    });
    this.#draw();
  }

  /** The revision that the files start from. */
  get revision() {
    return this.#copy.revision;
  }

  /** @returns {Record<string, string>} by path */
  get unsavedTexts() {
    return this.#copy.unsavedTexts;
  }

  /** @param {Draft} draft */
  show(draft) {
    this.#copy.receive(draft);
  }

  /** @param {Problem[]} problems with their places in the text as it is */
  mark(problems) {
    this.#problems = problems;
    for (const [path, buffer] of this.#copy.buffers) {
      const own = problems.filter((problem) => problem.path === path);
      this.#view.update(buffer, { effects: problemMarks(buffer.state.doc, own) });
    }
    this.#draw();
  }

  /**
   * Shows values beside their lines, in place of those shown before.
   * @param {LineNote[]} notes
   * @param {number} revision to which their places belong
   * @param {LineNote} [reveal] is scrolled to, without taking the focus
   */
  annotate(notes, revision, reveal) {
    for (const [path, buffer] of this.#copy.buffers) {
      const fits = revision === this.revision && !buffer.dirty;
      const own = notes.filter((note) => fits && note.path === path);
      this.#view.update(buffer, { effects: valueMarks(buffer.state.doc, own) });
      if (!fits || reveal?.path !== path) continue;
      this.#switchTo(path);
      this.#view.reveal(offsetOf(buffer.state.doc, reveal), false);
    }
  }

  /** @param {string} path @param {Pick<Problem, "line" | "column">} [place] where to put the cursor */
  open(path, place) {
    const buffer = this.#copy.buffers.get(path);
    if (!buffer) return toast(`The draft has no file ${path}.`);
    this.#switchTo(path);
    this.#view.focus();
    if (place) this.#view.reveal(offsetOf(buffer.state.doc, place), true);
  }

  /** Saves every changed file, as one revision. */
  async save() {
    await this.#copy.save();
    const disputed = this.#copy.unsaved.find(({ conflicts }) => conflicts.length);
    if (!disputed) return;
    this.open(disputed.path);
    toast(`Not saved yet: settle the conflict in ${disputed.path}.`);
  }

  /** @param {string} path @param {string} text */
  #create(path, text) {
    if (!this.#copy.buffers.has(path)) this.#copy.add(path, text, null);
    this.#copy.changed();
    this.open(path);
  }

  #rename() {
    const buffer = this.#current;
    if (!buffer) return;
    this.#path.ask(buffer.path, async (path) => {
      await this.#copy.rename(buffer, path);
      if (this.#copy.buffers.has(path)) this.open(path);
    });
  }

  /** @param {string} question @param {"discard" | "delete"} action */
  #confirm(question, action) {
    if (this.#current && confirm(`${question} ${this.#current.path}?`)) this.#copy[action](this.#current);
  }

  /** @param {FileBuffer} buffer @param {Resolution} choice */
  async #resolve(buffer, choice) {
    const [{ line }] = buffer.conflicts;
    await this.#copy.resolve(buffer, choice);
    if (choice === "both") this.open(buffer.path, { line, column: 1 });
    else if (choice === "ours") await this.save();
  }

  /** @param {string | undefined} path if there is no such file, the first is shown */
  #switchTo(path) {
    this.#current = this.#copy.buffers.get(path ?? "") ?? this.#inOrder[0];
    this.#view.show(this.#current);
    this.#draw();
  }

  /** Code before other files, and the top folder before those in it, which puts the usual entry first. */
  get #inOrder() {
    /** @param {FileBuffer} buffer */
    const rank = ({ path }) =>
      `${+!/^main\.[jt]s$/.test(path)}${+!/\.[jt]s$/.test(path)}${+path.includes("/")}${path}`;
    return [...this.#copy.buffers.values()].sort((a, b) => rank(a).localeCompare(rank(b), "en"));
  }

  #draw() {
    const current = this.#current;
    this.#drawTabs();
    this.#save.disabled = !this.#copy.unsaved.length;
    this.#discard.disabled = !current?.dirty;
    this.#view.element.hidden = this.#actions.hidden = !current;
    this.#blank.hidden = Boolean(current);
    if (current?.conflicts === this.#drawnConflicts) return;
    this.#drawnConflicts = current?.conflicts;
    this.#conflict.replaceChildren(
      current?.conflicts.length ? conflictView(current, (choice) => this.#resolve(current, choice)) : "",
    );
  }

  #drawTabs() {
    const tabs = this.#inOrder.map((buffer) => ({
      path: buffer.path,
      dirty: buffer.dirty,
      isCurrent: buffer === this.#current,
      faulty:
        buffer.conflicts.length > 0 ||
        this.#problems.some(({ path, severity }) => path === buffer.path && severity === "error"),
    }));
    // Drawing again would swallow a click that has begun.
    if (JSON.stringify(tabs) === this.#drawnTabs) return;
    this.#drawnTabs = JSON.stringify(tabs);
    const buttons = tabs.map(({ path, dirty, isCurrent, faulty }) => {
      const look = { class: faulty && "faulty", "aria-current": String(isCurrent) };
      const dot = dirty && el("i", { class: "unsaved", title: "Not saved" });
      return el(
        "button",
        { type: "button", ...look, onclick: () => this.open(path) },
        icon("file"),
        path,
        dot,
      );
    });
    this.#tabs.replaceChildren(...buttons);
  }
}
