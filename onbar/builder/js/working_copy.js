import { FileBuffer } from "./file_buffer.js";
import { ask, messageOf, shareToken, toast } from "./server.js";
import { UnsavedStore } from "./unsaved_store.js";

/** The draft with this tab's edits. Whatever others save is merged in, and unsaved text is never replaced. */
export class WorkingCopy {
  /** @type {Map<string, FileBuffer>} */
  buffers = new Map();
  revision = 0;
  /** @type {Map<string, string>} */
  #saved = new Map();
  #key = "";
  #store = new UnsavedStore();
  #queue = Promise.resolve();
  #view;
  #onChange;

  /** @param {import("./code_view.js").CodeView} view @param {() => void} onChange */
  constructor(view, onChange) {
    this.#view = view;
    this.#onChange = onChange;
    addEventListener(
      "beforeunload",
      (event) => this.unsaved.length && !this.#store.works && event.preventDefault(),
    );
  }

  get unsaved() {
    return [...this.buffers.values()].filter((buffer) => buffer.dirty);
  }

  get unsavedTexts() {
    return Object.fromEntries(this.unsaved.map(({ path, text }) => [path, text]));
  }

  /** To be called after every edit. */
  changed() {
    this.#store.keep(this.unsaved.map(({ path, text, base }) => ({ path, text, base })));
    this.#onChange();
  }

  /** @param {string} path @param {string} text @param {string | null} base */
  add(path, text, base) {
    this.buffers.set(path, new FileBuffer(this.#view, path, text, base));
  }

  /** @param {Draft} draft */
  receive(draft) {
    return this.#inTurn(async () => {
      // Another flow is being served at this address. This one's text waits in the browser for its return.
      if (this.#key && this.#key !== draft.key) return location.reload();
      if (!this.#key) {
        shareToken((this.#key = draft.key));
        for (const { path, text, base } of await this.#store.open(draft.key)) this.add(path, text, base);
      }
      await this.#takeIn(draft);
    });
  }

  /** Saves every changed file as one revision, unless one has a conflict. */
  save() {
    return this.#inTurn(async () => {
      await this.#mergeAll();
      const sent = this.unsaved.map((buffer) => ({ buffer, text: buffer.text }));
      if (!sent.length || sent.some(({ buffer }) => buffer.conflicts.length)) return;
      const { saved, draft } = await ask("save", { files: this.unsavedTexts, baseRevision: this.revision });
      if (saved) for (const { buffer, text } of sent) buffer.base = text;
      await this.#takeIn(draft);
    });
  }

  /** Settles the lines in conflict. Each side's other changes stay. @param {FileBuffer} buffer @param {Resolution} choice */
  resolve(buffer, choice) {
    return this.#inTurn(() => this.#merge(buffer, choice));
  }

  /** @param {FileBuffer} buffer */
  discard(buffer) {
    return this.#inTurn(async () => this.#reset(buffer));
  }

  /** @param {FileBuffer} buffer */
  delete(buffer) {
    return this.#inTurn(async () => {
      await this.#move(buffer.path, null);
      this.buffers.delete(buffer.path);
    });
  }

  /** Unsaved changes go with the file, and stay unsaved. @param {FileBuffer} buffer @param {string} path */
  rename(buffer, path) {
    return this.#inTurn(async () => {
      await this.#move(buffer.path, path);
      this.buffers.delete(buffer.path);
      this.add(path, buffer.text, buffer.base);
      await this.#mergeAll();
    });
  }

  /** Moves or deletes the saved file. The server refuses if someone has saved since. @param {string} from @param {string | null} to */
  async #move(from, to) {
    const content = this.#saved.get(from);
    if (content === undefined) return;
    const patches = [{ op: "delete", path: from }, ...(to ? [{ op: "create", path: to, content }] : [])];
    this.revision = (await ask("edit", { patches, baseRevision: this.revision })).revision;
    this.#saved.delete(from);
    if (to) this.#saved.set(to, content);
  }

  /** Queues the work, so that a save asked for during another follows it. @param {() => Promise<void>} work */
  #inTurn(work) {
    const done = this.#queue.then(work).catch((error) => toast(messageOf(error)));
    return (this.#queue = done.then(() => this.changed()));
  }

  /** @param {Draft} draft */
  async #takeIn({ revision, files }) {
    // This page's own save can be confirmed before an answer that was sent earlier arrives.
    if (revision < this.revision) return;
    this.revision = revision;
    this.#saved = new Map(Object.entries(files));
    for (const [path, text] of this.#saved) if (!this.buffers.has(path)) this.add(path, text, text);
    await this.#mergeAll();
  }

  async #mergeAll() {
    for (const buffer of [...this.buffers.values()]) await this.#merge(buffer, null);
  }

  /** @param {FileBuffer} buffer @param {Resolution | null} choice */
  async #merge(buffer, choice) {
    const theirs = this.#saved.get(buffer.path) ?? null;
    while (buffer.base !== theirs) {
      if (!buffer.dirty) return this.#reset(buffer);
      const ours = buffer.text;
      const prefer = choice === "both" ? null : choice;
      const { text, conflicts } = await ask("merge", { base: buffer.base, ours, theirs, prefer });
      // The merged text lacks what was typed while the server worked, so the merge is tried again.
      if (buffer.text !== ours) continue;
      if (conflicts.length && !choice) return void (buffer.conflicts = conflicts);
      return text === null ? this.#reset(buffer) : buffer.rebase(text, theirs);
    }
    buffer.conflicts = [];
  }

  /** @param {FileBuffer} buffer */
  #reset(buffer) {
    const saved = this.#saved.get(buffer.path);
    if (saved === undefined) this.buffers.delete(buffer.path);
    else buffer.rebase(saved, saved);
  }
}
