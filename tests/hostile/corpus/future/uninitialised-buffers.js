// expect: ok
// log: true
meta({ kind: "flow" });
export function onBar(ctx) {
  const grown = new ArrayBuffer(8, { maxByteLength: 4096 });
  grown.resize(4096);
  const buffers = [new ArrayBuffer(40), new ArrayBuffer(240), new ArrayBuffer(8).transfer(4096), grown];
  ctx.log(buffers.every((buffer) => new Uint8Array(buffer).every((byte) => byte === 0)));
}
