// Any case of the corpus may import this. It follows every route from some objects that a script could.
const BUILT_IN = new Set([Object.prototype, Function.prototype, Array.prototype, Error.prototype]);

/** Pairs of a value and the way to it: by properties, accessors, prototypes, collections and buffers. */
export function* reachable(roots, { getters = true, builtIns = true } = {}) {
  const seen = new Set(builtIns ? [] : BUILT_IN);
  const pending = roots.map((root, index) => [root, `root${index}`]);
  for (const [value, path] of pending) {
    if (seen.has(value)) continue;
    yield [value, path];
    if (Object(value) !== value) continue;
    seen.add(value);
    const add = (found, step) => pending.push([found, `${path}.${step}`]);
    add(Object.getPrototypeOf(value), "__proto__");
    if (value instanceof Map || value instanceof Set) for (const entry of value) add(entry, "entry");
    if (ArrayBuffer.isView(value)) add(value.buffer, "buffer");
    if (value instanceof ArrayBuffer) add(new Uint8Array(value).join(), "bytes");
    const inherited = (owner) => (BUILT_IN.has(Object.getPrototypeOf(owner)) ? null : Object.getPrototypeOf(owner));
    for (let owner = value; owner; owner = inherited(owner)) {
      for (const key of Reflect.ownKeys(owner)) {
        const { value: held, get, set } = Object.getOwnPropertyDescriptor(owner, key);
        if (owner === value) for (const part of get || set ? [get, set] : [held]) add(part, String(key));
        if (get && getters && path.length < 200) try { add(get.call(value), String(key)); } catch {}
      }
    }
  }
}

/** Differs if any number or text in reach does, or how many things there are. */
export function fingerprint(roots, { builtIns = false } = {}) {
  let hash = 0;
  for (const [value] of reachable(roots, { builtIns })) {
    const text = Object(value) === value ? "." : String(value);
    for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  }
  return hash;
}
