import { el } from "../../chart/page/js/dom.js";

const MOST_NOTES = 100;

/** @param {string} text */
function withLineFeeds(text) {
  return text.replace(/\r\n?/g, "\n");
}

/** One file in the editor, with what the server has of it. */
export class FileBuffer {
  /** @type {string | null} null where the draft has no such file */
  saved = null;
  /** @type {string | null} what this page last asked the server to save */
  sent = null;
  /** Someone else saved this file while it had unsaved changes here. */
  conflict = false;
  /** @type {Problem[]} */
  problems = [];
  /** @type {(() => void)[]} */
  #unmark = [];
  /** @type {(() => void)[]} */
  #unannotate = [];

  /** @param {string} path @param {string} text */
  constructor(path, text) {
    const language = /\.([jt])s(on)?$/.exec(path);
    this.path = path;
    this.doc = CodeMirror.Doc(text, language ? { name: "javascript", typescript: language[1] === "t" } : "null");
  }

  /** With the line ends that the file had. */
  get text() {
    return this.doc.getValue(this.saved?.includes("\r\n") ? "\r\n" : "\n");
  }

  get dirty() {
    return this.saved === null || withLineFeeds(this.saved) !== this.doc.getValue();
  }

  /**
   * Takes in the server's text. Unsaved work is never replaced by it.
   * @param {string | null} saved
   */
  receive(saved) {
    if (saved === this.saved) return;
    const wasDirty = this.dirty;
    this.saved = saved;
    if (!wasDirty) this.revert();
    this.conflict = wasDirty && this.dirty && (saved === null || saved !== this.sent);
    this.sent = null;
  }

  /** Replaces only the part that differs, which keeps the cursor, the scrolling and the undo history. */
  revert() {
    const [now, wanted] = [this.doc.getValue(), withLineFeeds(this.saved ?? "")];
    const shorter = Math.min(now.length, wanted.length);
    let [head, tail] = [0, 0];
    while (head < shorter && now[head] === wanted[head]) head++;
    while (head + tail < shorter && now.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
    const { doc } = this;
    doc.replaceRange(wanted.slice(head, wanted.length - tail), doc.posFromIndex(head), doc.posFromIndex(now.length - tail));
    this.conflict = false;
  }

  /** Underlines each condition, and writes its values under its line. @param {LineNote[]} notes */
  annotate(notes) {
    for (const remove of this.#unannotate.splice(0)) remove();
    if (this.dirty) return;
    const doc = /** @type {CodeMirror.Doc & CodeMirror.Editor} */ (this.doc);
    const inOrder = notes.slice(-MOST_NOTES).sort((a, b) => a.line - b.line || a.column - b.column);
    for (const [number, group] of Map.groupBy(inOrder, (note) => note.line)) {
      const row = Math.min(doc.lastLine(), number - 1);
      const values = el("div", { class: "value-notes" }, ...group.map(({ tone, text }) => el("span", { class: `value-note ${tone}` }, text)));
      const marks = group.map((note) => {
        const from = this.positionOf(note);
        return doc.markText(from, { ...from, ch: from.ch + note.source.length }, { className: `${note.tone}-source` });
      });
      const widget = doc.addLineWidget(row, values, { noHScroll: true });
      const line = group.some(({ tone }) => tone === "blocked") && doc.addLineClass(row, "wrap", "deciding-line");
      this.#unannotate.push(() => {
        for (const mark of [...marks, widget]) mark.clear();
        if (line) doc.removeLineClass(line, "wrap", "deciding-line");
      });
    }
  }

  /** @param {Pick<Problem, "line" | "column">} problem */
  positionOf({ line, column }) {
    const row = Math.min(this.doc.lastLine(), (line ?? 1) - 1);
    // A column counts characters, and the editor counts UTF-16 units.
    return { line: row, ch: [...this.doc.getLine(row)].slice(0, (column ?? 1) - 1).join("").length };
  }

  /**
   * Writes each problem under its line. Their places are those of the saved text, so while that is being
   * changed the marks that are there move with it, and no new one is placed.
   * @param {Problem[]} problems
   */
  mark(problems) {
    const same = JSON.stringify(problems) === JSON.stringify(this.problems);
    if (same && (this.dirty || this.#unmark.length)) return;
    this.problems = problems;
    for (const unmark of this.#unmark.splice(0)) unmark();
    if (this.dirty) return;
    // The declarations give line classes to an editor only, but a document has them too.
    const doc = /** @type {CodeMirror.Doc & CodeMirror.Editor} */ (this.doc);
    for (const problem of problems.slice(0, MOST_NOTES)) {
      const { severity, message, help } = problem;
      const from = this.positionOf(problem);
      const word = /^(?:[\w$]+|"[^"]*"|'[^']*'|.)/u.exec(doc.getLine(from.line).slice(from.ch))?.[0] ?? "";
      const squiggle = doc.markText(from, { ...from, ch: from.ch + word.length }, { className: `squiggle ${severity}` });
      const line = doc.addLineClass(from.line, "wrap", `${severity}-line`);
      const note = el("div", { class: `line-note ${severity}` }, message, help && el("span", {}, help));
      const widget = doc.addLineWidget(from.line, note, { noHScroll: true });
      this.#unmark.push(() => {
        squiggle.clear();
        widget.clear();
        doc.removeLineClass(line, "wrap", `${severity}-line`);
      });
    }
  }
}
