// Filters the compiler's diagnostics. In JavaScript, only those that mean a real fault at run time are kept,
// and reworded. In TypeScript, the rest are kept as they are: there the author asked for them.
import { alternatives, categoryOf, described, isAny, isLanguageType, languageName } from "./language.js";
import { nameText, nodeSpanning, quoted, textOf } from "./syntax.js";

const MISSING_MEMBER = new Set([2339, 2551, 2568]);
const MISSING_NAME = new Set([
  2304, 2552, 2580, 2581, 2582, 2583, 2584, 2585, 2591, 2592, 2593, 2662, 2663, 2693, 2708, 2867, 2868, 18004,
]);
const READ_ONLY = new Set([2540, 2542, 2704]);
const BAD_OPERANDS = 2365;
const BAD_OPERAND = new Set([2362, 2363, BAD_OPERANDS]);
const NEVER_EQUAL = new Set([2367, 2678]);
const BAD_ARGUMENT = new Set([
  2322, 2345, 2353, 2554, 2555, 2556, 2559, 2560, 2561, 2739, 2740, 2741, 2769, 2820, 4104,
]);
const TOO_EARLY = new Set([2448, 2449]);
const [CONSTANT, NOT_CALLABLE, NOT_ITERABLE, WRONG_COUNT] = [2588, 2349, 2488, 2554];
const MISSING_FILE = new Set([2307, 2792]);
/** A newer library than is loaded, and a type that inference made circular. */
const NEVER_SHOWN = new Set([2550, 2502]);

const MESSAGE_CHARACTERS = 500;

export class CompilerErrors {
  /** @param {import("./members.js").Members} members */
  constructor(members) {
    this.members = members;
    this.calls = members.calls;
    this.names = members.names;
    this.checker = members.checker;
  }

  /** @param {import("typescript").Diagnostic} diagnostic @param {SourceFile} file @returns {Finding[]} */
  of({ code, start = 0, length = 0, messageText, category }, file) {
    if (category !== ts.DiagnosticCategory.Error || NEVER_SHOWN.has(code)) return [];
    const node = nodeSpanning(file, start, start + length);
    const reworded = this.#reworded(code, node);
    if (reworded || ts.isInJSFile(file)) return reworded ?? [];
    const message = ts
      .flattenDiagnosticMessageText(messageText, " ")
      .replace(/\s+/g, " ")
      .replaceAll("/definition/", "./");
    return [
      {
        node,
        message: message.slice(0, MESSAGE_CHARACTERS),
        help: `change the value or its annotation so that they agree (TypeScript's error ${code})`,
      },
    ];
  }

  /** Undefined for a diagnostic that only an annotation can make a fault. @param {number} code @param {Syntax} node @returns {Finding[] | undefined} */
  #reworded(code, node) {
    const { parent } = node;
    const text = textOf(node);
    if (MISSING_MEMBER.has(code))
      return ts.isElementAccessExpression(parent) ? [] : this.members.checkMissing(node, nameText(node) ?? text);
    if (MISSING_NAME.has(code) && ts.isIdentifier(node)) return this.#missingName(node);
    // The linker reports those.
    if (MISSING_FILE.has(code) && (ts.isImportDeclaration(parent) || ts.isExportDeclaration(parent))) return [];
    if (code === CONSTANT)
      return [{ node, message: `${quoted(text)} is a constant, and cannot be assigned`, help: "declare it with let" }];
    if (TOO_EARLY.has(code))
      return [
        {
          node,
          message: `${quoted(text)} is used before its declaration`,
          help: "move the declaration above this line",
        },
      ];
    if (READ_ONLY.has(code))
      return this.#readOnly(ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) ? node : parent);
    if (NEVER_EQUAL.has(code)) return this.#neverEqual(node);
    if (BAD_OPERAND.has(code)) {
      const findings = this.members.notNumbers(
        code === BAD_OPERANDS && ts.isBinaryExpression(node) ? [node.left, node.right] : [node],
      );
      return findings.length ? findings : undefined;
    }
    if (code === NOT_CALLABLE)
      return this.#notCallable(ts.isPropertyAccessExpression(parent) && parent.name === node ? parent : node);
    if (code === NOT_ITERABLE) return this.#notIterable(node);
    return BAD_ARGUMENT.has(code) ? this.#badArgument(code, node) : undefined;
  }

  /** @param {Identifier} node @returns {Finding[]} */
  #missingName(node) {
    const { checker } = this;
    const name = node.text;
    if (this.names.spelled(name).some(({ parent }) => ts.isTypeOfExpression(parent)) || this.#isSetOnGlobalThis(name))
      return [];
    const isType = ts.isTypeReferenceNode(node.parent);
    const known = checker
      .getSymbolsInScope(node, (isType ? ts.SymbolFlags.Type : ts.SymbolFlags.Value) | ts.SymbolFlags.Alias)
      .map((each) => each.name);
    if (isType) {
      const isCtx = /Context$|Ctx$/.test(name);
      return [
        {
          node,
          name,
          known: isCtx ? [] : known,
          message: `there is no type ${quoted(name)}`,
          help: isCtx
            ? "ctx has the global type Ctx, and needs no annotation"
            : "declare it, or bring it in with import type",
        },
      ];
    }
    const message = `${quoted(name)} is not defined`;
    if (name === "ctx")
      return [{ node, message, help: "ctx is the parameter of onBar: pass it to the function that needs it" }];
    const ctx = checker.resolveName("Ctx", undefined, ts.SymbolFlags.Type, false)?.members;
    if (ctx?.has(ts.escapeLeadingUnderscores(name))) return [{ node, message, help: `write ctx.${name}` }];
    return [
      { node, name, known, message, help: "declare it with const or let, or import it from the file that exports it" },
    ];
  }

  /** @param {string} name */
  #isSetOnGlobalThis(name) {
    return this.names.written.has(name) && this.names.spelled("globalThis").length > 0;
  }

  /** @param {Syntax} access @returns {Finding[] | undefined} */
  #readOnly(access) {
    if (!ts.isPropertyAccessExpression(access) && !ts.isElementAccessExpression(access)) return undefined;
    const type = this.checker.getTypeAtLocation(access.expression);
    if (!isLanguageType(type)) return undefined;
    const isAccum = textOf(access).endsWith(".accum");
    const isData = /Item$|Session$|Event$/.test(languageName(type) ?? "");
    // A copy made with a spread has no such type, but an object of the author's may be taken for one.
    if (isData && !this.members.comesFromLanguage(access.expression)) return [];
    const help = isAccum
      ? `set its properties, as in ${textOf(access)}.count = 0, or use Object.assign`
      : "keep your own values in a variable, or in ctx.accum";
    return [{ node: access, message: `${textOf(access)} is read-only`, help }];
  }

  /** @param {Syntax} node */
  #neverEqual(node) {
    const { parent } = node;
    if (ts.isCaseClause(parent)) return this.calls.checkComparison(parent.parent.parent.expression, parent.expression);
    if (!ts.isBinaryExpression(node)) return [];
    // `n == "5"` can be true.
    if (
      textOf(node.operatorToken).length === 2 &&
      [node.left, node.right].some((side) => ts.isLiteralExpression(side) && !Number.isNaN(Number(side.text)))
    )
      return [];
    return [...this.calls.checkComparison(node.left, node.right), ...this.calls.checkComparison(node.right, node.left)];
  }

  /** @param {Syntax} node @returns {Finding[] | undefined} */
  #notCallable(node) {
    const { checker } = this;
    const type = checker.getTypeAtLocation(node);
    if (isAny(type) || alternatives(type).some((each) => categoryOf(checker, each) === "function")) return [];
    if (!isLanguageType(type) && !this.members.comesFromLanguage(/** @type {Expression} */ (node))) return undefined;
    const help = isLanguageType(type) ? "use one of its members" : "remove the parentheses; earlier bars are at bar(n)";
    return [{ node, message: `${textOf(node)} is ${described(checker, type)}, not a function`, help }];
  }

  /** @param {Syntax} node @returns {Finding[] | undefined} */
  #notIterable(node) {
    const type = this.checker.getTypeAtLocation(node);
    if (!isLanguageType(type)) return undefined;
    const subject = ts.isArrayBindingPattern(node) ? "this" : textOf(node);
    return [
      { node, message: `${subject} is ${described(this.checker, type)}, not a list`, help: "read its fields by name" },
    ];
  }

  /** @param {number} code @param {Syntax} node @returns {Finding[] | undefined} */
  #badArgument(code, node) {
    const call = ts.findAncestor(node, (each) => (ts.isBlock(each) ? "quit" : ts.isCallExpression(each)));
    if (!call || !ts.isCallExpression(call)) return undefined;
    const outer =
      call === node && code !== WRONG_COUNT
        ? ts.findAncestor(call.parent, (each) => (ts.isBlock(each) ? "quit" : ts.isCallExpression(each)))
        : call;
    if (!outer || !ts.isCallExpression(outer)) return undefined;
    // calls.js checks these.
    if (this.calls.signatureOf(outer)) return [];
    const isUntyped = this.names.functionNamedBy(outer.expression)?.parameters.every((parameter) => !parameter.type);
    return isUntyped ? [] : undefined;
  }
}
