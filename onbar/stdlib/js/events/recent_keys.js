// Keys that must not count twice, of which only the latest are kept.

import { here, warn } from "../engine/faults.js";
import { limits } from "../engine/state.js";

export class RecentKeys {
  /** @type {Set<unknown>[]} */
  owners = [];
  /** @type {unknown[]} */
  keys = [];
  next = 0;
  hasWarned = false;

  /** @param {string} what */
  constructor(what) {
    this.what = what;
  }

  /** @param {Set<unknown>} owner @param {unknown} key */
  add(owner, key) {
    const slot = this.next;
    if (slot < this.keys.length) {
      this.owners[slot].delete(this.keys[slot]);
      if (!this.hasWarned) {
        this.hasWarned = true;
        const message = `only the latest ${slot + this.keys.length} ${this.what} are remembered (Limits.remembered_keys)`;
        warn("keys_forgotten", `${message}, so an older one would count again`, here());
      }
    }
    owner.add(key);
    this.owners[slot] = owner;
    this.keys[slot] = key;
    this.next = slot + 1 < limits.remembered_keys ? slot + 1 : 0;
  }
}
