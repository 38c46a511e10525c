import { el, icon, iconButton } from "../../chart/page/js/dom.js";
import { FileBuffer } from "./file_buffer.js";
import { ask, messageOf, toast } from "./server.js";

/** The draft's files. Nothing typed here runs here: a save sends the text to the server. */
export class Editor {
  /** @type {Map<string, FileBuffer>} */
  #buffers = new Map();
  /** @type {FileBuffer | undefined} */
  #current;
  /** @type {Draft} */
  #draft = { revision: 0, files: {} };
  #saving = false;
  #tabs = el("div", { class: "file-tabs" });
  #newPath = el("input", { class: "new-path", hidden: true, placeholder: "lib/levels.js", "aria-label": "Path of the new file" });
  #delete = iconButton("trash", "Delete this file", () => this.#deleteFile());
  #save = el("button", { type: "button", class: "button primary", title: "Save and run (Ctrl+S)", onclick: () => this.save() }, "Save");
  #conflict = el("div", { class: "conflict", role: "alert", hidden: true });
  #source = el("div", { class: "source" });
  #blank;
  #view;

  /** @param {string} starter the text of a first file */
  constructor(starter) {
    const begin = () => {
      this.#create("main.js", starter);
      this.save();
    };
    const start = el("button", { type: "button", class: "button", onclick: begin }, "Start from an example");
    this.#blank = el("div", { class: "empty" }, el("p", {}, "This definition has no files yet."), start);
    const add = iconButton("plus", "New file", () => this.#askForPath());
    const bar = el("div", { class: "file-bar" }, this.#tabs, this.#newPath, add, el("span", {}), this.#delete, this.#save);
    this.element = el("div", { class: "column" }, bar, this.#conflict, this.#source, this.#blank);
    this.#view = CodeMirror(this.#source, {
      lineNumbers: true,
      matchBrackets: true,
      tabSize: 2,
      screenReaderLabel: "Source",
      extraKeys: {
        Tab: (view) => view.execCommand(view.somethingSelected() ? "indentMore" : "insertSoftTab"),
        "Shift-Tab": "indentLess",
        "Ctrl-/": "toggleComment",
        "Cmd-/": "toggleComment",
        // Tab indents, so the keyboard needs another way out.
        Esc: () => add.focus(),
      },
    });
    this.#view.on("changes", () => this.#draw());
    new ResizeObserver(() => this.#view.refresh()).observe(this.#source);
    this.#newPath.addEventListener("blur", () => (this.#newPath.hidden = true));
    this.#newPath.addEventListener("keydown", (event) => {
      const path = this.#newPath.value.trim().replace(/^\.\//, "");
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      this.#newPath.blur();
      if (event.key === "Enter" && path) this.#create(path, "");
    });
    addEventListener("keydown", (event) => {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.save();
    });
    addEventListener("beforeunload", (event) => this.#unsaved.length && event.preventDefault());
    this.#draw();
  }

  get #unsaved() {
    return [...this.#buffers.values()].filter((buffer) => buffer.dirty);
  }

  /** @param {Draft} draft */
  show({ revision, files }) {
    // This page's own save can be confirmed before an answer that was sent earlier arrives.
    if (revision < this.#draft.revision) return;
    this.#draft = { revision, files };
    const saved = new Map(Object.entries(files));
    for (const [path, buffer] of this.#buffers) {
      if (saved.has(path) || buffer.dirty) buffer.receive(saved.get(path) ?? null);
      else this.#buffers.delete(path);
    }
    for (const [path, text] of saved) {
      if (!this.#buffers.has(path)) this.#buffers.set(path, Object.assign(new FileBuffer(path, text), { saved: text }));
    }
    this.#switchTo(this.#current?.path);
  }

  /** @param {Problem[]} problems */
  mark(problems) {
    for (const [path, buffer] of this.#buffers) buffer.mark(problems.filter((problem) => problem.path === path));
    this.#draw();
  }

  /**
   * Shows values beside their lines, in place of those shown before.
   * @param {LineNote[]} notes
   * @param {number} revision to which their places belong
   * @param {LineNote} [reveal] is scrolled to, without taking the focus
   */
  annotate(notes, revision, reveal) {
    const isCurrent = revision === this.#draft.revision;
    for (const [path, buffer] of this.#buffers) buffer.annotate(notes.filter((note) => isCurrent && note.path === path));
    if (!reveal || !isCurrent || this.#buffers.get(reveal.path)?.dirty !== false) return;
    this.#switchTo(reveal.path);
    this.#view.refresh();
    this.#view.scrollIntoView({ line: reveal.line - 1, ch: 0 }, 60);
  }

  /** @param {string} path @param {Pick<Problem, "line" | "column">} [problem] where to put the cursor */
  open(path, problem) {
    if (!this.#buffers.has(path)) return toast(`The draft has no file ${path}.`);
    this.#switchTo(path);
    this.#view.refresh();
    this.#view.focus();
    if (!problem || !this.#current) return;
    this.#view.setCursor(this.#current.positionOf(problem));
    this.#view.scrollIntoView(null, 60);
  }

  /** Saves every changed file, as one revision. */
  async save() {
    const changed = this.#unsaved;
    const disputed = changed.find((buffer) => buffer.conflict);
    if (disputed) this.open(disputed.path);
    if (disputed || this.#saving || !changed.length) return;
    for (const buffer of changed) buffer.sent = buffer.text;
    await this.#apply(changed.map(({ path, saved, text }) => ({ op: saved === null ? "create" : "replace", path, content: text })));
  }

  /** @param {{ op: string, path: string, content?: string }[]} patches */
  async #apply(patches) {
    this.#saving = true;
    this.#draw();
    const { revision: baseRevision, files: before } = this.#draft;
    const saved = await ask("edit", { patches, baseRevision }).catch((error) => toast(messageOf(error)));
    this.#saving = false;
    if (saved) {
      const files = new Map(Object.entries(before));
      for (const { path, content } of patches) content === undefined ? files.delete(path) : files.set(path, content);
      this.show({ revision: saved.revision, files: Object.fromEntries(files) });
    }
    this.#draw();
    return Boolean(saved);
  }

  #askForPath() {
    this.#newPath.value = this.#buffers.size ? "" : "main.js";
    this.#newPath.hidden = false;
    this.#newPath.select();
  }

  /** @param {string} path @param {string} text */
  #create(path, text) {
    if (!this.#buffers.has(path)) this.#buffers.set(path, new FileBuffer(path, text));
    this.open(path);
  }

  async #deleteFile() {
    const buffer = this.#current;
    if (!buffer || !confirm(`Delete ${buffer.path}?`)) return;
    if (buffer.saved === null || (await this.#apply([{ op: "delete", path: buffer.path }]))) this.#drop(buffer);
  }

  /** @param {FileBuffer} buffer */
  #drop(buffer) {
    this.#buffers.delete(buffer.path);
    this.#switchTo(this.#current?.path);
  }

  /** @param {string | undefined} path if there is no such file, the first is shown */
  #switchTo(path) {
    const buffer = this.#buffers.get(path ?? "") ?? this.#inOrder[0];
    if (buffer && buffer.doc !== this.#view.getDoc()) this.#view.swapDoc(buffer.doc);
    this.#current = buffer;
    this.#draw();
  }

  /** Code before other files, and the top folder before those in it, which puts the usual entry first. */
  get #inOrder() {
    /** @param {FileBuffer} buffer */
    const rank = ({ path }) => `${+!/^main\.[jt]s$/.test(path)}${+!/\.[jt]s$/.test(path)}${+path.includes("/")}${path}`;
    return [...this.#buffers.values()].sort((a, b) => rank(a).localeCompare(rank(b), "en"));
  }

  #draw() {
    const current = this.#current;
    const tabs = this.#inOrder.map((buffer) => {
      const faulty = buffer.problems.some(({ severity }) => severity === "error");
      const look = { class: faulty && "faulty", "aria-current": String(buffer === current) };
      const dot = buffer.dirty && el("i", { class: "unsaved", title: "Not saved" });
      return el("button", { type: "button", ...look, onclick: () => this.open(buffer.path) }, icon("file"), buffer.path, dot);
    });
    this.#tabs.replaceChildren(...tabs);
    this.#save.disabled = this.#saving || !this.#unsaved.length;
    this.#source.hidden = this.#delete.hidden = this.#save.hidden = !current;
    this.#blank.hidden = Boolean(current);
    this.#conflict.hidden = !(current?.conflict && current.dirty);
    if (current?.conflict) this.#drawConflict(current);
  }

  /** @param {FileBuffer} buffer */
  #drawConflict(buffer) {
    const keep = () => {
      buffer.conflict = false;
      this.save();
    };
    const take = () => (buffer.saved === null ? this.#drop(buffer) : buffer.revert());
    this.#conflict.replaceChildren(
      el("span", {}, `${buffer.path} was ${buffer.saved === null ? "deleted" : "changed"} elsewhere while you were editing it.`),
      el("button", { type: "button", class: "button", onclick: keep }, "Save mine"),
      el("button", { type: "button", class: "button", onclick: take }, "Take theirs"),
    );
  }
}
