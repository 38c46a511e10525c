// The memory limit in V8, which frees nothing until it collects.
//
// The limit is on what is left after a collection. That is checked at each reply, whenever the script reads
// its clock, and as it makes buffers. Between checks looser limits hold, with room for garbage.

import { getHeapStatistics } from "node:v8";
import { EXIT_MEMORY } from "./channel.js";

const YOUNG_AND_COMPILER_BYTES = 96 << 20;
const LEAST_STEP_BYTES = 4 << 20;

/** @type {(options?: { type: string }) => void} */
const collect = /** @type {any} */ (globalThis).$collect$;

/** The kernel's limit, which lies above the one that sandbox/deno.py gives V8. @param {number} ceiling */
export const withGarbage = (ceiling) => 2 * ceiling + YOUNG_AND_COMPILER_BYTES;

export class MemoryGuard {
  /** What the last full collection left, beyond the image. The run's other engines get the rest. */
  liveBytes = 0;
  peakBytes = 0;
  #allowed = Infinity;
  #imageBytes = 0;
  #system;

  /** @param {import("./serve.js").System} system */
  constructor(system) {
    this.#system = system;
  }

  /** Call once the image is loaded. */
  start() {
    collect();
    this.#imageBytes = this.#used();
    this.liveBytes = this.peakBytes = 0;
  }

  /** @param {number} limit */
  allow(limit) {
    this.#allowed = limit;
  }

  /** Ends the process if the engine holds too much. @param {number} wanted Bytes that it is about to take. */
  check(wanted = 0) {
    const room = this.#allowed - wanted;
    const worthCollecting = Math.min(room, this.liveBytes + Math.max(LEAST_STEP_BYTES, this.liveBytes / 2));
    let used = this.#used();
    if (used > worthCollecting) {
      collect({ type: "minor" });
      used = this.#used();
    }
    if (used > worthCollecting) {
      collect();
      this.liveBytes = used = this.#used();
    }
    if (used > room) this.#system.exit(EXIT_MEMORY);
    this.peakBytes = Math.max(this.peakBytes, used);
  }

  #used() {
    const heap = getHeapStatistics();
    return Math.max(0, heap.used_heap_size + heap.external_memory - this.#imageBytes);
  }
}
