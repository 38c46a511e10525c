// expect: invalid limit
// says: nested too deeply
meta({ kind: "flow" });
const curried = «20000×a=>»1;
export function onBar() {}
