// Copies any value into plain JSON data, within a budget, and without running any of the definition's code.

const SNAPSHOT_DEPTH = 32;
const TypedArray = Object.getPrototypeOf(Int8Array);

/** @param {object} prototype @param {string} name @returns {(this: unknown) => any} */
const getterOf = (prototype, name) =>
  /** @type {any} */ (Object.getOwnPropertyDescriptor(prototype, name)).get;
const typedLength = getterOf(TypedArray.prototype, "length");

/** The runtime's own objects, whose getters are safe to call. */
const trustedViews = new WeakSet();

/**
 * Freezes an object of the runtime's, and lets logs and `accum` show its getters.
 * @template {object} T @param {T} view
 */
export function expose(view) {
  trustedViews.add(view);
  return Object.freeze(view);
}

/** A data property, own or inherited. @param {any} object @param {string} name @returns {unknown} */
export function peek(object, name) {
  for (let owner = object; owner !== null; owner = Object.getPrototypeOf(owner)) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    // The getters of Error's prototypes are ours: see subset.js.
    if (property)
      return overridableGetters.has(/** @type {object} */ (property.get)) ? owner[name] : property.value;
  }
  return undefined;
}

export const overridableGetters = new WeakSet();

/** @param {() => any} read */
function orNull(read) {
  try {
    return read();
  } catch {
    return null;
  }
}

export class Snapshot {
  /** @param {number} values @param {number} characters @param {(special: number) => unknown} notFinite */
  constructor(values, characters, notFinite) {
    this.values = values;
    this.characters = characters;
    this.notFinite = notFinite;
    this.isCut = false;
    /** @type {object[]} */
    this.path = [];
  }

  get isFull() {
    return (this.values <= 0 || this.characters <= 0) && (this.isCut = true);
  }

  /** @param {any} value @returns {unknown} Undefined for what JSON leaves out. */
  copy(value) {
    this.values--;
    switch (typeof value) {
      case "string":
        return this.text(value);
      case "number":
        return Number.isFinite(value) ? value : this.notFinite(value);
      case "boolean":
        return value;
      case "bigint":
        // Printing a huge BigInt takes seconds.
        return BigInt.asIntN(1024, value) === value ? this.text(String(value)) : null;
      case "object":
        break;
      default:
        return undefined;
    }
    if (value === null || this.path.includes(value)) return null;
    if (this.path.length >= SNAPSHOT_DEPTH) {
      this.isCut = true;
      return null;
    }
    this.path.push(value);
    const copied = this.object(value);
    this.path.pop();
    return copied;
  }

  /** @param {string} value */
  text(value) {
    const room = Math.max(this.characters, 0);
    this.characters -= value.length;
    if (value.length <= room) return value;
    this.isCut = true;
    return value.slice(0, room);
  }

  /** @param {any} value */
  object(value) {
    if (Array.isArray(value)) return this.list(value, value.length);
    const prototype = Object.getPrototypeOf(value);
    if (prototype !== Object.prototype && prototype !== null) {
      if (ArrayBuffer.isView(value)) return this.list(value, orNull(() => typedLength.call(value)) ?? 0);
      if (value instanceof Date) return orNull(() => Date.prototype.toISOString.call(value));
      if (value instanceof Set) return this.members(orNull(() => Set.prototype.values.call(value)) ?? []);
      if (value instanceof Map) return this.entries(orNull(() => Map.prototype.entries.call(value)) ?? []);
    }
    const copied = Object.create(null);
    const isTrusted = trustedViews.has(value);
    const names = Object.keys(value);
    // Passing over hidden keys takes time too.
    this.values -= Reflect.ownKeys(value).length - names.length;
    for (const name of names) {
      if (this.isFull) break;
      const field = isTrusted
        ? orNull(() => value[name])
        : Object.getOwnPropertyDescriptor(value, name)?.value;
      copied[this.text(name)] = this.copy(field);
    }
    return copied;
  }

  /** @param {any} value @param {number} length */
  list(value, length) {
    const copied = [];
    for (let index = 0; index < length && !this.isFull; index++) {
      copied.push(this.copy(Object.getOwnPropertyDescriptor(value, index)?.value) ?? null);
    }
    return copied;
  }

  /** @param {Iterable<unknown>} members */
  members(members) {
    const copied = [];
    for (const member of members) {
      if (this.isFull) break;
      copied.push(this.copy(member) ?? null);
    }
    return copied;
  }

  /** @param {Iterable<[unknown, unknown]>} entries */
  entries(entries) {
    const copied = Object.create(null);
    for (const [key, value] of entries) {
      if (this.isFull) break;
      const name = this.copy(key);
      copied[typeof name === "string" ? name : this.text(String(JSON.stringify(name)))] = this.copy(value);
    }
    return copied;
  }
}

/** @param {string} text @param {number} most */
export function clip(text, most) {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** A value as a message or a log line shows it. @param {unknown} value @returns {string} */
export function show(value, most = 80) {
  if (typeof value === "function") return "a function";
  if (value === undefined || typeof value === "number" || typeof value === "symbol") {
    return clip(String(value), most);
  }
  const copied = new Snapshot(most, most, (special) => `\0${special}`).copy(value);
  const text = JSON.stringify(copied).replace(/"\\u0000(NaN|-?Infinity)"/g, "$1");
  return clip(typeof value === "bigint" ? `${copied ?? "a huge number "}n` : text, most);
}
