// Checks the arguments of each call to the language, and what onBar returns.
import { kindsStoredAs } from "../../../stdlib/js/outputs/kinds.js";
import {
  alternatives,
  described,
  isAny,
  isInLanguage,
  listed,
  literalsOf,
  memberNames,
  ownerName,
  typeNamed,
  writtenType,
} from "./language.js";
import { nameText, quoted, returnedBy, textOf, unwrapped } from "./syntax.js";

/** @typedef {import("./values.js").Slot} Slot @typedef {import("./origins.js").Origin} Origin */

/** @type {Record<string, string[]>} The kinds of output that a method takes, where that is not its own name. */
const KINDS_TAKEN = {
  remove: ["shapes", "items"].flatMap(kindsStoredAs),
  end: kindsStoredAs("items"),
  lifecycle: kindsStoredAs("items"),
  value: kindsStoredAs("series"),
};

const LANGUAGE_MEMBERS = new Set(LIBRARY_TEXTS["onbar.d.ts"].match(/\w+(?=[(<])/g));

/** @param {string} kind */
const withArticle = (kind) => `${kind.startsWith("hline") ? "an" : "a"} ${kind}`;

export class Calls {
  /** @param {import("./values.js").Values} values */
  constructor(values) {
    this.values = values;
    this.names = values.names;
    this.checker = values.checker;
  }

  /** The language's function that a call calls, if it is one. @param {import("typescript").CallExpression} call */
  signatureOf(call) {
    const [callee] = alternatives(this.checker.getTypeAtLocation(call.expression));
    const [signature] = isInLanguage(callee.symbol?.declarations?.[0])
      ? this.checker.getSignaturesOfType(callee, ts.SignatureKind.Call)
      : [];
    return /** @type {import("typescript").Signature | undefined} */ (signature);
  }

  /** @param {import("typescript").CallExpression} call @returns {Finding[]} */
  check(call) {
    if (ts.isPropertyAccessExpression(call.expression) && !LANGUAGE_MEMBERS.has(call.expression.name.text)) return [];
    const signature = this.signatureOf(call);
    const declaration = /** @type {FunctionSyntax | undefined} */ (signature?.declaration);
    const owner = declaration && ownerName(declaration);
    // Declarations have been run, and the runtime has checked their real values.
    if (!signature || !declaration || !owner || owner.endsWith("Declarer") || call.arguments.some(ts.isSpreadElement))
      return [];
    const { parameters } = declaration;
    if (parameters.some((parameter) => parameter.dotDotDotToken)) return [];
    const callee = textOf(call.expression);
    /** @type {Slot[]} */
    const slots = signature.parameters.map((parameter) => ({
      type: this.checker.getTypeOfSymbol(parameter),
      written: writtenType(parameter),
      what: `the ${parameter.name} argument of ${callee}`,
    }));
    const least = parameters.filter((parameter) => !parameter.questionToken).length;
    const count = call.arguments.length;
    const fitsCount = count >= least && count <= slots.length;
    this.#refine(slots, call, owner, nameText(declaration.name) ?? "");
    // With a wrong count, the rest are probably in the wrong places; an id is still an id.
    const checked = call.arguments.filter((_, index) => fitsCount || slots[index]?.unknownLiteral);
    const findings = checked.flatMap((node, index) => this.values.check({ node }, slots[index]));
    if (fitsCount) return findings;
    const shapes = parameters.map((parameter, index) => this.#shapeOf(slots[index], parameter));
    const range = least === slots.length ? `${least}` : `${least} or ${slots.length}`;
    const message = `${callee} takes ${range} ${range === "1" ? "argument" : "arguments"}, not ${count}`;
    const rule = slots[1]?.members?.payload && count < least ? "emit-label" : undefined;
    return [
      ...findings,
      { node: call.arguments[slots.length] ?? call, rule, message, help: `write ${callee}(${shapes.join(", ")})` },
    ];
  }

  /** @param {Slot} slot @param {import("typescript").ParameterDeclaration} parameter */
  #shapeOf({ type }, parameter) {
    const optional = (/** @type {unknown} */ flag) => (flag ? "?" : "");
    const isOptions = type.flags & ts.TypeFlags.Object && !this.checker.isArrayType(type);
    const members = this.checker
      .getPropertiesOfType(type)
      .map(({ name, flags }) => name + optional(flags & ts.SymbolFlags.Optional));
    return (isOptions ? `{ ${members.join(", ")} }` : nameText(parameter.name)) + optional(parameter.questionToken);
  }

  /** Adds what the ids in a call mean. @param {Slot[]} slots @param {import("typescript").CallExpression} call @param {string} owner @param {string} method */
  #refine(slots, call, owner, method) {
    const receiver = ts.isPropertyAccessExpression(call.expression) ? call.expression.expression : call.expression;
    if (method === "emit") {
      slots[0].unknownLiteral = (text, origin) => this.#unknownEvent(text, origin, slots[0]);
      slots[1].members = { payload: this.#payloadSlot(call.arguments[0]) };
    } else if (owner === "FlowHandle") {
      const known = literalsOf(this.checker.getBaseConstraintOfType(slots[0].type) ?? slots[0].type);
      const help = known.length ? `its events are ${listed(known)}` : "it declares no events";
      slots[0].unknownLiteral = (name, { node }) => [
        { node, name, known, help, message: `${textOf(receiver)} has no event ${quoted(name)}` },
      ];
    } else if (owner === "Outputs" || owner === "IndicatorHandle") {
      /** @type {Slot["unknownLiteral"]} */
      const unknownLiteral = (text, origin) =>
        this.#unknownOutput(text, origin, method, owner === "Outputs" ? undefined : receiver);
      Object.assign(
        slots[0],
        method === "lifecycle" ? { members: { outputId: { unknownLiteral } } } : { unknownLiteral },
      );
    }
  }

  /** @param {Expression | undefined} id @returns {Partial<Slot>} */
  #payloadSlot(id) {
    const { checker } = this;
    const payloads = typeNamed(checker, "Payloads");
    const given = id ? this.values.origins.of({ node: id }).map(({ node }) => checker.getTypeAtLocation(node)) : [];
    const certain = given.length > 0 && given.every((type) => literalsOf(type).length);
    const ids = memberNames(checker, payloads).filter(
      (each) => !certain || given.some((type) => literalsOf(type).includes(each)),
    );
    const types = ids.flatMap((each) => checker.getTypeOfPropertyOfType(payloads, each) ?? []);
    if (!types.length || types.some((type) => checker.getIndexInfosOfType(type).length))
      return { type: checker.getAnyType() };
    const what = ids.length === 1 ? `the payload of ${quoted(ids[0])}` : "the payload";
    return {
      type: checker.getUnionType(types),
      what,
      isPayload: true,
      isRequired: types.every((type) => memberNames(checker, type).length),
    };
  }

  /** @param {string} name @param {Origin} origin @param {Slot} slot @returns {Finding[]} */
  #unknownEvent(name, { node, shared }, slot) {
    if (shared && this.checker.getPropertyOfType(typeNamed(this.checker, "OutputKinds"), name)) return [];
    const known = literalsOf(this.checker.getBaseConstraintOfType(slot.type) ?? slot.type);
    const help = `declare it with events.declare({ id: ${quoted(name)} })${known.length ? `, or use one of ${listed(known)}` : ""}`;
    const message = `the event ${quoted(name)} is not declared`;
    return [{ node, rule: "emit-undeclared", subjectId: name, message, name, known, help }];
  }

  /** @param {string} name @param {Origin} origin @param {string} method @param {Expression | undefined} handle @returns {Finding[]} */
  #unknownOutput(name, { node, shared }, method, handle) {
    const { checker } = this;
    const kinds = handle ? this.#kindsOfHandle(handle) : typeNamed(checker, "OutputKinds");
    const kindOf = (/** @type {string} */ id) => literalsOf(checker.getTypeOfPropertyOfType(kinds, id) ?? kinds)[0];
    const taken = KINDS_TAKEN[method] ?? [method];
    const [kind, all] = [kindOf(name), memberNames(checker, kinds)];
    if (shared && (kind || checker.getPropertyOfType(typeNamed(checker, "Payloads"), name))) return [];
    const rule = handle ? undefined : "output-undeclared";
    if (kind) {
      const message = `the output ${quoted(name)} is ${withArticle(kind)}, but ${method}(…) takes ${withArticle(taken.join(" or "))}`;
      const reader = ["lifecycle", "value"].find((each) => KINDS_TAKEN[each].includes(kind));
      if (handle)
        return [
          {
            node,
            message,
            help: reader ? `read it with ${reader}(…)` : "only lines, histograms, hlines and ranges can be read",
          },
        ];
      return [
        {
          node,
          rule,
          subjectId: name,
          message,
          help: `${taken.length > 1 ? "declare" : `call ${kind}(…), or declare`} it with kind: "${taken[0]}"`,
        },
      ];
    }
    const outputs = listed(all.map((id) => `${id} (${kindOf(id) ?? "not always declared"})`));
    if (handle)
      return [
        {
          node,
          name,
          known: all,
          message: `${textOf(handle)} has no output ${quoted(name)}`,
          help: `its outputs are ${outputs || "none"}`,
        },
      ];
    const help = `declare it with outputs.declare({ id: ${quoted(name)}, kind: "${taken[0]}" })${outputs && `; the outputs are ${outputs}`}`;
    const message = `the output ${quoted(name)} is not declared`;
    return [{ node, rule, subjectId: name, name, known: all, message, help }];
  }

  /** @param {Expression} handle */
  #kindsOfHandle(handle) {
    const type = /** @type {import("typescript").TypeReference} */ (
      alternatives(this.checker.getTypeAtLocation(handle))[0]
    );
    return (type.target && this.checker.getTypeArguments(type)[0]) ?? this.checker.getNeverType();
  }

  /** @param {Syntax | undefined} onBar Its declaration. @returns {Finding[]} */
  checkReturned(onBar) {
    const { checker } = this;
    const fn = onBar && ts.isVariableDeclaration(onBar) && onBar.initializer ? unwrapped(onBar.initializer) : onBar;
    const series = typeNamed(checker, "SeriesValues");
    if (!fn || !ts.isFunctionLike(fn) || isAny(series) || checker.getIndexInfosOfType(series).length) return [];
    const literals = returnedBy(fn)
      .flatMap((node) => this.values.origins.of({ node }))
      .filter(({ node }) => ts.isObjectLiteralExpression(node));
    return literals.flatMap((origin) =>
      this.values.check(origin, { type: series, what: "what onBar returns" }).map((finding) => {
        const isKey = finding.name !== undefined && /** @type {any} */ (finding.node.parent).name === finding.node;
        const [unknown] = isKey
          ? this.#unknownOutput(finding.name ?? "", { node: /** @type {any} */ (finding.node) }, "value", undefined)
          : [];
        return unknown
          ? { ...unknown, message: unknown.message.replace("value(…) takes", "onBar can return only") }
          : finding;
      }),
    );
  }

  /** A comparison with a value that the other side never has. @param {Expression} subject @param {Expression} literal @returns {Finding[]} */
  checkComparison(subject, literal) {
    const { checker } = this;
    if (
      !ts.isLiteralExpression(literal) &&
      literal.kind !== ts.SyntaxKind.TrueKeyword &&
      literal.kind !== ts.SyntaxKind.FalseKeyword
    )
      return [];
    // The declared type, since an earlier test may have narrowed it to where a correct value looks impossible.
    const type = this.#declaredTypeOf(unwrapped(subject));
    if (!type || !this.values.check({ node: literal }, { type, what: "" }).length) return [];
    const message = `${textOf(subject)} is never ${textOf(literal)}: it is ${described(checker, type)}`;
    return [
      {
        node: literal,
        message,
        name: nameText(literal),
        known: literalsOf(type),
        help: "compare it with a value that it can have",
      },
    ];
  }

  /** Of a member of the language, or a constant that holds one. @param {Expression} node @returns {Type | undefined} */
  #declaredTypeOf(node) {
    const { checker } = this;
    if (ts.isPropertyAccessExpression(node)) {
      const member = checker.getSymbolAtLocation(node.name);
      return member && isInLanguage(member.valueDeclaration) ? checker.getTypeOfSymbol(member) : undefined;
    }
    if (ts.isCallExpression(node)) return this.signatureOf(node) && checker.getTypeAtLocation(node);
    const variable = this.names.declarationOf(node);
    if (
      variable &&
      ts.isBindingElement(variable) &&
      !variable.initializer &&
      isInLanguage(checker.getTypeAtLocation(variable.parent).symbol?.declarations?.[0])
    ) {
      return checker.getTypeAtLocation(variable.name);
    }
    const isConstant =
      variable && ts.isVariableDeclaration(variable) && ts.isVarConst(variable) && variable.initializer;
    return isConstant && !ts.isIdentifier(unwrapped(isConstant))
      ? this.#declaredTypeOf(unwrapped(isConstant))
      : undefined;
  }
}
