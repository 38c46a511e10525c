// expect: failed timeout
// says: Limits.execution_seconds
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  const fib = (n) => (n < 2 ? n : fib(n - 1) + fib(n - 2));
  fib(100);
}
