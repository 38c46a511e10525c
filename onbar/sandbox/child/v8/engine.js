// The one place that touches V8's contexts. A script runs in a context of its own, which has nothing of Deno.

import vm from "node:vm";
import { EVALUATE } from "./channel.js";

/** A script threw. The message is the thrown value's text and stack, with a NUL between them. */
export class ScriptError extends Error {}

/** @typedef {{ ask(question: string): string, cpuSeconds(): number, checkMemory(wanted: number): void }} Services */

/**
 * Runs inside the script's context, as text. Only strings and numbers may pass from `services` to a script:
 * any object of Deno's context, even a stack overflow's error, leads to its Function and so to Deno.
 * @param {Services} services
 */
function furnishContext({ ask, cpuSeconds, checkMemory }) {
  const CHECK_EVERY_BYTES = 1 << 20;
  const scope = /** @type {any} */ (globalThis);
  const { RangeError, Proxy } = globalThis;
  const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
  // As arguments these fill 80 KB of the stack, which is more than a question needs.
  const padding = Array.from({ length: 10_000 }, () => 0);
  const nothing = Function.prototype;

  /** @param {(argument: any) => any} service @param {unknown} [argument] */
  function use(service, argument) {
    try {
      return service(argument);
    } catch {
      throw new RangeError("Maximum call stack size exceeded");
    }
  }

  scope.cpuSeconds = () => use(cpuSeconds);
  scope.askHost = (/** @type {string} */ question) => {
    // An overflow halfway through a question would leave the wire out of step.
    apply(nothing, undefined, padding);
    return use(ask, question);
  };

  // Buffers lie outside V8's heap, and V8 lets a script catch the failure to make one.
  let unchecked = 0;
  const TypedArray = getPrototypeOf(Int8Array);
  for (const name of Object.getOwnPropertyNames(scope)) {
    const real = scope[name];
    if (real !== ArrayBuffer && (typeof real !== "function" || getPrototypeOf(real) !== TypedArray)) continue;
    const owner = real === ArrayBuffer ? real : TypedArray;
    const byteLength = /** @type {any} */ (getOwnPropertyDescriptor(owner.prototype, "byteLength")).get;
    /** @type {Function} */
    const watched = new Proxy(real, {
      construct(_, parts, target) {
        const made = construct(real, parts, target === watched ? real : target);
        if ((unchecked += apply(byteLength, made, [])) > CHECK_EVERY_BYTES) {
          unchecked = 0;
          use(checkMemory, 0);
        }
        return made;
      },
    });
    scope[name] = real.prototype.constructor = watched;
  }
  ArrayBuffer.prototype.resize = new Proxy(ArrayBuffer.prototype.resize, {
    apply(resize, buffer, parts) {
      const length = +parts[0];
      if (length <= buffer.maxByteLength) use(checkMemory, Math.max(length - buffer.byteLength, 0) || 0);
      return apply(resize, buffer, [length]);
    },
  });
  scope.$collect$ = undefined;
}

export class Engine {
  #invoke;
  #describe;
  /** The context's own Uint8Array, and the buffer that each call's data is read into. */
  #Bytes;
  #buffer;

  /** @param {string} bridge @param {string} image @param {Services} services */
  constructor(bridge, image, services) {
    const context = vm.createContext(vm.constants.DONT_CONTEXTIFY);
    this.#Bytes = vm.runInContext("Uint8Array", context);
    this.#buffer = new this.#Bytes(0).buffer;
    vm.runInContext(`"use strict"; (${furnishContext})`, context)(services);
    const parts = vm.runInContext(bridge, context);
    this.#invoke = parts("invoke");
    this.#describe = parts("describe");
    this.call("", image, EVALUATE, this.roomForData(0));
    // V8 reads the zone's files when it is first asked for a local time.
    new Date(0).toString();
  }

  /** @param {number} size @returns {Uint8Array} */
  roomForData(size) {
    if (size > this.#buffer.byteLength) this.#buffer = new this.#Bytes(size).buffer;
    return new this.#Bytes(this.#buffer, 0, size);
  }

  /**
   * @param {string} operation @param {string} text @param {number} flags
   * @param {Uint8Array} data From `roomForData`. @returns {string}
   */
  call(operation, text, flags, data) {
    const reply = this.#invoke(operation, text, flags, data);
    if (reply === null) throw new ScriptError(`${this.#describe(false)}\0${this.#describe(true)}`);
    return reply;
  }
}
