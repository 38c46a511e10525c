// Completion and hover. The compiler's own editor services are not loaded, so these ask its checker.
import { alternatives, isAuthors, isInLanguage, literalsOf, memberNames } from "./language.js";
import { LANGUAGE_FILE } from "./program.js";

/** @typedef {import("typescript").Symbol} Declared */

/** Put at the cursor, so that `ctx.ta.` parses as a whole expression whatever follows it. */
export const PLACEHOLDER = "$cursor";
const MOST_NAMES = 500;
const MOST_NAME_CHARACTERS = 200;
const MOST_SIGNATURE_CHARACTERS = 400;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

/** @param {Syntax} node @param {number} offset @returns {Syntax} the innermost one there */
function nodeAt(node, offset) {
  const child = ts.forEachChild(node, (each) => (each.pos <= offset && offset < each.end ? each : undefined));
  return child ? nodeAt(child, offset) : node;
}

/** @param {Checker} checker @param {Type | undefined} type */
function membersOf(checker, type) {
  const options = type ? alternatives(checker.getNonNullableType(type)) : [];
  return options.flatMap((each) => {
    const apparent = checker.getApparentType(each);
    return memberNames(checker, each).flatMap((name) => checker.getPropertyOfType(apparent, name) ?? []);
  });
}

/** @param {Checker} checker @param {Identifier} node @returns {Declared[]} */
function candidates(checker, node) {
  const { parent } = node;
  if (ts.isPropertyAccessExpression(parent) && parent.name === node) {
    return membersOf(checker, checker.getTypeAtLocation(parent.expression));
  }
  if (
    ts.isObjectLiteralElement(parent) &&
    parent.name === node &&
    ts.isObjectLiteralExpression(parent.parent)
  ) {
    const expected = checker.getContextualType(parent.parent);
    const objects = expected
      ? alternatives(expected).filter((each) => each.flags & ts.TypeFlags.StructuredType)
      : [];
    const fields = objects.flatMap((each) => membersOf(checker, each));
    if (fields.length) return fields;
  }
  return checker
    .getSymbolsInScope(node, ts.SymbolFlags.Value | ts.SymbolFlags.Alias)
    .filter((each) => each.declarations?.length);
}

/** @param {Checker} checker @param {Declared} symbol @param {Syntax} [use] gives the type at that place */
function describe(checker, symbol, use) {
  const declaration = symbol.declarations?.[0];
  const file = declaration && ts.getSourceFileOfNode(declaration);
  const isFunction = symbol.flags & (ts.SymbolFlags.Function | ts.SymbolFlags.Method);
  let [signature, line] = ["", /** @type {number | undefined} */ (undefined)];
  if (declaration && file && !isAuthors(declaration)) {
    const start = ts.getTokenPosOfNode(declaration);
    signature = file.text
      .slice(start, declaration.end)
      .replace(/\s+/g, " ")
      .replace(/^declare |;$/g, "");
    if (file.fileName === LANGUAGE_FILE) line = ts.getLineAndCharacterOfPosition(file, start).line;
  }
  if (use && !(signature && isFunction))
    signature = `${symbol.name}: ${checker.typeToString(checker.getTypeAtLocation(use))}`;
  return {
    name: symbol.name,
    kind: isFunction ? "function" : symbol.flags & ts.SymbolFlags.Property ? "property" : "variable",
    signature: signature.slice(0, MOST_SIGNATURE_CHARACTERS).toWellFormed(),
    isBuiltIn: !isAuthors(declaration) && !isInLanguage(declaration),
    line,
  };
}

/** @param {Checker} checker @param {import("typescript").StringLiteral} node */
function expectedStrings(checker, node) {
  const { parent } = node;
  const signatures = ts.isCallExpression(parent)
    ? checker.getSignaturesOfType(checker.getTypeAtLocation(parent.expression), ts.SignatureKind.Call)
    : [];
  // The context of an id would give only the id that is there, since the call's type is inferred from it.
  const parameters = signatures.flatMap(
    (each) => each.parameters[/** @type {any} */ (parent).arguments.indexOf(node)] ?? [],
  );
  const types = parameters.length
    ? parameters.map((each) => checker.getTypeOfSymbol(each))
    : [checker.getContextualType(node)];
  return types.flatMap((type) => (type ? literalsOf(checker.getBaseConstraintOfType(type) ?? type) : []));
}

/** @param {Checker} checker @param {SourceFile} file @param {CursorRequest} cursor */
export function namesAt(checker, file, { question, offset }) {
  const node = nodeAt(file, offset);
  let found;
  if (ts.getTokenPosOfNode(node) > offset) return [];
  if (question === "hover") {
    const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    found = symbol ? [describe(checker, symbol, node)] : [];
  } else if (ts.isStringLiteral(node)) {
    found = expectedStrings(checker, node).map((name) => ({
      name,
      kind: "constant",
      signature: "",
      isBuiltIn: false,
    }));
  } else {
    const symbols = ts.isIdentifier(node) ? candidates(checker, node) : [];
    found = symbols.filter(({ name }) => IDENTIFIER.test(name)).map((each) => describe(checker, each));
  }
  const fitting = found.filter(
    ({ name }) => name.length <= MOST_NAME_CHARACTERS && !name.includes(PLACEHOLDER),
  );
  return [...new Map(fitting.map((each) => [each.name, each])).values()].slice(0, MOST_NAMES);
}
