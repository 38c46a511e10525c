// A function's text, without what the tracing pass added. A script could otherwise tell that it is watched.

const nativeToString = Function.prototype.toString;

/** The comment on either side of each piece of added code. No script spells it. */
let marker = "";

/** @param {string} comment */
export function hideCodeBetween(comment) {
  marker = comment;
}

/** @param {unknown} fn */
export function textOf(fn) {
  const text = nativeToString.call(fn);
  if (!marker) return text;
  const pieces = text.split(marker);
  return pieces.filter((_, index) => index % 2 === 0).join("");
}

/** Before the built-ins are frozen. */
export function replaceFunctionToString() {
  Function.prototype.toString = {
    toString() {
      return textOf(this);
    },
  }.toString;
}
