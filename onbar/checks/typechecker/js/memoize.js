/**
 * Computes each key's result once. Without it, a name that is used n times would cost n squared.
 * @template Key, Answer @param {(key: Key) => Answer} compute @returns {(key?: Key) => Answer}
 */
export function memoize(compute) {
  const answers = new Map();
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(/** @type {Key} */ (key)));
    return answers.get(key);
  };
}
