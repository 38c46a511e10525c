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
  // A resizable one does not come from malloc, whose failure ends the process, so it is checked beforehand.
  const buffers = /** @type {any} */ (ArrayBuffer.prototype);
  /** A script can hide a getter behind a property of its own. @param {object} owner @param {string} name */
  const getterOf = (owner, name) => /** @type {any} */ (getOwnPropertyDescriptor(owner, name)).get;
  const [bytesOf, mostBytesOf] = [getterOf(buffers, "byteLength"), getterOf(buffers, "maxByteLength")];

  /** Gives a buffer's arguments as numbers, so that each is read only once. @param {any[]} parts */
  function checkResizable(parts) {
    const length = +parts[0];
    const most = parts[1]?.maxByteLength;
    if (most === undefined) return [length];
    const maxByteLength = +most;
    if (length > CHECK_EVERY_BYTES && length <= maxByteLength) use(checkMemory, length);
    return [length, { maxByteLength }];
  }

  let unchecked = 0;
  const TypedArray = /** @type {Function} */ (getPrototypeOf(Int8Array));
  for (const name of Object.getOwnPropertyNames(scope)) {
    const real = scope[name];
    if (real !== ArrayBuffer && (typeof real !== "function" || getPrototypeOf(real) !== TypedArray)) continue;
    const isBuffer = real.prototype === buffers;
    const byteLength = isBuffer ? bytesOf : getterOf(TypedArray.prototype, "byteLength");
    /** @type {Function} */
    const watched = new Proxy(real, {
      construct(_, parts, target) {
        const made = construct(
          real,
          isBuffer ? checkResizable(parts) : parts,
          target === watched ? real : target,
        );
        if ((unchecked += apply(byteLength, made, [])) > CHECK_EVERY_BYTES) {
          unchecked = 0;
          use(checkMemory, 0);
        }
        return made;
      },
    });
    scope[name] = real.prototype.constructor = watched;
  }
  for (const name of /** @type {const} */ (["resize", "transfer"])) {
    buffers[name] = new Proxy(buffers[name], {
      apply(change, buffer, parts) {
        if (parts[0] === undefined) return apply(change, buffer, []);
        const length = +parts[0];
        if (length <= apply(mostBytesOf, buffer, []))
          use(checkMemory, Math.max(length - apply(bytesOf, buffer, []), 0));
        return apply(change, buffer, [length]);
      },
    });
  }
  scope.$collect$ = undefined;
}

export class Engine {
  #invoke;
  #describe;
  #attachment;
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
    this.#attachment = parts("attachment");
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

  /** The raw bytes that go with the last call's reply. @returns {Uint8Array | null} */
  attachment() {
    return this.#attachment(0);
  }
}
