// What a variable or a parameter may be given, found by following a function to where it is called.
import { memoize } from "./memoize.js";
import {
  accessOf,
  accessOn,
  calleeName,
  isCalled,
  isVariable,
  nameText,
  textOf,
  unwrapped,
  valueIn,
  wrapped,
} from "./syntax.js";

/**
 * An expression, an element of one, a type of the language by name, or, with none of these, something unknown.
 * @typedef {{ value?: Expression, elementOf?: Expression, typeName?: string }} Source
 * @typedef {(index: number) => Source | undefined} Call
 */

const UNKNOWN = {};

/** Which of a callback's parameters get an element, by array method. @param {string} method */
function elementParameters(method) {
  if (/^(forEach|map|flatMap|filter|find|findLast|findIndex|findLastIndex|some|every)$/.test(method)) return [0];
  if (method === "sort" || method === "toSorted") return [0, 1];
  return method === "reduce" ? [1] : undefined;
}

/** @param {...(string | undefined)} typeNames @returns {Call} */
const callWithTypes =
  (...typeNames) =>
  (index) => ({ typeName: typeNames[index] });

/** @param {readonly Expression[]} values @returns {Call} */
const callWithValues = (values) => (index) =>
  values.slice(0, index + 1).some(ts.isSpreadElement) ? UNKNOWN : values[index] && { value: values[index] };

/** `compute` is a common name among an author's own objects. @param {Syntax} literal */
const isSeriesSpec = ({ parent }) => ts.isCallExpression(parent) && textOf(parent.expression) === "series.declare";

/** How the runtime calls a handler of a declaration. @param {string} name @param {Syntax} owner */
function handlerCall(name, owner) {
  if (!ts.isObjectLiteralExpression(owner)) return undefined;
  const has = (/** @type {string} */ key) => owner.properties.some((property) => nameText(property.name) === key);
  const given = valueIn(owner, "kind");
  const kind = given && ts.isStringLiteralLike(given) ? given.text : undefined;
  if (name === "onBar" && has("tf")) return callWithTypes("TimeframeCtx");
  if (name === "compute" && has("id") && isSeriesSpec(owner))
    return callWithTypes(has("timeframe") ? "TimeframeCtx" : "Ctx");
  if (name === "invalidateWhen" && has("mode"))
    return callWithTypes("Ctx", kind && { hline: "HlineItem", range: "RangeItem" }[kind]);
  if (kind !== "layer" && !(has("layout") && has("paint"))) return undefined;
  if (name === "layout") return callWithTypes("View");
  return name === "paint" ? callWithTypes("Graphics", undefined, "View") : undefined;
}

export class DataFlow {
  /** @param {import("./names.js").Names} names @param {SourceFile | undefined} entry */
  constructor(names, entry) {
    this.names = names;
    const { checker } = names;
    const module = entry && checker.getSymbolAtLocation(entry);
    let onBar = module && checker.tryGetMemberInModuleExports("onBar", module);
    if (onBar && onBar.flags & ts.SymbolFlags.Alias) onBar = checker.getAliasedSymbol(onBar);
    /** The declaration that the entry exports as onBar. */
    this.onBar = onBar?.valueDeclaration;
  }

  /** @type {(variable: Variable) => Source[]} */
  sourcesOf = memoize((variable) => {
    const given = this.#given(variable);
    const isAlwaysGiven =
      ts.isParameter(variable) && given.length > 0 && given.length === this.#callsOf(variable.parent).length;
    const initial = variable.initializer && !isAlwaysGiven ? [{ value: variable.initializer }] : [];
    return [...given, ...initial, ...this.assignedTo(variable)];
  });

  /** What it is set to after its declaration. `x++` and `x *= 2` keep a number a number. @param {Variable} variable @returns {Source[]} */
  assignedTo(variable) {
    if (ts.isVariableDeclaration(variable) && ts.isVarConst(variable)) return [];
    return this.names.referencesTo(variable).flatMap((reference) => {
      if (!ts.isAssignmentTarget(reference)) return [];
      const { parent } = wrapped(reference);
      if (!ts.isBinaryExpression(parent))
        return ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent) ? [] : UNKNOWN;
      return REPLACING.has(parent.operatorToken.kind) ? { value: parent.right } : [];
    });
  }

  /** @param {Variable} variable @returns {Source[]} */
  #given(variable) {
    if (ts.isVariableDeclaration(variable)) {
      const loop = variable.parent.parent;
      if (ts.isForOfStatement(loop)) return [{ elementOf: loop.expression }];
      return ts.isForInStatement(loop) || ts.isCatchClause(variable.parent) ? [UNKNOWN] : [];
    }
    if (variable.dotDotDotToken) return [UNKNOWN];
    if (ts.isParameter(variable)) {
      const parameters = variable.parent.parameters.filter(({ name }) => nameText(name) !== "this");
      return this.#callsOf(variable.parent).flatMap((call) => call(parameters.indexOf(variable)) ?? []);
    }
    const key = ts.isObjectBindingPattern(variable.parent) && nameText(variable.propertyName ?? variable.name);
    return this.sourcesOf(variable.parent.parent).flatMap(({ value }) => {
      const literal = value && unwrapped(value);
      if (!key || !literal || !ts.isObjectLiteralExpression(literal) || literal.properties.some(ts.isSpreadAssignment))
        return UNKNOWN;
      const given = valueIn(literal, key);
      return given ? { value: given } : [];
    });
  }

  /** @type {(fn: FunctionSyntax) => Call[]} */
  #callsOf = memoize((fn) => {
    const calls = [];
    // A set visits what is added to it meanwhile, and each thing once.
    const holders = new Set(/** @type {Syntax[]} */ ([ts.isConstructorDeclaration(fn) ? fn.parent : fn]));
    for (const holder of holders) {
      for (const next of this.#follow(holder)) {
        if (typeof next === "function") calls.push(next);
        else holders.add(next);
      }
    }
    return calls;
  });

  /** Where a function goes from a declaration or an expression that holds it. @param {Syntax} holder @returns {(Call | Syntax)[]} */
  #follow(holder) {
    if (ts.isMethodDeclaration(holder)) return this.#followProperty(holder.name, holder.parent);
    if (
      isVariable(holder) ||
      ts.isFunctionDeclaration(holder) ||
      ts.isClassDeclaration(holder) ||
      ts.isExportAssignment(holder)
    ) {
      return [...(holder === this.onBar ? [callWithTypes("Ctx")] : []), ...this.names.referencesTo(holder)];
    }
    const node = wrapped(holder);
    const { parent } = node;
    if (ts.isCallExpression(parent) || ts.isNewExpression(parent)) {
      return parent.expression === node
        ? [callWithValues(parent.arguments ?? [])]
        : [this.#followArgument(parent, node)];
    }
    if (ts.isExportAssignment(parent) || (isVariable(parent) && ts.isIdentifier(parent.name))) return [parent];
    if (
      ts.isPropertyAssignment(parent) ||
      ts.isShorthandPropertyAssignment(parent) ||
      ts.isPropertyDeclaration(parent)
    ) {
      return this.#followProperty(parent.name, parent.parent);
    }
    if (ts.isConditionalExpression(parent)) return [parent];
    const access = accessOn(node);
    if (access?.name.text === "call" && ts.isCallExpression(access.parent))
      return [callWithValues(access.parent.arguments.slice(1))];
    return [() => UNKNOWN];
  }

  /** @param {import("typescript").CallExpression | import("typescript").NewExpression} call @param {Syntax} argument @returns {Call | Syntax} */
  #followArgument(call, argument) {
    const position = call.arguments?.findIndex((each) => each === argument) ?? -1;
    const parameter = this.names.functionNamedBy(call.expression)?.parameters[position];
    if (parameter && !parameter.dotDotDotToken) return parameter;
    const { expression } = call;
    const indexes = ts.isCallExpression(call) && position === 0 && elementParameters(calleeName(call) ?? "");
    if (!indexes || !ts.isPropertyAccessExpression(expression)) return () => UNKNOWN;
    return (index) => (indexes.includes(index) ? { elementOf: expression.expression } : UNKNOWN);
  }

  /** @param {Syntax} key @param {Syntax} owner @returns {(Call | Syntax)[]} */
  #followProperty(key, owner) {
    const name = nameText(key);
    if (name === undefined) return [() => UNKNOWN];
    const handler = handlerCall(name, owner);
    if (handler) return [handler];
    const { checker } = this.names;
    const reads = this.names.spelled(name).flatMap((each) => accessOf(each) ?? []);
    return reads.filter((access) => {
      if (!isCalled(access)) return !ts.isAssignmentTarget(access);
      const member = checker.getPropertyOfType(checker.getTypeAtLocation(access.expression), name);
      // Another class's method may be one that this overrides.
      return (
        !member?.declarations ||
        member.declarations.some(({ parent }) => parent === owner || (ts.isClassLike(owner) && owner.heritageClauses))
      );
    });
  }
}

const REPLACING = new Set([
  ts.SyntaxKind.PlusEqualsToken,
  ts.SyntaxKind.EqualsToken,
  ts.SyntaxKind.QuestionQuestionEqualsToken,
  ts.SyntaxKind.BarBarEqualsToken,
  ts.SyntaxKind.AmpersandAmpersandEqualsToken,
]);
