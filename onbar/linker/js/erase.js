import { characterOffsets, isStackOverflow } from "./offsets.js";

const MAX_ERRORS = 20;

/** @param {import("typescript").Node} node */
function unerasableKind(node) {
  if (ts.isEnumDeclaration(node)) return "enum";
  if (ts.isModuleDeclaration(node)) return "namespace";
  if (ts.isImportEqualsDeclaration(node) || ts.isExportAssignment(node)) return "commonjs";
  if (ts.isTypeAssertionExpression(node)) return "assertion";
  return ts.isModifier(node) ? "parameter" : "unerasable";
}

/**
 * The path of an `import type` or `export type … from`, which erasing removes whole.
 * @param {import("typescript").Statement} statement
 */
function typeOnlySpecifier(statement) {
  if (ts.isImportDeclaration(statement) && statement.importClause?.isTypeOnly) return statement.moduleSpecifier;
  if (ts.isExportDeclaration(statement) && statement.isTypeOnly) return statement.moduleSpecifier;
}

/**
 * An astral character inside a type becomes two spaces. The host wants one, to keep its offsets.
 * @param {string} text
 * @param {string} blanked
 */
function oneSpaceForEachCharacter(text, blanked) {
  let code = "";
  let from = 0;
  for (const { index } of text.matchAll(/[\udc00-\udfff]/g)) {
    if (blanked[index] === text[index]) continue;
    code += blanked.slice(from, index);
    from = index + 1;
  }
  return code + blanked.slice(from);
}

/** @param {string} text */
function erase(text) {
  const at = characterOffsets(text);
  const options = { languageVersion: ts.ScriptTarget.ESNext, jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
  const file = ts.createSourceFile("input.ts", text, options, false, ts.ScriptKind.TS);
  const [first] = /** @type {any} */ (file).parseDiagnostics;
  if (first) {
    const message = ts.flattenDiagnosticMessageText(first.messageText, " ");
    return { errors: [[at(first.start), "typescript", message.slice(0, 300)]] };
  }
  /** @type {[number, string, string][]} */
  const errors = [];
  const blanked = blankSourceFile(file, (node) => errors.push([at(node.getStart(file)), unerasableKind(node), ""]));
  if (errors.length) return { errors: errors.slice(0, MAX_ERRORS) };
  const typeImports = file.statements.flatMap((statement) => {
    const path = typeOnlySpecifier(statement);
    return path && ts.isStringLiteral(path) ? [[at(path.getStart(file)), path.text]] : [];
  });
  return { code: oneSpaceForEachCharacter(text, blanked), typeImports };
}

/**
 * @param {string} _operation
 * @param {string} argument
 */
export function main(_operation, argument) {
  try {
    return JSON.stringify(erase(JSON.parse(argument).text));
  } catch (error) {
    if (isStackOverflow(error)) return JSON.stringify({ tooDeep: 0 });
    throw error;
  }
}
