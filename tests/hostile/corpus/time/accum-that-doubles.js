// expect: ok
meta({ kind: "flow" });
export function onBar(ctx) {
  let tree = [1];
  for (let i = 0; i < 60; i++) tree = [tree, tree];
  ctx.accum.tree = tree;
}
