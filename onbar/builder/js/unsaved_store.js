/** @typedef {{ path: string, text: string, base: string | null }} UnsavedFile */

// After a reload, the page before it may take a moment to let go of its lock.
const HANDOVER_MS = 500;

// A browser may keep a page that was left, for Back. It must not keep its lock, nor return without it.
const left = new Promise((resolve) => addEventListener("pagehide", resolve));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

/**
 * Takes a lock until the page is left.
 * @param {string} name
 * @param {LockOptions} options
 * @returns {Promise<boolean>}
 */
function hold(name, options) {
  return new Promise((resolve) => {
    /** @param {Lock | null} lock */
    const keep = (lock) => (resolve(Boolean(lock)), lock && left);
    navigator.locks.request(name, options, keep).catch(() => resolve(false));
  });
}

/**
 * Keeps a tab's unsaved text in the browser. Each tab locks an entry of its own, so no tab overwrites
 * another's, and a closed tab's entry passes to the next that opens the flow.
 */
export class UnsavedStore {
  #entry = "";
  /** False where the browser's storage is full or forbidden. */
  works = true;

  /** @param {string} flowKey @returns {Promise<UnsavedFile[]>} */
  async open(flowKey) {
    const prefix = `onbar.unsaved.${flowKey}.`;
    try {
      this.#entry = await this.#claim(prefix);
      sessionStorage.setItem(prefix, this.#entry);
      return JSON.parse(localStorage.getItem(this.#entry) ?? "[]");
    } catch {
      this.works = false;
      return [];
    }
  }

  /** @param {string} prefix */
  async #claim(prefix) {
    const own = sessionStorage.getItem(prefix);
    const fresh = prefix + crypto.getRandomValues(new BigUint64Array(1));
    // A page on plain HTTP, other than on loopback, has no locks.
    if (!navigator.locks) return own ?? fresh;
    if (own && localStorage.getItem(own)) {
      // On a busy machine, even a free lock can take longer to arrive than the wait allows.
      if (await hold(own, { ifAvailable: true })) return own;
      if (await hold(own, { signal: AbortSignal.timeout(HANDOVER_MS) })) return own;
    }
    for (const entry of Object.keys(localStorage)) {
      if (entry.startsWith(prefix) && (await hold(entry, { ifAvailable: true }))) return entry;
    }
    await hold(fresh, {});
    return fresh;
  }

  /** @param {UnsavedFile[]} files */
  keep(files) {
    if (!this.#entry) return;
    try {
      if (files.length) localStorage.setItem(this.#entry, JSON.stringify(files));
      else localStorage.removeItem(this.#entry);
      this.works = true;
    } catch {
      this.works = false;
    }
  }
}
