// Stands in front of some functions of the compiler's checker: the first two to infer types, the rest to save work.
import { isInLanguage, isLanguageType } from "./language.js";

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
      const needsArguments =
        signature?.typeParameters && !(isOurs && signature.declaration?.type?.kind === ts.SyntaxKind.BooleanKeyword);
      if (!isPlain || needsArguments || !(isOurs || ts.isInJSFile(call)))
        return usual.resolveCall(call, signatures, ...rest);
      usual.checkNodeDeferred(call);
      return signature;
    },

    // Finding out recurses once for each `if` in the function, and changes no type that matters in JavaScript.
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
