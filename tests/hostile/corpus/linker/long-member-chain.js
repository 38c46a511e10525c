// expect: invalid limit
// says: nested too deeply
meta({ kind: "flow" });
const end = () => Math«8000×.a»;
export function onBar() {}
