// expect: failed script
// v8 expect: ok
// bars: 1
meta({ kind: "flow" });
export function onBar(ctx) {
  let chain = [];
  for (let i = 0; i < 3e4; i++) chain = [chain];
  JSON.stringify(chain);
}
