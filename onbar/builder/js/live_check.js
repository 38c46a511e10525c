import { debounced } from "../../chart/page/js/dom.js";
import { LatestAnswer } from "./latest_answer.js";

const PAUSE_MS = 500;

/**
 * Errors first, and each mistake once. A check tells more than the failure that it causes on the same line.
 * @param {Problem[]} ofRun
 * @param {Problem[]} checked
 */
export function distinctProblems(ofRun, checked) {
  const faultyLines = new Set(
    checked.filter(({ severity }) => severity === "error").map(({ path, line }) => `${path}:${line}`),
  );
  const all = [...ofRun.filter(({ path, line }) => !faultyLines.has(`${path}:${line}`)), ...checked];
  const byPlace = new Map(all.map((each) => [JSON.stringify([each.path, each.line, each.message]), each]));
  return [...byPlace.values()].sort((a, b) => a.severity.localeCompare(b.severity, "en"));
}

/** Has lint and the typechecker read the editor's text, saved or not, whenever typing pauses. */
export class LiveCheck {
  /** @type {Problem[] | null} null while the text as it is has not been checked */
  problems = null;
  #subject = "";
  #editor;
  /** @type {LatestAnswer<{ problems: Problem[] }>} */
  #answers;
  #ask = debounced(() => this.#answers.ask(JSON.parse(this.#subject)), PAUSE_MS);

  /** @param {import("./editor.js").Editor} editor @param {() => void} onChange */
  constructor(editor, onChange) {
    this.#editor = editor;
    this.#answers = new LatestAnswer("check", (answer, fault) => {
      const message = `Lint and the typechecker did not run: ${fault}`;
      this.problems = answer?.problems ?? [
        { severity: "warning", message, help: null, path: null, line: null, column: null },
      ];
      onChange();
    });
    editor.addEventListener("change", () => {
      if (this.#currentSubject === this.#subject) return;
      this.again();
      onChange();
    });
  }

  get #currentSubject() {
    return JSON.stringify({ baseRevision: this.#editor.revision, files: this.#editor.unsavedTexts });
  }

  again() {
    this.#subject = this.#currentSubject;
    this.problems = null;
    this.#answers.ask(null);
    this.#ask();
  }
}
