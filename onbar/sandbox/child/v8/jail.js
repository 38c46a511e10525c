// Turns a Deno process that has loaded its image into a jailed worker, through the C library.
// child/v8_jail.py has done what must come before Deno starts, and has written the filter.

const [WIRE, ERRORS, SETTINGS] = [0, 2, 3];
const [PR_SET_DUMPABLE, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC] = [4, 1, 1];
const [RLIMIT_DATA, RLIMIT_NPROC, RLIMIT_NOFILE] = [2, 6, 7];
const [ITIMER_PROF, CLOCK_THREAD_CPUTIME_ID, SIGSYS] = [2, 3, 31];
const QUIET_CHECKS = 2;

const { symbols: libc } = Deno.dlopen("libc.so.6", {
  read: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  write: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  clock_gettime: { parameters: ["i32", "buffer"], result: "i32" },
  setitimer: { parameters: ["i32", "buffer", "pointer"], result: "i32" },
  getrlimit: { parameters: ["i32", "buffer"], result: "i32" },
  setrlimit: { parameters: ["i32", "buffer"], result: "i32" },
  prctl: { parameters: ["i32", "usize", "usize", "usize", "usize"], result: "i32" },
  syscall: { parameters: ["isize", "usize", "usize", "buffer"], result: "i32" },
  signal: { parameters: ["i32", "pointer"], result: "pointer" },
  usleep: { parameters: ["u32"], result: "i32" },
  _exit: { parameters: ["i32"], result: "void" },
  exitAddress: { name: "_exit", type: "pointer" },
});

/** @param {string} what @param {number} result */
function check(what, result) {
  if (result !== 0) throw new Error(`the system refused to ${what}`);
}

/** @param {string} folder @returns {number[]} */
const numbersIn = (folder) =>
  Array.from(Deno.readDirSync(folder), (/** @type {any} */ entry) => Number(entry.name));

/** Deno's other threads open its caches, in memory, and then sleep. The filter would kill one that is not done. */
function waitForOtherThreads() {
  const isAsleep = (/** @type {number} */ thread) => {
    try {
      return thread === Deno.pid || /\) S /.test(Deno.readTextFileSync(`/proc/self/task/${thread}/stat`));
    } catch (error) {
      if (error instanceof Deno.errors.NotCapable) throw error;
      return true;
    }
  };
  for (let quiet = 0; quiet < QUIET_CHECKS;) {
    quiet = numbersIn("/proc/self/task").every(isAsleep) ? quiet + 1 : 0;
    if (!quiet) libc.usleep(1000);
  }
}

export class Jail {
  /** @type {{ bridge: string, image: string, filter: string, seccompCall: number }} */
  settings = JSON.parse(Deno.readTextFileSync(`/proc/self/fd/${SETTINGS}`));
  // The C library is handed these by address, so they have buffers outside V8's heap.
  #time = new BigInt64Array(new ArrayBuffer(32));
  #limit = new BigUint64Array(new ArrayBuffer(16));
  #dataBytes = 0;

  enter() {
    waitForOtherThreads();
    const status = Deno.readTextFileSync("/proc/self/status");
    this.#dataBytes = 1024 * Number(/VmData:\s*(\d+)/.exec(status)?.[1]);
    for (const descriptor of numbersIn("/proc/self/fd")) {
      if (descriptor !== WIRE && descriptor !== ERRORS) libc.close(descriptor);
    }
    // A core dump would hand a tenant's data to the system's crash reporter, whatever RLIMIT_CORE says.
    check("forbid core dumps", libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0));
    for (const limit of [RLIMIT_NPROC, RLIMIT_NOFILE])
      check("lower a limit", libc.setrlimit(limit, this.#limit));
    check("tell a limit", libc.getrlimit(RLIMIT_DATA, this.#limit));
    // The filter raises SIGSYS at malloc's last resort, as in child/heap.py.
    libc.signal(SIGSYS, libc.exitAddress);
    const filter = Uint8Array.fromHex(this.settings.filter);
    const address = Deno.UnsafePointer.value(Deno.UnsafePointer.of(filter));
    const program = BigUint64Array.of(BigInt(filter.length / 8), address);
    const { seccompCall } = this.settings;
    check(
      "install the filter",
      libc.syscall(seccompCall, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, program),
    );
    // This keeps the filter's bytes from being collected before the kernel has copied them.
    filter.fill(0);
  }

  /** @param {Uint8Array} bytes @returns {number} */
  read(bytes) {
    return libc.read(WIRE, bytes, bytes.length);
  }

  /** @param {Uint8Array} bytes @returns {number} */
  write(bytes) {
    return libc.write(WIRE, bytes, bytes.length);
  }

  cpuSeconds() {
    libc.clock_gettime(CLOCK_THREAD_CPUTIME_ID, this.#time);
    return Number(this.#time[0]) + Number(this.#time[1]) / 1e9;
  }

  /** @param {number} seconds */
  setTimer(seconds) {
    const microseconds = BigInt(Math.ceil(seconds * 1e6));
    this.#time.set([0n, 0n, microseconds / 1_000_000n, microseconds % 1_000_000n]);
    check("set the timer", libc.setitimer(ITIMER_PROF, this.#time, null));
  }

  /** @param {number} bytes */
  limitMemory(bytes) {
    const wanted = BigInt(this.#dataBytes + bytes);
    this.#limit.fill(wanted < this.#limit[1] ? wanted : this.#limit[1]);
    check("limit memory", libc.setrlimit(RLIMIT_DATA, this.#limit));
  }

  /** @param {number} status @returns {never} */
  exit(status) {
    return /** @type {never} */ (libc._exit(status));
  }
}
