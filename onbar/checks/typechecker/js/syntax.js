// Small questions about a syntax tree.

const QUOTED_CHARACTERS = 60;

/** @param {string} text */
export function clipped(text) {
  const line = text.slice(0, 400).replace(/\s+/g, " ");
  return line.length > QUOTED_CHARACTERS ? `${line.slice(0, QUOTED_CHARACTERS)}…` : line;
}

/** @param {string} text */
export const quoted = (text) => JSON.stringify(clipped(text));

/** A node's source text, to quote in a message. @param {Syntax} node */
export const textOf = (node) => clipped(ts.getSourceFileOfNode(node).text.slice(ts.getTokenPosOfNode(node), node.end));

/** The name of a property or a variable, unless it is computed. @param {Syntax | undefined} name */
export const nameText = (name) =>
  name && (ts.isIdentifier(name) || ts.isStringLiteralLike(name)) ? name.text : undefined;

/** @param {Syntax} node */
const isWrapper = (node) =>
  ts.isParenthesizedExpression(node) ||
  ts.isAsExpression(node) ||
  ts.isSatisfiesExpression(node) ||
  ts.isNonNullExpression(node);

/** Without parentheses, casts and Object.freeze, none of which changes a value. @param {Expression} node @returns {Expression} */
export function unwrapped(node) {
  if (isWrapper(node)) return unwrapped(node.expression);
  return isFreezing(node) ? unwrapped(node.arguments[0]) : node;
}

/** The inverse of `unwrapped`. @param {Syntax} node @returns {Syntax} */
export function wrapped(node) {
  const { parent } = node;
  return isWrapper(parent) || (isFreezing(parent) && parent.arguments[0] === node) ? wrapped(parent) : node;
}

/** @param {Syntax} node @returns {node is import("typescript").CallExpression & {frozen: true}} */
const isFreezing = (node) =>
  ts.isCallExpression(node) &&
  node.arguments.length === 1 &&
  calleeName(node) === "freeze" &&
  textOf(node.expression) === "Object.freeze";

/** @param {import("typescript").CallExpression} call */
export const calleeName = ({ expression }) =>
  nameText(ts.isPropertyAccessExpression(expression) ? expression.name : expression);

/** @param {import("typescript").CallExpression} call */
export const isMathCall = ({ expression }) =>
  ts.isPropertyAccessExpression(expression) &&
  nameText(expression.expression) === "Math" &&
  ts.isIdentifier(expression.expression);

/** @param {Syntax} node */
export const isCalled = (node) => ts.isCallExpression(node.parent) && node.parent.expression === node;

/** @param {Syntax} node */
export const isNothing = (node) =>
  node.kind === ts.SyntaxKind.NullKeyword || (ts.isIdentifier(node) && node.text === "undefined");

/** @param {Syntax} node @returns {node is Variable} */
export const isVariable = (node) => ts.isParameter(node) || ts.isVariableDeclaration(node) || ts.isBindingElement(node);

/** `a.b`, given the `b`. @param {Syntax} name */
export const accessOf = (name) =>
  ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : undefined;

/** `a.b`, given the `a`. @param {Syntax} node */
export const accessOn = (node) =>
  ts.isPropertyAccessExpression(node.parent) && node.parent.expression === node ? node.parent : undefined;

/** What an object literal gives for a key. @param {import("typescript").ObjectLiteralExpression} literal @param {string} key */
export function valueIn(literal, key) {
  const property = literal.properties.findLast(({ name }) => nameText(name) === key);
  return property && valueOf(property);
}

/** @param {import("typescript").ObjectLiteralElementLike} property @returns {Expression | undefined} */
export function valueOf(property) {
  if (ts.isPropertyAssignment(property)) return property.initializer;
  return ts.isShorthandPropertyAssignment(property) ? property.name : undefined;
}

/** @param {FunctionSyntax} fn */
export function returnedBy(fn) {
  const { body, asteriskToken } = /** @type {import("typescript").FunctionLikeDeclaration} */ (fn);
  if (!body || asteriskToken) return [];
  if (!ts.isBlock(body)) return [body];
  /** @type {Expression[]} */
  const returned = [];
  ts.forEachReturnStatement(body, ({ expression }) => void (expression && returned.push(expression)));
  return returned;
}

/** The innermost node that spans those offsets. @param {Syntax} node @param {number} start @param {number} end */
export function nodeSpanning(node, start, end) {
  for (;;) {
    const child = ts.forEachChild(node, (each) => (each.pos <= start && end <= each.end ? each : undefined));
    if (!child) return node;
    node = child;
  }
}

/** Whether the code around a value allows for its being undefined. @param {Syntax} value */
export function mayBeAbsent(value) {
  const node = wrapped(value);
  const { parent } = node;
  if (ts.isBindingElement(node)) return node.initializer !== undefined;
  if (ts.isTypeOfExpression(parent)) return true;
  if (!ts.isBinaryExpression(parent))
    return (
      ts.isOptionalChain(parent) &&
      parent.expression === node &&
      "questionDotToken" in parent &&
      !!parent.questionDotToken
    );
  if (parent.operatorToken.kind === ts.SyntaxKind.QuestionQuestionToken) return parent.left === node;
  return isNothing(parent.right);
}

/** Whether the code branches on a value. @param {Syntax} value */
export function isTested(value) {
  const node = wrapped(value);
  const { parent } = node;
  if (ts.isConditionalExpression(parent)) return parent.condition === node;
  if (ts.isBinaryExpression(parent)) return TESTS.has(parent.operatorToken.kind);
  if (ts.isPrefixUnaryExpression(parent)) return parent.operator === ts.SyntaxKind.ExclamationToken;
  return ts.isIfStatement(parent) || ts.isSwitchStatement(parent) || ts.isTypeOfExpression(parent);
}

const TESTS = new Set([
  ts.SyntaxKind.EqualsEqualsToken,
  ts.SyntaxKind.EqualsEqualsEqualsToken,
  ts.SyntaxKind.ExclamationEqualsToken,
  ts.SyntaxKind.ExclamationEqualsEqualsToken,
  ts.SyntaxKind.AmpersandAmpersandToken,
  ts.SyntaxKind.BarBarToken,
  ts.SyntaxKind.InKeyword,
  ts.SyntaxKind.InstanceOfKeyword,
]);
