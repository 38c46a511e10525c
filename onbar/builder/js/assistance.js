// Completion and hover. The server's typechecker answers both, from the language's declarations.
import { autocompletion } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { hoverTooltip } from "@codemirror/view";
import { el } from "../../chart/page/js/dom.js";
import { ask } from "./server.js";

/** @param {DeclaredName} name */
function description({ signature, doc }) {
  return el("div", { class: "declaration" }, el("code", {}, signature), doc && el("p", {}, doc));
}

/** @param {() => { path: string, files: Record<string, string> }} typed the open file, and all unsaved text */
export function assistance(typed) {
  /**
   * A failure shows nothing, since the page already says when the server is away.
   * @param {"complete" | "hover"} question
   * @param {import("@codemirror/state").EditorState} state
   * @param {number} offset
   * @returns {Promise<DeclaredName[]>}
   */
  const namesAt = (question, state, offset) => {
    const { path, files } = typed();
    // The offset is into the editor's text, whose lines end in a line feed alone.
    const body = { question, path, offset, files: { ...files, [path]: state.doc.toString() } };
    return ask("names", body).catch(() => []);
  };

  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const complete = async (context) => {
    const { state, pos, explicit } = context;
    const word = context.matchBefore(/[\w$]*/);
    const isWanted = explicit || context.matchBefore(/(?:[A-Za-z_$][\w$]*\??\.?|[)\]]\??\.|["'])$/);
    if (!word || !isWanted || /Comment|Definition/.test(syntaxTree(state).resolveInner(pos, -1).name))
      return null;
    const options = (await namesAt("complete", state, pos)).map((each) => ({
      label: each.name,
      type: each.kind,
      boost: each.isBuiltIn ? -1 : 0,
      info: each.signature ? () => description(each) : undefined,
    }));
    return { from: word.from, options, validFor: /^[\w$]*$/ };
  };

  const hover = hoverTooltip(async ({ state }, offset) => {
    const word = state.wordAt(offset);
    const [name] = word ? await namesAt("hover", state, word.from) : [];
    if (!word || !name) return null;
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom: description(name) }) };
  });
  return [autocompletion({ override: [complete], icons: false }), hover];
}
