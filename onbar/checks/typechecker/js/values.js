// Compares a value with the type that the language declares for it, as the runtime will.
//
// That is looser than the compiler, to which `{ period: "day" }` in a variable holds just any string, and
// stricter: an object may have no key that its type lacks, however it was made.
import {
  alternatives,
  categoryOf,
  described,
  howToRead,
  isAny,
  isLanguageType,
  languageName,
  listed,
  literalsOf,
  memberNames,
  stringOf,
  writtenType,
} from "./language.js";
import { isNothing, nameText, quoted, valueOf } from "./syntax.js";

/**
 * `what` names the place in a message. `written` is its type as declared. `isPayload` changes the wording.
 * `unknownLiteral` reports a string that is not one of those accepted, or lets it pass.
 * @typedef {import("./origins.js").Origin} Origin
 * @typedef {object} Slot
 * @property {Type} type
 * @property {string} what
 * @property {string} [written]
 * @property {boolean} [isPayload]
 * @property {boolean} [isPayloadField]
 * @property {boolean} [isRequired] Even though its type says that it is optional.
 * @property {Record<string, Partial<Slot>>} [members]
 * @property {(text: string, origin: Origin) => Finding[]} [unknownLiteral]
 */

export class Values {
  /** @param {import("./origins.js").Origins} origins @param {CheckRequest} request */
  constructor(origins, request) {
    this.origins = origins;
    this.names = origins.names;
    this.checker = origins.names.checker;
    this.color = new RegExp(request.colorPattern);
    this.colorForms = request.colorForms;
  }

  /** @param {Origin} value @param {Slot} slot @returns {Finding[]} */
  check(value, slot) {
    const type = this.checker.getBaseConstraintOfType(slot.type) ?? slot.type;
    if (isAny(type)) return [];
    // The commonest case, and any value of the right primitive type will do.
    const isPrimitive = type.flags & (ts.TypeFlags.Number | ts.TypeFlags.Boolean);
    if (
      isPrimitive &&
      !isNothing(value.node) &&
      (ts.isNumericLiteral(value.node)
        ? type.flags & ts.TypeFlags.Number
        : this.checker.getTypeAtLocation(value.node) === type)
    )
      return [];
    // A series is declared far from its uses, and the mistake is in the use.
    const given = ts.isIdentifier(value.node) && this.checker.getTypeAtLocation(value.node);
    if (given && languageName(given) === "Series" && !alternatives(type).some(isLanguageType))
      return [this.#mismatch(value.node, given, { ...slot, type })];
    const origins = this.origins.of(value);
    const findings = origins.map((origin) => this.#checkOrigin(origin, { ...slot, type }));
    // Which caller's value meets which use is not known, so one that fits is enough. A misspelling fits none.
    const excused = (/** @type {Origin} */ origin) =>
      origin.shared && !slot.unknownLiteral && findings.some((each) => !each.length);
    return findings.filter((_, index) => !excused(origins[index])).flat();
  }

  /** @param {Origin} origin @param {Slot} slot @returns {Finding[]} */
  #checkOrigin(origin, slot) {
    const { checker } = this;
    const { node } = origin;
    const wanted = (/** @type {string} */ category) =>
      alternatives(slot.type).filter((each) => categoryOf(checker, each) === category);
    if (isNothing(node)) {
      if (origin.indirect) return [];
      if (slot.isRequired) return [this.#missing(node, checker.getPropertiesOfType(alternatives(slot.type)[0]), slot)];
      if (!slot.isPayloadField || slot.written?.endsWith("null")) return [];
      return [
        {
          node,
          message: `${slot.what} is not nullable`,
          help: "give it a value, or declare the field with nullable: true",
        },
      ];
    }
    if (ts.isObjectLiteralExpression(node) && wanted("object").length) {
      const shared = origin.shared || wanted("object").length > 1;
      const attempts = wanted("object").map((type) =>
        this.#checkObject(node, { ...origin, shared }, { ...slot, type }),
      );
      return attempts.reduce((best, each) => (each.length < best.length ? each : best));
    }
    if (ts.isArrayLiteralExpression(node) && wanted("array").length) {
      const type = checker.getElementTypeOfArrayType(wanted("array")[0]) ?? checker.getAnyType();
      const elements = node.elements.filter((each) => !ts.isSpreadElement(each) && !ts.isOmittedExpression(each));
      return elements.flatMap((element) =>
        this.check({ ...origin, node: element }, { type, what: `each element of ${slot.what}` }),
      );
    }
    if (ts.isStringLiteralLike(node) && (wanted("string").length || slot.unknownLiteral))
      return this.#checkString(node.text, origin, slot);
    const actual = checker.getTypeAtLocation(node);
    const fits = (/** @type {Type} */ type) => {
      const category = categoryOf(checker, type);
      return !category || wanted(category).length > 0 || (category === "string" && !!slot.unknownLiteral);
    };
    if (!alternatives(actual).some(fits)) return [this.#mismatch(node, actual, slot)];
    const [only, ...others] = wanted("object");
    return only && !others.length && isLanguageType(actual) && alternatives(actual).length === 1 && !origin.mayGrow
      ? this.#checkMembers(node, actual, { ...slot, type: only })
      : [];
  }

  /** @param {Syntax} node @param {Type} actual @param {Slot} slot @returns {Finding} */
  #mismatch(node, actual, slot) {
    const { checker } = this;
    const given = checker.getBaseTypeOfLiteralType(actual);
    const [expected, found] = [
      slot.unknownLiteral ? "a string" : described(checker, slot.type),
      described(checker, given),
    ];
    let help = CONVERSIONS[`${found} to ${expected}`];
    if (isLanguageType(actual) && /^(an object|a series)/.test(found)) help = howToRead(actual);
    else if (expected.includes("a series"))
      help = 'one value has no past, so declare const x = series.declare({ id: "x", compute: (ctx) => … }), and pass x';
    const redeclare = slot.isPayloadField && "change the field's type in events.declare";
    return {
      node,
      message: `${slot.what} must be ${expected}, not ${found}`,
      help: [help, redeclare].filter(Boolean).join("; or ") || `pass ${expected}`,
    };
  }

  /** @param {string} text @param {Origin} origin @param {Slot} slot @returns {Finding[]} */
  #checkString(text, origin, slot) {
    const { node } = origin;
    // An empty string in a variable stands for "none".
    if (text === "" && origin.indirect) return [];
    if (slot.written === "Color" || slot.written === "Color | null") {
      return this.color.test(text)
        ? []
        : [{ node, message: `${quoted(text)} is not a color`, help: `write ${this.colorForms}` }];
    }
    const accepted = alternatives(slot.type);
    if (accepted.some((each) => stringOf(each) === text || each.flags & ts.TypeFlags.String)) return [];
    if (slot.unknownLiteral) return slot.unknownLiteral(text, origin);
    const known = literalsOf(slot.type);
    const message = `${slot.what} must be ${described(this.checker, slot.type)}, not ${quoted(text)}`;
    return [{ node, message, name: text, known, help: "use one of those" }];
  }

  /** @param {import("typescript").ObjectLiteralExpression} literal @param {Origin} origin @param {Slot} slot */
  #checkObject(literal, origin, slot) {
    const { checker } = this;
    if (checker.getIndexInfosOfType(slot.type).length) return [];
    const { given, open } = this.#propertiesOf(literal, origin, new Set());
    const members = checker.getPropertiesOfType(slot.type);
    const absent = members.filter(({ name }) => !given.has(name));
    /** @type {Finding[]} */
    const findings = [];
    let unknownKeys = 0;
    for (const [name, { key, value }] of given) {
      const member = members.find((each) => each.name === name);
      if (value.mayGrow && this.names.written.has(name)) continue;
      if (member)
        findings.push(
          ...(value.node === key && !ts.isShorthandPropertyAssignment(key.parent)
            ? []
            : this.check(value, this.#slotOf(member, slot))),
        );
      else
        unknownKeys = findings.push(
          this.#unknownKey(
            key,
            name,
            slot,
            absent.map((each) => each.name),
          ),
        );
    }
    const missing = absent.filter(
      (member) => slot.members?.[member.name]?.isRequired || !(member.flags & ts.SymbolFlags.Optional),
    );
    // An unknown key is most often the missing one, misspelled.
    if (missing.length && !open && !unknownKeys) findings.push(this.#missing(literal, missing, slot));
    return findings;
  }

  /** One of the language's own objects, passed where another is due. @param {Syntax} node @param {Type} actual @param {Slot} slot */
  #checkMembers(node, actual, slot) {
    const { checker } = this;
    const missing = checker.getPropertiesOfType(slot.type).filter((member) => {
      return (
        !(member.flags & ts.SymbolFlags.Optional) &&
        !checker.getPropertyOfType(actual, member.name) &&
        !this.names.written.has(member.name)
      );
    });
    return missing.length && !checker.getIndexInfosOfType(actual).length ? [this.#missing(node, missing, slot)] : [];
  }

  /**
   * `open` where it may have more than these.
   * @param {import("typescript").ObjectLiteralExpression} literal @param {Origin} origin @param {Set<Syntax>} seen
   */
  #propertiesOf(literal, origin, seen) {
    /** @type {Map<string, { key: Syntax, value: Origin }>} */
    const given = new Map();
    let open = !!origin.mayGrow || seen.has(literal);
    if (seen.has(literal)) return { given, open };
    seen.add(literal);
    for (const property of literal.properties) {
      const name = nameText(property.name);
      if (name !== undefined) {
        const key = /** @type {Expression} */ (property.name);
        given.set(name, { key, value: { ...origin, node: valueOf(property) ?? key } });
        continue;
      }
      const spread = ts.isSpreadAssignment(property) ? this.origins.of({ ...origin, node: property.expression }) : [];
      const [first] = spread;
      if (spread.length !== 1 || !ts.isObjectLiteralExpression(first.node)) open = true;
      else {
        const inner = this.#propertiesOf(first.node, first, seen);
        for (const [key, entry] of inner.given) given.set(key, entry);
        open ||= inner.open;
      }
    }
    return { given, open };
  }

  /** @param {import("typescript").Symbol} member @param {Slot} owner @returns {Slot} */
  #slotOf(member, owner) {
    const written = writtenType(member);
    const slot = { type: this.checker.getTypeOfSymbol(member), written, what: `"${member.name}" in ${owner.what}` };
    return { ...slot, isPayloadField: owner.isPayload, ...owner.members?.[member.name] };
  }

  /** @param {Syntax} node @param {string} name @param {Slot} slot @param {string[]} absent @returns {Finding} */
  #unknownKey(node, name, slot, absent) {
    const all = memberNames(this.checker, slot.type);
    const fields = all.length ? `its fields are ${listed(all)}` : "it has no fields";
    const payload = slot.members?.payload?.type;
    let help = slot.isPayload
      ? `remove it, or add it to the payload in events.declare; ${fields}`
      : `remove it; ${fields}`;
    const belongsInPayload = payload && memberNames(this.checker, payload).includes(name);
    if (belongsInPayload) help = `move it into payload: { ${name}: … }`;
    return {
      node,
      message: `${slot.what} has no field ${quoted(name)}`,
      name,
      known: belongsInPayload ? [] : absent,
      help,
    };
  }

  /** @param {Syntax} node @param {import("typescript").Symbol[]} missing @param {Slot} slot @returns {Finding} */
  #missing(node, missing, slot) {
    const wanted = missing.map(
      (member) => `${member.name} (${described(this.checker, this.#slotOf(member, slot).type)})`,
    );
    const names = missing.map(({ name }) => name);
    const rule = names.includes("label") && slot.members?.payload ? "emit-label" : undefined;
    return { node, rule, message: `${slot.what} lacks ${listed(names.map(quoted))}`, help: `add ${listed(wanted)}` };
  }
}

/** @type {Record<string, string>} */
const CONVERSIONS = {
  "a number to a string": "convert it with String(…)",
  "a boolean to a string": "convert it with String(…)",
  "a string to a number": "pass the number itself, unformatted, or convert it with Number(…)",
  "a boolean to a number": "write … ? 1 : 0",
  "a number to a boolean": "compare it, as in … > 0",
};
