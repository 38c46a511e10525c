import { characterOffsets, isStackOverflow } from "./offsets.js";

/** @typedef {{ text: string, layout: Record<string, string[]>, maxDepth: number }} Request */

/**
 * Writes the tree as one flat list, so that neither side needs recursion. estree.py reads it.
 * @param {any} program
 * @param {Request} request
 * @param {(offset: number) => number} at
 */
function flatten(program, { layout, maxDepth }, at) {
  const indexes = new Map(Object.keys(layout).map((type, index) => [type, index]));
  const tree = [];
  const nodes = [program];
  const depths = [0];
  while (nodes.length) {
    const node = nodes.pop();
    const depth = /** @type {number} */ (depths.pop());
    if (depth > maxDepth) return { tooDeep: at(node.start) };
    let type = node.type;
    if (type === "Literal") {
      if (node.regex) type = "RegExpLiteral";
      else if (node.bigint !== undefined) type = "BigIntLiteral";
      // JSON would turn 1e999 into null.
      else if (node.value === Infinity) node.value = Number.MAX_VALUE;
    } else if (type === "TemplateElement") node.cooked = node.value.cooked;
    tree.push(indexes.get(type), at(node.start), at(node.end));
    const fields = layout[type];
    for (let i = 0; i < fields.length; i++) {
      const value = node[fields[i]];
      if (typeof value !== "object" || value === null) {
        tree.push(value);
      } else if (Array.isArray(value)) {
        tree.push(value.map((item) => item && (nodes.push(item), depths.push(depth + 1), true)));
      } else {
        nodes.push(value);
        depths.push(depth + 1);
        tree.push(true);
      }
    }
  }
  return { tree };
}

/**
 * Whether a later edition of the language gets past the place where ES2023 stopped.
 * @param {string} text
 * @param {number} offset
 */
function isNewerSyntax(text, offset) {
  try {
    acorn.parse(text, { ecmaVersion: "latest", sourceType: "module" });
    return true;
  } catch (error) {
    return /** @type {any} */ (error).pos > offset;
  }
}

/** @param {Request} request */
function parse(request) {
  const at = characterOffsets(request.text);
  let program;
  try {
    program = acorn.parse(request.text, { ecmaVersion: 2023, sourceType: "module" });
  } catch (caught) {
    const error = /** @type {any} */ (caught);
    if (isStackOverflow(error)) return { tooDeep: at(error.pos ?? 0) };
    if (!(error instanceof SyntaxError)) throw error;
    const offset = /** @type {any} */ (error).pos;
    const kind = isNewerSyntax(request.text, offset) ? "newer" : "syntax";
    return { errors: [[at(offset), kind, error.message.replace(/ \(\d+:\d+\)$/, "").slice(0, 300)]] };
  }
  return flatten(program, request, at);
}

/**
 * @param {string} _operation
 * @param {string} argument
 */
export function main(_operation, argument) {
  return JSON.stringify(parse(JSON.parse(argument)));
}
