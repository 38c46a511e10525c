// What the linker's passes call. A program gets these as its argument, under a name that no script spells.

import { barFieldReaders, ctx } from "../context/context.js";
import { emitValues } from "../events/events.js";
import { comparisons } from "../outputs/endings.js";
import { listers, noItems } from "../outputs/ledger.js";
import { drawHline, drawRange } from "../outputs/outputs.js";
import { seriesByHandle } from "../series/series.js";
import { tick } from "./budget.js";
import { noteThrow } from "./faults.js";
import { constants, effects } from "./state.js";
import { assignOverriding, harden } from "./subset.js";
import { tracingHooks } from "./tracing.js";

/** Stands for `owner[key]` as the target of an assignment. */
class Reference {
  /** @param {any} owner @param {any} key */
  constructor(owner, key) {
    this.owner = owner;
    this.key = key;
  }

  get value() {
    return this.owner[this.key];
  }

  set value(value) {
    assignOverriding(this.owner, this.key, value);
  }
}

/**
 * Stands for a const as the target of an assignment, which fails only if it comes to writing.
 * @param {string} name @param {() => unknown} read
 */
function constReference(name, read) {
  // An error takes its place from where it is made, and the right side may be lines away.
  const error = new TypeError(`"${name}" is a const, which cannot be assigned; declare it with let`);
  return {
    get value() {
      return read();
    },
    set value(_) {
      read();
      throw error;
    },
  };
}

/** @param {object} options @param {boolean} isTransient */
function constant(options, isTransient) {
  harden([options]);
  constants.set(options, isTransient);
  return options;
}

/** A series' handle is frozen, and counts by its identity. @param {unknown} value */
const isFixed = (value) => Object(value) !== value || seriesByHandle.has(value);

/** Whether there are objects only where the shape has them. @param {any} value @param {any} shape @returns {boolean} */
function hasShape(value, shape) {
  if (typeof shape !== "object") return isFixed(value);
  return Object(value) === value && Object.keys(shape).every((key) => hasShape(value[key], shape[key]));
}

/** @param {any} value @returns {any} */
function deepCopy(value) {
  if (isFixed(value)) return value;
  if (Array.isArray(value)) return value.map(deepCopy);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, deepCopy(each)]));
}

/**
 * A constant equal to these options, or null if they hold an object that could change.
 * @param {object} options @param {unknown} shape See linker/optimizations/shapes.py.
 * @param {boolean} isTransient
 */
function constantCopy(options, shape, isTransient) {
  return hasShape(options, shape) ? constant(deepCopy(options), isTransient) : null;
}

export const linkerHooks = Object.freeze({
  ctx,
  tick,
  thrown: noteThrow,
  Reference,
  constReference,
  ...tracingHooks,
  // Only the optimisations use the rest.
  constant,
  constantCopy,
  comparisons,
  listers,
  noItems,
  effects,
  emit: emitValues,
  hline: drawHline,
  range: drawRange,
  ...barFieldReaders,
});
