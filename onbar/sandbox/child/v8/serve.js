// A V8 worker's main loop: one call after another, until the host hangs up or a limit ends it.
// It never returns to Deno's event loop, so none of Deno's own work runs after start-up.

import { ASK, Channel, ESCAPED, READY, REPLY, THROWN } from "./channel.js";
import { ScriptError } from "./engine.js";
import { Jail } from "./jail.js";
import { MemoryGuard, withGarbage } from "./memory.js";

/**
 * What a worker needs of the system.
 * @typedef {object} System
 * @property {(bytes: Uint8Array) => number} read
 * @property {(bytes: Uint8Array) => number} write
 * @property {() => number} cpuSeconds
 * @property {(seconds: number) => void} setTimer Ends the process after so much processor time; zero stops it.
 * @property {(bytes: number) => void} limitMemory For good, and on top of the image.
 * @property {(status: number) => never} exit
 */

/** Compiled loops read the clock every microsecond, so the system is asked only this often. */
const CLOCK_MS = 0.5;
const MEMORY_CHECK_SECONDS = 0.002;

class Server {
  #call = 0n;
  #cpuAtStart = 0;
  #cpuAtReading = 0;
  #readAt = -Infinity;
  #cpuShown = 0;
  #checkedAt = 0;
  #system;
  #channel;
  #memory;
  #engine;

  /** @param {System} system @param {(services: import("./engine.js").Services) => import("./engine.js").Engine} load */
  constructor(system, load) {
    this.#system = system;
    this.#channel = new Channel(system);
    this.#memory = new MemoryGuard(system);
    this.#engine = load({
      ask: (question) => this.#ask(question),
      cpuSeconds: () => this.#cpuSeconds(),
      checkMemory: (wanted) => this.#memory.check(wanted),
    });
    this.#memory.start();
  }

  run() {
    this.#cpuAtStart = this.#system.cpuSeconds();
    this.#send(READY, "");
    this.#system.limitMemory(withGarbage(this.#channel.readRequest().memoryBytes));
    for (;;) this.#serveCall();
  }

  #serveCall() {
    const request = this.#channel.readRequest();
    this.#call = request.call;
    this.#memory.allow(request.memoryBytes);
    this.#system.setTimer(request.seconds);
    let kind = REPLY;
    let text;
    let attachment = null;
    try {
      const [operation, argument] = this.#channel.readText(request);
      const data = this.#channel.readInto(this.#engine.roomForData(request.dataLength));
      text = this.#engine.call(operation, argument, request.flags, data);
      attachment = this.#engine.attachment();
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      [kind, text] = [THROWN, error.message];
    }
    this.#system.setTimer(0);
    this.#memory.check();
    this.#send(kind, text, attachment);
  }

  /** @param {string} question */
  #ask(question) {
    this.#send(ASK, question);
    const answer = this.#channel.readRequest();
    return (answer.flags & ESCAPED ? "e" : "p") + this.#channel.readText(answer)[1];
  }

  #cpuSeconds() {
    const now = performance.now();
    if (now - this.#readAt > CLOCK_MS) {
      this.#cpuAtReading = this.#system.cpuSeconds() - this.#cpuAtStart;
      this.#readAt = now;
      if (this.#cpuAtReading - this.#checkedAt > MEMORY_CHECK_SECONDS) {
        this.#memory.check();
        this.#checkedAt = this.#system.cpuSeconds() - this.#cpuAtStart;
      }
    }
    return (this.#cpuShown = Math.max(this.#cpuShown, this.#cpuAtReading + (now - this.#readAt) / 1000));
  }

  /** @param {number} kind @param {string} text @param {Uint8Array | null} data */
  #send(kind, text, data = null) {
    const cpuSeconds = this.#system.cpuSeconds() - this.#cpuAtStart;
    this.#channel.write(kind, this.#call, text, data, this.#memory, cpuSeconds);
    // The wait for the host that follows is not processor time.
    this.#readAt = -Infinity;
  }
}

/** @param {typeof import("./engine.js").Engine} Engine */
export function runWorker(Engine) {
  const jail = new Jail();
  let server;
  try {
    const { bridge, image } = jail.settings;
    server = new Server(jail, (services) => new Engine(bridge, image, services));
    jail.enter();
  } catch (error) {
    Deno.stderr.writeSync(
      new TextEncoder().encode(String(/** @type {Error} */ (error).message).replace("\0", "\n")),
    );
    return jail.exit(1);
  }
  try {
    server.run();
  } finally {
    jail.exit(1);
  }
}
