// Types for what the author did not annotate. The compiler asks for them here, so no text is changed.
//
// A parameter or a variable that is only ever given the language's objects gets their type. One whose type
// JavaScript lets change gets `any`, where the compiler would have held it to its first value.
import { alternatives, isAny, isAuthors, isLanguageType, isNullish, languageName, typeNamed } from "./language.js";
import { memoize } from "./memoize.js";
import { accessOn, isNothing, isVariable, nameText, unwrapped } from "./syntax.js";

const CTX_NAMES = /^_?(ctx|context)$/;
const CTX_TYPES = ["Ctx", "TimeframeCtx", "View", "Graphics"];
const TELLING_MEMBERS = new Set(["emit", "outputs", "params", "accum", "ta", "deps", "barIndex", "localTime"]);
const GROWING_METHODS = new Set(["push", "unshift", "splice", "fill"]);

export class Inference {
  /** @param {import("./dataflow.js").DataFlow} dataflow */
  constructor(dataflow) {
    this.dataflow = dataflow;
    this.names = dataflow.names;
    this.checker = dataflow.names.checker;
  }

  /** @param {Syntax} declaration @param {() => Type | undefined} usual What the compiler would have said. */
  typeOfVariable(declaration, usual) {
    if (ts.isPropertyDeclaration(declaration) && !declaration.type && !ts.isInJSFile(declaration))
      return this.#typeOfField(declaration) ?? usual();
    if (!isVariable(declaration) || !isAuthors(declaration) || isAnnotated(declaration)) return usual();
    if (ts.isParameter(declaration)) return this.#typeOfParameter(declaration, usual);
    const loose = ts.isInJSFile(declaration);
    if (ts.isBindingElement(declaration)) {
      const type = usual();
      if (!type || isAny(type)) return this.#inferred(declaration) ?? type;
      if (!loose || this.#isLanguageValue(type)) return type;
      const changes = this.names.written.has(nameText(declaration.propertyName ?? declaration.name) ?? "");
      return changes || this.dataflow.assignedTo(declaration).length ? this.checker.getAnyType() : type;
    }
    if (!ts.isIdentifier(declaration.name)) return usual();
    const { initializer } = declaration;
    if (this.dataflow.assignedTo(declaration).length && (loose || !initializer || isNothing(initializer))) {
      return this.#inferred(declaration) ?? this.#onePrimitive(declaration) ?? this.checker.getAnyType();
    }
    const type = usual();
    if (type && isAny(type) && CTX_NAMES.test(declaration.name.text)) return this.#inferred(declaration) ?? type;
    const grows = type && loose && this.checker.isArrayType(type) && this.#grows(declaration);
    return grows ? this.checker.createArrayType(this.checker.getAnyType()) : type;
  }

  /** @param {import("typescript").PropertyAccessExpression} access @param {Type} usual @param {import("typescript").Symbol | undefined} member */
  typeOfProperty(access, usual, member) {
    const changes =
      this.names.written.has(access.name.text) && ts.isInJSFile(access) && isAuthors(member?.valueDeclaration);
    return changes && !this.#isLanguageValue(usual) ? this.checker.getAnyType() : usual;
  }

  /** @param {import("typescript").ParameterDeclaration} parameter @param {() => Type | undefined} usual */
  #typeOfParameter(parameter, usual) {
    const inferred = this.#inferred(parameter);
    if (inferred) return inferred;
    const typedByDefault = !parameter.dotDotDotToken && (parameter.initializer || !ts.isIdentifier(parameter.name));
    return typedByDefault && ts.isInJSFile(parameter) ? this.checker.getAnyType() : usual();
  }

  /** In JavaScript, the compiler does this itself. @param {import("typescript").PropertyDeclaration} field */
  #typeOfField(field) {
    const types = this.names.spelled(nameText(field.name) ?? "").flatMap(({ parent }) => {
      const isOurs = field.parent.pos <= parent.pos && parent.end <= field.parent.end && ts.isAssignmentTarget(parent);
      return isOurs && ts.isBinaryExpression(parent.parent) ? this.#typeOfSource({ value: parent.parent.right }) : [];
    });
    return !field.initializer && types.length && types.every((type) => this.#isLanguageValue(type))
      ? this.checker.getUnionType(types)
      : undefined;
  }

  /** @type {(variable: Variable) => Type | undefined} */
  #inferred = memoize((variable) => {
    const types = this.#typesGivenTo(variable);
    const ours = types.filter((type) => this.#isLanguageValue(type));
    if (ours.length && ours.length === types.length) return this.checker.getUnionType(ours);
    const mayBeCtx = types.every((each) => isAny(each) || CTX_TYPES.includes(languageName(each) ?? ""));
    return mayBeCtx ? this.#guessed(variable, ours) : undefined;
  });

  /** @param {Variable} variable */
  #typesGivenTo(variable) {
    /** @type {Type[]} */
    const types = [];
    // A parameter that is passed on is followed here: the compiler would take recursion for a circular type.
    const variables = new Set([variable]);
    for (const each of variables) {
      const sources = this.dataflow.sourcesOf(each);
      if (!sources.length && each !== variable) types.push(this.checker.getAnyType());
      for (const source of sources) {
        const passed = source.value && this.names.declarationOf(unwrapped(source.value));
        const type =
          passed && ts.isParameter(passed) && !isAnnotated(passed)
            ? void variables.add(passed)
            : this.#typeOfSource(source);
        if (type && !isNullish(type)) types.push(type);
        // Nothing that follows could make it one of the language's.
        if (type && !isNullish(type) && !isAny(type) && !this.#isLanguageValue(type)) return types;
      }
    }
    return types;
  }

  /** @param {import("./dataflow.js").Source} source */
  #typeOfSource({ value, elementOf, typeName }) {
    const { checker } = this;
    if (typeName) return typeNamed(checker, typeName);
    if (elementOf)
      return checker.getElementTypeOfArrayType(checker.getTypeAtLocation(elementOf)) ?? checker.getAnyType();
    if (!value) return checker.getAnyType();
    const node = unwrapped(value);
    if (isNothing(node)) return checker.getNullType();
    // The type of one of these depends on where it goes, which is the question being answered.
    const made = ts.isObjectLiteralExpression(node) || ts.isArrayLiteralExpression(node) || ts.isFunctionLike(node);
    return made ? typeNamed(checker, "Object") : checker.getTypeAtLocation(node);
  }

  /**
   * For a function whose callers cannot all be seen, such as one in a table of rules: ctx is known by its use.
   * @param {Variable} variable @param {Type[]} seen
   */
  #guessed(variable, seen) {
    const { checker, names } = this;
    const name = nameText(variable.name) ?? "";
    const used = ts.isObjectBindingPattern(variable.name)
      ? variable.name.elements.flatMap((element) => nameText(element.propertyName ?? element.name) ?? [])
      : names.referencesTo(variable).flatMap((reference) => accessOn(reference)?.name.text ?? []);
    const sources = this.dataflow.sourcesOf(variable);
    const isTelling = used.some((member) => TELLING_MEMBERS.has(member) && !names.isOwnProperty(member));
    if (!CTX_NAMES.test(name) && (!isTelling || sources.some((source) => source.elementOf))) return undefined;
    const lacking = (/** @type {Type} */ type) => used.filter((member) => !checker.getPropertyOfType(type, member));
    const candidates = CTX_TYPES.map((each) => typeNamed(checker, each));
    const best = candidates.reduce((a, b) => (lacking(b).length < lacking(a).length ? b : a));
    if (lacking(best).some((member) => names.isOwnProperty(member))) return undefined;
    // With no member of ctx in use, only that very name is enough, and not against a caller that passes an unknown value.
    const isNameEnough =
      name === "ctx" && used.length > 0 && !sources.some((source) => source.value ?? source.elementOf);
    if (!seen.length && lacking(best).length === used.length && !isNameEnough) return undefined;
    return seen.length ? checker.getUnionType(seen) : best;
  }

  /** A number that is only ever replaced by numbers stays one. @param {Variable} variable */
  #onePrimitive(variable) {
    const { checker } = this;
    const types = this.dataflow
      .sourcesOf(variable)
      .map((source) => checker.getBaseTypeOfLiteralType(this.#typeOfSource(source)));
    const [first, ...rest] = types.filter((type) => !isNullish(type));
    const primitive = first?.flags & (ts.TypeFlags.Number | ts.TypeFlags.String | ts.TypeFlags.Boolean);
    return primitive && rest.every((type) => type === first) ? first : undefined;
  }

  /** @param {Variable} variable */
  #grows(variable) {
    return this.names.referencesTo(variable).some((reference) => {
      const { parent } = reference;
      return ts.isElementAccessExpression(parent)
        ? ts.isAssignmentTarget(parent)
        : GROWING_METHODS.has(accessOn(reference)?.name.text ?? "");
    });
  }

  /** @param {Type} type */
  #isLanguageValue(type) {
    return alternatives(type).every((each) => isLanguageType(this.checker.getElementTypeOfArrayType(each) ?? each));
  }
}

/** `: any` says nothing, and so hides nothing. @param {Variable} variable */
function isAnnotated(variable) {
  const type = ts.isBindingElement(variable) ? undefined : variable.type;
  return type !== undefined && !(type.kind === ts.SyntaxKind.AnyKeyword && ts.isParameter(variable));
}
