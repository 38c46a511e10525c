// expect: ok
// limits: log_lines=10
// dropped: 4990
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 0; i < 1000; i++) console.log(i);
}
