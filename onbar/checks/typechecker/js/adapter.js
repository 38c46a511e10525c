// Wraps some functions of the compiler's checker: the first two to infer types, the rest to save work.
import { isInLanguage, isLanguageType } from "./language.js";
import { nameText, valueOf } from "./syntax.js";

/** Has no arguments, so the compiler gives only its signature for a call that it knows nothing of. */
const NO_CALL = /** @type {Syntax} */ ({ kind: ts.SyntaxKind.Unknown });

/**
 * `inference()` is undefined while the checker is being made.
 * @param {Internals} usual @param {() => import("./inference.js").Inference | undefined} inference @returns {Partial<Internals>}
 */
export function adapted(usual, inference) {
  return {
    getTypeForVariableLikeDeclaration(declaration, includeOptionality, checkMode) {
      const type = () => usual.getTypeForVariableLikeDeclaration(declaration, includeOptionality, checkMode);
      const ours = inference();
      return ours ? ours.typeOfVariable(declaration, type) : type();
    },

    checkPropertyAccessExpression(access, checkMode, writeOnly) {
      const type = usual.checkPropertyAccessExpression(access, checkMode, writeOnly);
      return inference()?.typeOfProperty(access, type, usual.getNodeLinks(access).resolvedSymbol) ?? type;
    },

    // Matching arguments to parameters is half of a check. In JavaScript, and for the language's functions,
    // nothing is reported from it, so it is done only where the result's type depends on it.
    resolveCall(call, signatures, ...rest) {
      const [signature] = signatures;
      const isPlain = signatures.length === 1 && ts.isCallExpression(call);
      const isOurs = isPlain && isInLanguage(signature.declaration);
      const isNeeded =
        !isPlain ||
        (isOurs ? resultDependsOnArguments(call, signature) : signature.typeParameters || !ts.isInJSFile(call));
      if (isNeeded) return usual.resolveCall(call, signatures, ...rest);
      usual.checkNodeDeferred(call);
      return signature;
    },

    // `checkNodeDeferred` ends here. The type of an options object is not wanted, only the errors within it.
    resolveUntypedCall(call) {
      if (!ts.isCallExpression(call) || !ts.isInJSFile(call)) return usual.resolveUntypedCall(call);
      for (const value of call.arguments.flatMap(computedParts)) usual.checkExpression(value);
      return usual.resolveUntypedCall(NO_CALL);
    },

    // Finding an implicit return recurses once for each `if`, and changes no type that matters in JavaScript.
    functionHasImplicitReturn: (fn) => ts.isInJSFile(fn) || usual.functionHasImplicitReturn(fn),

    // Narrowing walks back through the function from each use of a name, and gives up on a long one.
    getFlowTypeOfReference(reference, declared, ...rest) {
      const name = ts.isPropertyAccessExpression(reference) && reference.pos >= 0 ? reference.name : reference;
      const isPlain = ts.isIdentifier(name) && !inference()?.names.narrowed.has(name.text);
      // The type of `this.x` in a constructor is found by this very walk.
      const isOwnField =
        name !== reference && /** @type {any} */ (reference).expression.kind === ts.SyntaxKind.ThisKeyword;
      const canSkip =
        isPlain &&
        !isOwnField &&
        (ts.isInJSFile(reference) || (!(declared.flags & ts.TypeFlags.Union) && isLanguageType(declared)));
      return canSkip ? declared : usual.getFlowTypeOfReference(reference, declared, ...rest);
    },
  };
}

/** @param {import("typescript").CallExpression} call @param {import("typescript").Signature} signature */
function resultDependsOnArguments(call, { typeParameters, declaration }) {
  return (
    typeParameters && !ts.isExpressionStatement(call.parent) && declaration?.type?.kind !== ts.SyntaxKind.BooleanKeyword
  );
}

/** An argument without its literals, which can hold no error. @param {Expression} value @returns {Expression[]} */
function computedParts(value) {
  if (ts.isLiteralExpression(value)) return [];
  const parts = ts.isObjectLiteralExpression(value)
    ? value.properties.map((each) => nameText(each.name) && valueOf(each))
    : [undefined];
  return parts.every((part) => !!part) ? parts.flatMap(computedParts) : [value];
}
