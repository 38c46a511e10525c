import onbar

BARS = onbar.preset("equity-5m")[:50]
COUNTS = {
    "main.js": "meta({ kind: 'flow' });\nexport function onBar({ accum }) { accum.n = (accum.n ?? 0) + 1; }\n"
}
ENDLESS = {"main.js": "meta({ kind: 'flow' });\nexport function onBar(ctx) { while (ctx.close) {} }\n"}
