// Problems and explained values, drawn at their lines. They move with the text as it is edited.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { el } from "../../chart/page/js/dom.js";

/** @import { Text } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */

const MOST_NOTES = 100;
const FIRST_WORD = /^(?:[\w$]+|"[^"]*"|'[^']*'|.)/u;

class Note extends WidgetType {
  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.element = element;
  }

  /** @param {Note} other */
  eq(other) {
    return this.element.isEqualNode(other.element);
  }

  toDOM() {
    return this.element;
  }
}

/** @param {boolean} outlastsEdits */
function markLayer(outlastsEdits) {
  /** @type {import("@codemirror/state").StateEffectType<DecorationSet>} */
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update(marks, { effects, changes, docChanged }) {
      const kept = docChanged && !outlastsEdits ? Decoration.none : marks.map(changes);
      return effects.findLast((effect) => effect.is(replace))?.value ?? kept;
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  return { field, replace };
}

const problemLayer = markLayer(true);
const valueLayer = markLayer(false);
export const lineMarks = [problemLayer.field, valueLayer.field];

/** @param {Text} doc @param {Pick<Problem, "line" | "column">} place */
export function offsetOf(doc, { line, column }) {
  const { from, text } = doc.line(Math.max(1, Math.min(doc.lines, line ?? 1)));
  // A column counts characters, and the editor counts UTF-16 units.
  return from + [...text].slice(0, (column ?? 1) - 1).join("").length;
}

/** @param {number} from @param {number} to @param {string} className */
function underline(from, to, className) {
  return from < to ? [Decoration.mark({ class: className }).range(from, to)] : [];
}

/** @param {number} lineEnd @param {HTMLElement} element */
function below(lineEnd, element) {
  return Decoration.widget({ widget: new Note(element), block: true, side: 1 }).range(lineEnd);
}

/** The effect that writes each problem under its line. @param {Text} doc @param {Problem[]} problems */
export function problemMarks(doc, problems) {
  const marks = problems.slice(0, MOST_NOTES).flatMap((problem) => {
    const { severity, message, help } = problem;
    const from = offsetOf(doc, problem);
    const line = doc.lineAt(from);
    const word = FIRST_WORD.exec(doc.sliceString(from, line.to))?.[0] ?? "";
    return [
      Decoration.line({ class: `${severity}-line` }).range(line.from),
      ...underline(from, from + word.length, `squiggle ${severity}`),
      below(line.to, el("div", { class: `line-note ${severity}` }, message, help && el("span", {}, help))),
    ];
  });
  return problemLayer.replace.of(Decoration.set(marks, true));
}

/** The effect that underlines conditions, with their values below. @param {Text} doc @param {LineNote[]} notes */
export function valueMarks(doc, notes) {
  const inOrder = notes.slice(-MOST_NOTES).sort((a, b) => a.line - b.line || a.column - b.column);
  const marks = [...Map.groupBy(inOrder, (note) => note.line).values()].flatMap((group) => {
    const line = doc.lineAt(offsetOf(doc, group[0]));
    const values = group.map(({ tone, text }) => el("span", { class: `value-note ${tone}` }, text));
    const decides = group.some(({ tone }) => tone === "blocked");
    return [
      ...(decides ? [Decoration.line({ class: "deciding-line" }).range(line.from)] : []),
      ...group.flatMap((note) => {
        const from = offsetOf(doc, note);
        return underline(from, Math.min(line.to, from + note.source.length), `${note.tone}-source`);
      }),
      below(line.to, el("div", { class: "value-notes" }, ...values)),
    ];
  });
  return valueLayer.replace.of(Decoration.set(marks, true));
}
