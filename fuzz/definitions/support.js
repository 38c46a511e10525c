// Helpers that every generated definition imports.

/** @param {unknown} value */
export const finite = (value) => (Number.isFinite(value) ? value : 1000);

/** Folds a value into a hash in accum. @param {any} ctx @param {unknown} value */
export function note(ctx, value) {
  const text = `${JSON.stringify(value)}`;
  let hash = ctx.accum.hash ?? 0;
  for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) | 0;
  ctx.accum.hash = hash;
}

/** An object with ctx's method names, each of which changes its last argument and shows what it got. */
export function lookAlike() {
  /** @param {any[]} given */
  const echo = (...given) => {
    const last = given.at(-1);
    if (typeof last === "object") last.calls = (last.calls ?? 0) + 1;
    return { given, close: given[0], active: given };
  };
  return { emit: echo, session: echo, bar: echo, lifecycle: echo, outputs: { hline: echo }, ta: { sma: echo } };
}
