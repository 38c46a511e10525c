// Traces a value back to the expressions that it comes from, as far as the source makes that certain.
import { isInLanguage } from "./language.js";
import { memoize } from "./memoize.js";
import { accessOf, accessOn, isTested, isVariable, returnedBy, unwrapped, valueIn, wrapped } from "./syntax.js";

/**
 * `indirect`: it got here through a name. `shared`: through a parameter that serves several callers and
 * several uses, which may pair up. `mayGrow`: the object may have gained properties on the way.
 * `returned`: from one call of a function, to which its other calls' arguments mean nothing.
 * @typedef {{ node: Expression, indirect?: boolean, shared?: boolean, mayGrow?: boolean, returned?: boolean }} Origin
 */

const MOST_STEPS = 300;

export class Origins {
  /** @param {import("./dataflow.js").DataFlow} dataflow */
  constructor(dataflow) {
    this.dataflow = dataflow;
    this.names = dataflow.names;
  }

  /** Where the trail ends, the origin is the name or the call itself. @param {Origin} start @returns {Origin[]} */
  of(start) {
    return this.#trace(start, new Set(), { steps: MOST_STEPS });
  }

  /** @param {Origin} origin @param {Set<Syntax>} path @param {{ steps: number }} budget @returns {Origin[]} */
  #trace(origin, path, budget) {
    const node = unwrapped(origin.node);
    const here = { ...origin, node };
    if (path.has(node) || budget.steps-- <= 0) return [here];
    path.add(node);
    const trace = (/** @type {Origin} */ next) => this.#trace(next, path, budget);
    const found = this.#before(here, trace)?.flatMap(trace);
    path.delete(node);
    return found?.length ? found : [here];
  }

  /** @param {Origin} origin @param {(origin: Origin) => Origin[]} trace @returns {Origin[] | undefined} */
  #before(origin, trace) {
    const { node } = origin;
    if (ts.isConditionalExpression(node))
      return [node.whenTrue, node.whenFalse].map((branch) => ({ ...origin, node: branch }));
    if (ts.isCallExpression(node)) {
      const fn = this.names.functionNamedBy(node.expression);
      const returned = fn ? returnedBy(fn) : [];
      // Which of several returns a call takes may depend on its arguments.
      const shared =
        origin.shared ||
        (node.arguments.length > 0 &&
          (returned.length > 1 || returned.some((each) => ts.isConditionalExpression(unwrapped(each)))));
      return returned.map((each) => ({ ...origin, node: each, indirect: true, shared, returned: true }));
    }
    const declaration = this.names.declarationOf(node);
    if (declaration)
      return isVariable(declaration) && !isInLanguage(declaration)
        ? this.#heldBy(declaration, origin, trace)
        : undefined;
    if (!ts.isPropertyAccessExpression(node) || this.names.written.has(node.name.text)) return undefined;
    if (this.#isGuardedProperty(node.name.text)) return undefined;
    const owners = trace({ ...origin, node: node.expression });
    const values = owners.map((owner) => {
      const plain = ts.isObjectLiteralExpression(owner.node) && !owner.node.properties.some(ts.isSpreadAssignment);
      return plain ? valueIn(/** @type {any} */ (owner.node), node.name.text) : undefined;
    });
    const shared = owners.length > 1 || owners.some((owner) => owner.shared);
    // Nothing here watches what happens to an object while it is another's property.
    return values.every((value) => !!value)
      ? values.map((value) => ({
          node: value,
          indirect: true,
          shared,
          mayGrow: true,
          returned: owners.some((owner) => owner.returned),
        }))
      : undefined;
  }

  /** @param {Variable} variable @param {Origin} origin @param {(origin: Origin) => Origin[]} trace @returns {Origin[] | undefined} */
  #heldBy(variable, origin, trace) {
    const { count, isSteady, mayChange } = this.#usesOf(variable);
    const sources = isSteady ? this.dataflow.sourcesOf(variable) : [];
    if (sources.length > (origin.returned ? 1 : MOST_STEPS)) return undefined;
    const through = {
      indirect: true,
      returned: origin.returned,
      shared: origin.shared || (sources.length > 1 && count > 1),
      mayGrow: origin.mayGrow || mayChange,
    };
    return sources.flatMap(({ value, elementOf }) => {
      if (value) return { ...through, node: value };
      const lists = elementOf ? trace({ node: elementOf, returned: origin.returned }) : [];
      const elements = lists.flatMap(({ node }) =>
        ts.isArrayLiteralExpression(node) ? [...node.elements] : [origin.node],
      );
      // What cannot be followed stays as the name, which ends its trail.
      return (elements.length ? elements : [origin.node]).map((node) => ({ ...through, node, shared: true }));
    });
  }

  #usesOf = memoize((/** @type {Variable} */ variable) => {
    const references = this.names.referencesTo(variable);
    const isText =
      ts.isVariableDeclaration(variable) && !!variable.initializer && ts.isStringLiteralLike(variable.initializer);
    const isSteady = !references.some((each) => ts.isAssignmentTarget(each) || (!isText && this.#isGuarded(each)));
    return {
      count: references.length,
      isSteady,
      mayChange: isSteady && references.some((each) => this.#mayChange(each)),
    };
  });

  #isGuardedProperty = memoize((/** @type {string} */ text) =>
    this.names.spelled(text).some((name) => accessOf(name) && this.#isGuarded(name.parent)),
  );

  /** Whether code may keep some of its values from a call. @param {Syntax} reference */
  #isGuarded(reference) {
    const use = accessOn(reference) ?? reference;
    const call = use.parent;
    return isTested(use) || (ts.isCallExpression(call) && isTested(call) && !this.#isLanguageCall(call));
  }

  /** @param {Syntax} reference @returns {boolean} */
  #mayChange(reference) {
    const { parent } = wrapped(reference);
    if (ts.isPropertyAccessExpression(parent) || ts.isElementAccessExpression(parent)) {
      return ts.isAssignmentTarget(parent) || ts.isDeleteExpression(parent.parent);
    }
    if (ts.isCallExpression(parent)) return !this.#isLanguageCall(parent);
    if (ts.isPropertyAssignment(parent) || ts.isShorthandPropertyAssignment(parent))
      return this.#mayChange(parent.parent);
    return !ts.isSpreadAssignment(parent) && !ts.isReturnStatement(parent);
  }

  /** @param {import("typescript").CallExpression} call */
  #isLanguageCall(call) {
    return isInLanguage(this.names.checker.getTypeAtLocation(call.expression).symbol?.valueDeclaration);
  }
}
