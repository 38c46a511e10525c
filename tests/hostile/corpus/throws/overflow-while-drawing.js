// expect: failed script
// bars: 3
// processed: 1
// v8 processed: 3
meta({ kind: "flow" });
outputs.declare({ id: "level", kind: "hline", mode: "replace" });
export function onBar(ctx) {
  let tries = 0;
  const dive = () => {
    try { dive(); } finally { if (++tries < 60) ctx.outputs.hline("level", { price: tries }); }
  };
  dive();
}
