// expect: ok
// log: 1
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  let depth = 0;
  const dive = () => {
    try { dive(); } catch {}
    if (++depth < 50) try { ctx.emit("e", { label: "deep" }); ctx.log(ctx.ta.sma(2), ctx.localTime("Asia/Tokyo")); } catch {}
  };
  dive();
  ctx.log(1);
}
