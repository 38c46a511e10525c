// Takes out of JavaScript what would differ between runs or hosts, and freezes the rest. Runs before the
// fork.

import { prepareBuiltIns, undeclaredName } from "./engines.js";
import { overridableGetters } from "./snapshot.js";

const NO_CODE_FROM_TEXT = "write the code as an ordinary function";
const NO_WAITING = "definitions are synchronous: keep state in ctx.accum, and go on at the next bar";
const NO_OUTSIDE = "a definition sees only its bars: use ctx, params or a dependency";
const USE_BAR_TIME = "use ctx.time, the bar's opening time";

/** @type {Record<string, string>} */
const ABSENT = {
  eval: NO_CODE_FROM_TEXT,
  Promise: NO_WAITING,
  queueMicrotask: NO_WAITING,
  setTimeout: NO_WAITING,
  setInterval: NO_WAITING,
  AsyncDisposableStack: NO_WAITING,
  Proxy: "use a plain object or a Map",
  WeakRef: "hold the object itself",
  FinalizationRegistry: "hold the object itself, and clean up in onBar",
  Atomics: "use a plain typed array",
  SharedArrayBuffer: "use an ArrayBuffer",
  performance: USE_BAR_TIME,
  Intl: "use ctx.localTime(tz) for local time, and toFixed for numbers",
  require: 'use a static import, such as import { x } from "./x.js"',
  fetch: NO_OUTSIDE,
  process: NO_OUTSIDE,
  Deno: NO_OUTSIDE,
  WebAssembly: "write the code in JavaScript",
  Temporal: "use ctx.time, and ctx.localTime(tz) for local time",
};

/** @param {string} message @returns {string | null} */
export function absentGlobalHelp(message) {
  const name = undeclaredName(message);
  return name && Object.hasOwn(ABSENT, name) ? `${name} is not part of the language: ${ABSENT[name]}` : null;
}

/** @typedef {(message: string, help: string, rule: string) => Error} MakeFault */

/** @param {Record<string, unknown>} globals The language's own. @param {MakeFault} makeFault */
export function lockDown(globals, makeFault) {
  /** @param {string} what @param {string} help */
  const refusal = (what, help) =>
    function () {
      throw makeFault(`${what} is not part of the language`, help, "forbidden-global");
    };
  const scope = /** @type {any} */ (globalThis);
  for (const name of Object.keys(ABSENT)) delete scope[name];
  Array.fromAsync = refusal("Array.fromAsync", NO_WAITING);
  Math.random = refusal("Math.random", "use ctx.random(), which is seeded");
  scope.Function = replaceConstructor(Function.prototype, refusal("Function", NO_CODE_FROM_TEXT));
  for (const sample of FUNCTION_KINDS) {
    replaceConstructor(Object.getPrototypeOf(sample), refusal("Function", NO_CODE_FROM_TEXT));
  }
  scope.Date = dateWithoutClock(refusal("Date.now()", USE_BAR_TIME), refusal("new Date()", USE_BAR_TIME));
  for (const owner of [Object, Array, Object.getPrototypeOf(Int8Array), Number, BigInt, String, Date]) {
    for (const name of Object.getOwnPropertyNames(owner.prototype).filter((key) =>
      key.startsWith("toLocale"),
    )) {
      const help = owner === String ? `use ${name.replace("Locale", "")}` : ABSENT.Intl;
      owner.prototype[name] = refusal(name, help);
    }
  }
  prepareBuiltIns();
  for (const [name, value] of Object.entries(globals)) Object.defineProperty(scope, name, { value });
  allowOverrides();
  harden([scope, ...hiddenIntrinsics()]);
}

const FUNCTION_KINDS = [function* () {}, async function () {}, async function* () {}];

/** @template {Function} T @param {any} prototype @param {T} replacement */
function replaceConstructor(prototype, replacement) {
  Object.defineProperty(replacement, "name", { value: prototype.constructor.name });
  Object.defineProperty(replacement, "prototype", { value: prototype });
  Object.defineProperty(prototype, "constructor", { value: replacement });
  return replacement;
}

/** @param {() => never} refuseNow @param {() => never} refuseNew */
function dateWithoutClock(refuseNow, refuseNew) {
  const RealDate = Date;
  /** @param {unknown[]} parts */
  function SafeDate(...parts) {
    return new.target && parts.length ? Reflect.construct(RealDate, parts, new.target) : refuseNew();
  }
  for (const [name, value] of Object.entries({ now: refuseNow, parse: Date.parse, UTC: Date.UTC })) {
    Object.defineProperty(SafeDate, name, { value });
  }
  return replaceConstructor(RealDate.prototype, SafeDate);
}

/** Assigning to a name that a frozen prototype has would fail, unless it is an accessor there. */
function allowOverrides() {
  const scope = /** @type {any} */ (globalThis);
  const errors = Object.getOwnPropertyNames(scope).filter((name) => name.endsWith("Error"));
  for (const name of errors) {
    makeOverridable(scope[name].prototype, ["name", "message", "constructor", "toString"]);
  }
  makeOverridable(Object.prototype, Object.getOwnPropertyNames(Object.prototype));
  makeOverridable(Function.prototype, ["constructor", "toString", "name"]);
  for (const owner of [Array, Date, RegExp]) {
    makeOverridable(owner.prototype, ["toString", "toJSON", "valueOf"]);
  }
  Object.assign = overridingAssign(Object.assign);
}

/**
 * Does `owner[key] = value` as if the built-ins' methods were not frozen. See linker/overriding.py.
 * @param {any} owner @param {any} key @param {unknown} value
 */
export function assignOverriding(owner, key, value) {
  const isNamed = typeof key === "string" || typeof key === "symbol";
  if (isNamed && Object.isExtensible(owner) && key in owner && inheritsBuiltInMethod(owner, key)) {
    Object.defineProperty(owner, key, { value, writable: true, enumerable: true, configurable: true });
  } else {
    owner[key] = value;
  }
}

/** @param {object} owner @param {string | symbol} key */
function inheritsBuiltInMethod(owner, key) {
  let holder = owner;
  while (holder !== null && !Object.hasOwn(holder, key)) holder = Object.getPrototypeOf(holder);
  return hardened.has(holder) && typeof Object.getOwnPropertyDescriptor(holder, key)?.value === "function";
}

/** @param {(target: any, ...sources: any[]) => any} nativeAssign */
function overridingAssign(nativeAssign) {
  const replacement = {
    /** @param {any} target @param {any[]} sources */
    assign(target, ...sources) {
      if (Object(target) !== target || Object.getPrototypeOf(target) === Object.prototype)
        return nativeAssign(target, ...sources);
      for (const source of sources.map((each) => Object(each))) {
        for (const key of Reflect.ownKeys(source)) {
          if (Object.getOwnPropertyDescriptor(source, key)?.enumerable) assignOverriding(target, key, source[key]);
        }
      }
      return target;
    },
  };
  return Object.defineProperty(replacement.assign, "length", { value: nativeAssign.length });
}

/** @type {unknown[]} */
const behindGetters = [];

/** @param {object} prototype @param {string[]} names */
function makeOverridable(prototype, names) {
  for (const name of names) {
    const property = Object.getOwnPropertyDescriptor(prototype, name);
    if (!property || !("value" in property) || !property.configurable) continue;
    const { value } = property;
    const get = () => value;
    overridableGetters.add(get);
    behindGetters.push(value);
    Object.defineProperty(prototype, name, {
      get,
      set(replacement) {
        if (Object.isFrozen(this)) throw new TypeError(`'${name}' is read-only`);
        Object.defineProperty(this, name, {
          value: replacement,
          writable: true,
          enumerable: true,
          configurable: true,
        });
      },
    });
  }
}

/** Objects that syntax or a call reaches, but no chain of properties from the global object. */
function hiddenIntrinsics() {
  const samples = [
    ...FUNCTION_KINDS,
    [].values(),
    ""[Symbol.iterator](),
    new Map().keys(),
    new Set().keys(),
    "".matchAll(/x/g),
    [].values().map(Boolean),
    Iterator.from({ next: () => ({ done: true, value: undefined }) }),
    /** @type {any} */ (Iterator).concat?.(),
    /** @type {any} */ (Iterator).zip?.([]),
    /** @type {any} */ (Iterator).zipKeyed?.({}),
  ];
  return [...behindGetters, ...samples.filter(Boolean).map(Object.getPrototypeOf)];
}

const hardened = new WeakSet();

/** Freezes everything that the roots lead to. @param {unknown[]} roots */
export function harden(roots) {
  while (roots.length) {
    const value = /** @type {any} */ (roots.pop());
    if (Object(value) !== value || hardened.has(value)) continue;
    hardened.add(Object.freeze(value));
    roots.push(Object.getPrototypeOf(value));
    for (const key of Reflect.ownKeys(value)) {
      const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(value, key));
      roots.push(property.value, property.get, property.set);
    }
  }
}
