// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  const dive = () => { try { dive(); } finally { dive(); } };
  dive();
}
