// Decides whether a member that a type lacks is a mistake, and words the repair.
import {
  alternatives,
  categoryOf,
  described,
  howToRead,
  isAny,
  isAuthors,
  isInLanguage,
  isLanguageType,
  isNullish,
  languageName,
  listed,
  memberNames,
  stringOf,
  typeNamed,
} from "./language.js";
import { isCalled, isTested, mayBeAbsent, quoted, textOf, unwrapped } from "./syntax.js";

/** The runtime's own objects. Unlike a bar or a pivot, no object of the author's is ever taken for one. */
const SERVICES = new Set(
  "Ctx TimeframeCtx TimeframeHandle Ta Outputs Graphics View Streams Series Logger IndicatorHandle FlowHandle DeclaredParams DeclaredDependencies".split(
    " ",
  ),
);

const LANGUAGE_FIELDS = new Set(LIBRARY_TEXTS["onbar.d.ts"].match(/\w+(?=: number\b)/g));

/** Members that users of other languages look for on ctx, each with its repair. @type {[RegExp, (ctx: string) => string][]} */
const FOREIGN_MEMBERS = [
  [/^(state|store|storage|memory|vars|cache)$/, (ctx) => `keep state in ${ctx}.accum`],
  [
    /^(bars|candles?|history|series|prev.*|closes|highs|lows|opens|volumes|get(Bar|Candle)s?)$/,
    (ctx) => `read earlier bars with ${ctx}.bar(n), and declare a value of your own with series.declare`,
  ],
  [/^(plot.*|draw.*|chart)$/, (ctx) => `declare an output, and draw it through ${ctx}.outputs`],
  [/^(alert|signal|buy|sell)$/, (ctx) => `declare an event, and call ${ctx}.emit`],
  [/^(index|i|bar_index)$/, (ctx) => `write ${ctx}.barIndex`],
  [/^(timestamp|now|openTime)$/, (ctx) => `write ${ctx}.time`],
  [/^(date|hour|minute|weekday)$/, (ctx) => `read it from ${ctx}.localTime(tz)`],
  [/^(inputs?|config|settings|options)$/, (ctx) => `write ${ctx}.params`],
  [/^(symbols|others|security)$/, () => "keep the handle that symbols.use(…) or timeframes.use(…) returns at the top level"],
  [/^(columns|extra|oi|openInterest)$/, () => "keep the series that columns.use({ name }) returns at the top level"],
  [/^(mintick|minTick|tick)$/, (ctx) => `write ${ctx}.tickSize`],
  [/^(htf|timeframes)$/, () => "keep the handle that timeframes.use(…) returns at the top level"],
  [
    /^(isLast.*|barCount|totalBars|length)$/,
    () => "a definition cannot tell how many bars there are; a session has isLastBar and barCount",
  ],
];

export class Members {
  /** @param {import("./calls.js").Calls} calls */
  constructor(calls) {
    this.calls = calls;
    this.names = calls.names;
    this.checker = calls.checker;
  }

  /** @param {Syntax} key The name in `a.b`, `a["b"]` or `{ b } = a`. @param {string} name @returns {Finding[]} */
  checkMissing(key, name) {
    const { checker } = this;
    const use = key.parent;
    const receiver =
      ts.isPropertyAccessExpression(use) || ts.isElementAccessExpression(use) ? use.expression : undefined;
    if (!receiver && !ts.isBindingElement(use)) return [];
    const holder = receiver ?? use.parent;
    const type = checker.getTypeAtLocation(holder);
    const has = (/** @type {Type} */ each) =>
      isAny(each) || checker.getPropertyOfType(each, name) || checker.getIndexInfoOfType(each, ts.IndexKind.String);
    if (isNullish(type) || alternatives(type).some((each) => has(checker.getApparentType(each)))) return [];
    const source = receiver ?? /** @type {Variable} */ (holder.parent).initializer;
    if (!this.#isMistake(type, name, use, source)) return [];
    return [
      {
        node: key,
        name,
        known: memberNames(checker, type),
        ...this.#wording(type, name, use, source ? textOf(source) : undefined),
      },
    ];
  }

  /** @param {Type} type @param {string} name @param {Syntax} use @param {Expression | undefined} source */
  #isMistake(type, name, use, source) {
    const { names } = this;
    const owner = languageName(type);
    if (SERVICES.has(owner ?? "") || owner?.endsWith("Declarer") || type.symbol?.flags & ts.SymbolFlags.ValueModule)
      return true;
    // As in `item.top ?? item.price`, in a helper for both kinds of item.
    if (mayBeAbsent(use) && isLanguageType(type) && LANGUAGE_FIELDS.has(name)) return false;
    const certain = source && this.comesFromLanguage(source);
    if (
      certain &&
      (isFrozen(this.checker, type) || categoryOf(this.checker, type) === "number" || !names.written.has(name))
    )
      return true;
    if (isAnnotatedType(type)) return true;
    // JavaScript's objects grow, and one variable may hold several shapes in turn.
    if (names.isOwnProperty(name) || mayBeAbsent(use)) return false;
    if (isLanguageType(type)) return true;
    if (isTested(use) || type.symbol?.name === "ErrorConstructor" || type.symbol?.name === "Object") return false;
    return !isAuthors(type.symbol?.declarations?.[0]) || isCalled(use) || !ts.isInJSFile(use);
  }

  /** Whether the value came straight from the language, so that its type is certain. @param {Expression} value @param {number} depth @returns {boolean} */
  comesFromLanguage(value, depth = 0) {
    const node = unwrapped(value);
    if (ts.isCallExpression(node)) return this.calls.signatureOf(node) !== undefined;
    if (ts.isPropertyAccessExpression(node))
      return isInLanguage(this.checker.getSymbolAtLocation(node.name)?.declarations?.[0]);
    if (ts.isElementAccessExpression(node)) return this.comesFromLanguage(node.expression, depth);
    const variable = this.names.declarationOf(node);
    if (!variable || depth > 8 || !(ts.isVariableDeclaration(variable) || ts.isParameter(variable))) return false;
    const sources = this.calls.values.origins.dataflow.sourcesOf(variable);
    const isCertain = (/** @type {import("./dataflow.js").Source} */ { value, elementOf, typeName }) => {
      const next = value ?? elementOf;
      return typeName !== undefined || (!!next && this.comesFromLanguage(next, depth + sources.length));
    };
    return sources.length > 0 && sources.every(isCertain);
  }

  /** @param {Type} type @param {string} name @param {Syntax} use @param {string | undefined} text @returns {Omit<Finding, "node">} */
  #wording(type, name, use, text) {
    const { checker } = this;
    const owner = languageName(type);
    const members = memberNames(checker, type);
    const subject = text ?? (owner === "Ctx" ? "ctx" : "this object");
    const others = members.length ? `, or use one of ${listed(members)}` : "";
    if (owner === "DeclaredParams") {
      return {
        message: `the param ${quoted(name)} is not declared`,
        help: `declare it with params.declare({ id: ${quoted(name)}, type, default })${others}`,
      };
    }
    if (owner === "DeclaredDependencies") {
      return {
        message: `no dependency has the alias ${quoted(name)}`,
        help: `declare it with indicators.use or imports.use${others}`,
      };
    }
    if (owner === "TimeframeCtx" && (name === "emit" || name === "outputs")) {
      const help = `set a flag in ${subject}.accum, and act on it in the entry's onBar`;
      return { rule: "effect-in-timeframe", message: "a timeframe handler cannot emit or draw", help, known: [] };
    }
    const category = categoryOf(checker, type);
    if (category === "function" && isLanguageType(type)) {
      const help = `call it first: ${subject}(${subject.endsWith("bar") ? "n" : "…"}).${name}`;
      return { message: `${subject} is a function, so it has no member ${quoted(name)}`, help, known: [] };
    }
    const what =
      category && category !== "object" && category !== "function"
        ? ` is ${described(checker, checker.getBaseTypeOfLiteralType(type))}, which`
        : "";
    const message = `${subject}${what} has no member ${quoted(name)}`;
    if (owner && ts.isAssignmentTarget(use))
      return { message, help: "it cannot be changed; keep your own state in ctx.accum" };
    const exact = this.#elsewhere(type, name, subject);
    if (exact) return { message, help: exact, known: [] };
    if (category === "number")
      return { message, help: "use the number itself", known: members.filter((each) => each !== "valueOf") };
    return {
      message,
      help:
        owner === "Ta"
          ? `compute it yourself with series.declare; the functions are ${members.join(", ")}`
          : `its members are ${listed(members)}`,
    };
  }

  /** Where the language keeps what was looked for. @param {Type} type @param {string} name @param {string} subject */
  #elsewhere(type, name, subject) {
    const { checker } = this;
    const owner = languageName(type);
    if (!owner) return undefined;
    const inner = ["params", "ta", "outputs", "deps", "payload"].find((member) => {
      const nested = checker.getTypeOfPropertyOfType(type, member);
      return nested && memberNames(checker, nested).includes(name);
    });
    if (inner) return `write ${subject}.${inner}.${name}`;
    if (owner === "Ctx" && checker.getPropertyOfType(typeNamed(checker, "Session"), name) && name !== "openTime")
      return `read it from ${subject}.session({ period, open, close, tz })`;
    return owner === "Ctx" ? FOREIGN_MEMBERS.find(([pattern]) => pattern.test(name))?.[1](subject) : undefined;
  }

  /** The language's objects, where numbers are due. @param {readonly Syntax[]} operands @returns {Finding[]} */
  notNumbers(operands) {
    return operands.flatMap((node) => {
      const type = this.checker.getTypeAtLocation(node);
      if (!isLanguageType(type) || !this.comesFromLanguage(/** @type {Expression} */ (node))) return [];
      const help = categoryOf(this.checker, type) === "function" ? "call it" : howToRead(type);
      return { node, message: `${textOf(node)} is ${described(this.checker, type)}, not a number`, help };
    });
  }

  /** `a["b"]`, and Pine Script's `close[1]`; the compiler lets both pass. @param {import("typescript").ElementAccessExpression} access @returns {Finding[]} */
  checkElement(access) {
    const { checker } = this;
    const { expression, argumentExpression: key } = access;
    const type = checker.getTypeAtLocation(expression);
    const category = categoryOf(checker, type);
    if (category === "number" && this.comesFromLanguage(expression)) {
      const help = `read an earlier bar with bar(${textOf(key)}), or an indicator's earlier value with { ago: ${textOf(key)} }`;
      return [{ node: key, message: `${textOf(expression)} is a number, not a series`, help }];
    }
    if (!isLanguageType(type)) return [];
    if (languageName(type) === "Series" && categoryOf(checker, checker.getTypeAtLocation(key)) === "number")
      return [{ node: key, message: "a series has no index", help: `write ${textOf(expression)}.ago(${textOf(key)})` }];
    if (category === "function")
      return [
        {
          node: key,
          message: `${textOf(expression)} is a function`,
          help: `write ${textOf(expression)}(${textOf(key)})`,
        },
      ];
    const name = stringOf(checker.getTypeAtLocation(key));
    return name === undefined ? [] : this.checkMissing(key, name);
  }
}

/** @param {Checker} checker @param {Type} type */
function isFrozen(checker, type) {
  const declaration = checker.getPropertiesOfType(type)[0]?.valueDeclaration;
  return (
    isInLanguage(declaration) &&
    !!declaration &&
    (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Readonly) !== 0
  );
}

/** An interface or an object type that the author wrote in TypeScript. @param {Type} type */
function isAnnotatedType(type) {
  return alternatives(type).every(({ symbol }) => {
    const declaration = symbol?.declarations?.[0];
    return (
      !!declaration &&
      isAuthors(declaration) &&
      (ts.isInterfaceDeclaration(declaration) || ts.isTypeLiteralNode(declaration))
    );
  });
}
