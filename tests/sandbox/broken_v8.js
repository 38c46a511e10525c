// Stands in for child/v8/start.js: the real worker in the real jail, whose engine also calls the C library.
// That is the power of a definition that has broken V8. Given a script as its argument, it runs that unjailed.

import { Engine } from "../../onbar/sandbox/child/v8/engine.js";
import { runWorker } from "../../onbar/sandbox/child/v8/serve.js";

const NAMES = `open creat access mkdir unlink rename truncate chmod symlink memfd_create socket connect sendto pipe
  fork execv pthread_create kill raise syscall prlimit setrlimit clock_gettime mmap mprotect prctl signal write
  setitimer getppid _exit`.split(/\s+/);
const { symbols } = Deno.dlopen("libc.so.6", {
  ...Object.fromEntries(NAMES.map((name) => [name, { parameters: Array(6).fill("i64"), result: "i32" }])),
  harmless: { name: "getpid", type: "pointer" },
});

const kept = [];
function toWord(value) {
  if (typeof value === "string") return toWord(new TextEncoder().encode(`${value}\0`));
  if (!ArrayBuffer.isView(value)) return BigInt(value ?? 0);
  kept.push(value);
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(value));
}
for (const name of NAMES) {
  globalThis[name] = (...values) => symbols[name](...Array.from({ length: 6 }, (_, at) => toWord(values[at])));
}
globalThis.harmless = Deno.UnsafePointer.value(symbols.harmless);
globalThis.room = () => new Uint8Array(256);
globalThis.loopback = (port) => Uint8Array.of(2, 0, port >> 8, port & 255, 127, 0, 0, 1, ...Array(8).fill(0));

class BrokenEngine extends Engine {
  call(operation, text, ...rest) {
    return operation === "native" ? String((0, eval)(text)) : super.call(operation, text, ...rest);
  }
}

if (Deno.args.length) console.log(String((0, eval)(Deno.args[0])));
else runWorker(BrokenEngine);
