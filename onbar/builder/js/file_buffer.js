/** @param {string} text */
function withLineFeeds(text) {
  return text.replace(/\r\n?/g, "\n");
}

/** One file in the editor, with the saved text that its edits start from. */
export class FileBuffer {
  /** @type {Conflict[]} where its edits and a later save disagree */
  conflicts = [];
  #view;

  /**
   * @param {import("./code_view.js").CodeView} view
   * @param {string} path
   * @param {string} text
   * @param {string | null} base null where the draft had no such file
   */
  constructor(view, path, text, base) {
    this.#view = view;
    this.path = path;
    this.base = base;
    this.state = view.newState(path, text);
  }

  /** The edited text, with the line ends that the file had. */
  get text() {
    const { doc } = this.state;
    return doc.sliceString(0, doc.length, this.base?.includes("\r\n") ? "\r\n" : "\n");
  }

  get dirty() {
    return this.base === null || withLineFeeds(this.base) !== this.state.doc.toString();
  }

  /**
   * Replaces only the part that differs, which keeps the cursor, the scrolling and the undo history.
   * @param {string} text
   * @param {string | null} base
   */
  rebase(text, base) {
    this.base = base;
    this.conflicts = [];
    const [now, wanted] = [this.state.doc.toString(), withLineFeeds(text)];
    if (now === wanted) return;
    const shorter = Math.min(now.length, wanted.length);
    let [head, tail] = [0, 0];
    while (head < shorter && now[head] === wanted[head]) head++;
    while (head + tail < shorter && now.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
    const insert = wanted.slice(head, wanted.length - tail);
    this.#view.update(this, { changes: { from: head, to: now.length - tail, insert } });
  }
}
