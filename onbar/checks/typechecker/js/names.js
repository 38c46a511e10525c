// Where each name is used in the author's files. Nothing here asks for a type, so inference may use it freely.
import { kindsStoredAs } from "../../../stdlib/js/outputs/kinds.js";
import { memoize } from "./memoize.js";
import { accessOf, calleeName, isVariable, nameText, unwrapped, wrapped } from "./syntax.js";

const TAKES_OPTIONS = new Set([
  "meta",
  "declare",
  "use",
  "emit",
  "session",
  ...kindsStoredAs("shapes"),
  ...kindsStoredAs("items"),
  "lifecycle",
]);

export class Names {
  /** @type {Map<string, Identifier[]>} */
  #byText = new Map();
  /** @type {Identifier[]} */
  #imported = [];
  /** @type {Set<string>} Properties that are assigned or deleted, on any object. */
  written = new Set();
  /** @type {Set<string>} Variables and properties whose type the code asks about, as with `typeof`. */
  narrowed = new Set();
  /** @type {import("typescript").CallExpression[]} */
  calls = [];
  /** @type {import("typescript").ElementAccessExpression[]} */
  elementAccesses = [];

  /** @param {readonly SourceFile[]} files @param {Checker} checker */
  constructor(files, checker) {
    this.checker = checker;
    // A long chain of operators is a deep tree, so this does not recurse.
    /** @type {Syntax[]} */
    const pending = [...files];
    const add = (/** @type {Syntax} */ child) => void pending.push(child);
    for (let node; (node = pending.pop());) {
      if (ts.isIdentifier(node)) this.#addIdentifier(node);
      else {
        if (ts.isCallExpression(node)) this.calls.push(node);
        else if (ts.isElementAccessExpression(node)) this.#addElementAccess(node);
        ts.forEachChild(node, add);
      }
    }
  }

  /** @param {Identifier} name */
  #addIdentifier(name) {
    const { text, parent } = name;
    const known = this.#byText.get(text);
    if (known) known.push(name);
    else this.#byText.set(text, [name]);
    const access = accessOf(name);
    if (isAskedItsType(access ?? name)) this.narrowed.add(text);
    if (access) this.#noteWrite(access, text);
    else if ((ts.isImportSpecifier(parent) || ts.isImportClause(parent)) && parent.name === name)
      this.#imported.push(name);
  }

  /** @param {import("typescript").ElementAccessExpression} access */
  #addElementAccess(access) {
    this.elementAccesses.push(access);
    if (ts.isStringLiteralLike(access.argumentExpression)) this.#noteWrite(access, access.argumentExpression.text);
  }

  /** @param {Syntax} access @param {string} name */
  #noteWrite(access, name) {
    if (ts.isAssignmentTarget(access) || ts.isDeleteExpression(access.parent)) this.written.add(name);
  }

  /** @param {string} text */
  spelled(text) {
    return this.#byText.get(text) ?? [];
  }

  /** Whether some object of the author's own, and not just the options of a call, has this property. */
  isOwnProperty = memoize((/** @type {string} */ text) => {
    const defines = (/** @type {Identifier} */ name) => {
      const { parent } = name;
      if (ts.isClassElement(parent)) return parent.name === name;
      return ts.isObjectLiteralElementLike(parent) && parent.name === name && !isInOptions(parent);
    };
    return this.written.has(text) || this.spelled(text).some(defines);
  });

  /** What a variable's name, or `namespace.name`, stands for, through imports. @type {(node: Syntax) => Syntax | undefined} */
  declarationOf = memoize((node) => this.#resolve(node));

  /** @param {Syntax} node */
  #resolve(node) {
    const { checker } = this;
    let symbol;
    if (ts.isPropertyAccessExpression(node)) {
      const owner = this.declarationOf(node.expression);
      if (owner && ts.isSourceFile(owner)) symbol = checker.getSymbolAtLocation(node.name);
    } else if (ts.isIdentifier(node)) {
      symbol = checker.resolveName(
        node.text,
        node,
        ts.SymbolFlags.Value | ts.SymbolFlags.ExportValue | ts.SymbolFlags.Alias,
        false,
      );
    }
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    return symbol && checker.getExportSymbolOfSymbol(symbol).valueDeclaration;
  }

  /** Every expression that reads or writes a declared name, in any file. @type {(declaration: Syntax) => Expression[]} */
  referencesTo = memoize((declaration) => {
    const imported = ts.isParameter(declaration) ? [] : (this.#importsByDeclaration().get(declaration) ?? []);
    const texts = new Set([/** @type {any} */ (declaration).name, ...imported].map(nameText));
    return [...texts].flatMap((text) => this.#usesByDeclaration(text ?? "").get(declaration) ?? []);
  });

  /** @type {() => Map<Syntax | undefined, Identifier[]>} */
  #importsByDeclaration = memoize(() => Map.groupBy(this.#imported, (name) => this.declarationOf(name)));

  #usesByDeclaration = memoize((/** @type {string} */ text) => {
    const uses = this.spelled(text).flatMap((name) => accessOf(name) ?? (isValue(name) ? name : []));
    return Map.groupBy(uses.reverse(), (use) => this.declarationOf(use));
  });

  /** The function that an expression names, where that is plain to see. @param {Expression} expression */
  functionNamedBy(expression) {
    let node = this.declarationOf(unwrapped(expression));
    if (node && ts.isExportAssignment(node)) node = unwrapped(node.expression);
    if (node && isVariable(node))
      node = ts.isVariableDeclaration(node) && node.initializer ? unwrapped(node.initializer) : undefined;
    return node && ts.isFunctionLike(node) ? node : undefined;
  }
}

/** @param {Syntax} node */
function isAskedItsType({ parent }) {
  if (ts.isBinaryExpression(parent))
    return (
      parent.operatorToken.kind === ts.SyntaxKind.InstanceOfKeyword ||
      parent.operatorToken.kind === ts.SyntaxKind.InKeyword
    );
  return ts.isTypeOfExpression(parent) || (ts.isCallExpression(parent) && calleeName(parent) === "isArray");
}

/** False for a name that declares or labels something. @param {Identifier} name */
function isValue(name) {
  const parent = /** @type {any} */ (name.parent);
  if (ts.isShorthandPropertyAssignment(parent)) return true;
  return parent.name !== name && parent.propertyName !== name && parent.label !== name && !ts.isTypeNode(parent);
}

/** @param {Syntax} property @returns {boolean} */
function isInOptions(property) {
  const { parent } = wrapped(property.parent);
  if (ts.isPropertyAssignment(parent)) return nameText(parent.name) !== "data" && isInOptions(parent);
  return ts.isCallExpression(parent) && TAKES_OPTIONS.has(calleeName(parent) ?? "");
}
