// Runs the scripts of pine/ in PineTS, for peers.py.
// It takes a script's name and a count of bars, and gives a line of JSON.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const [barsFile, installed] = process.argv.slice(2);
const { Indicator, PineTS } = createRequire(join(installed, "package.json"))("pinets");
const { time, open, high, low, close, volume } = JSON.parse(readFileSync(barsFile, "utf8"));
const candles = time.map((openTime, at) => ({
  openTime,
  closeTime: openTime + 60_000,
  open: open[at],
  high: high[at],
  low: low[at],
  close: close[at],
  volume: volume[at],
}));
// An Indicator keeps its transpiled code, as a warm onbar keeps its linked code.
const indicators = {};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, count] = line.split(" ");
  const bars = candles.slice(0, Number(count));
  indicators[name] ??= new Indicator(readFileSync(new URL(`pine/${name}.pine`, import.meta.url), "utf8"));
  globalThis.gc();
  const [clock, cpuBefore] = [performance.now(), process.cpuUsage()];
  const context = await new PineTS(bars, "SYNTH", "1").run(indicators[name]);
  const [seconds, cpu] = [(performance.now() - clock) / 1000, process.cpuUsage(cpuBefore)];
  const flat = context.var.glb1_events.get(0).array;
  const events = Array.from({ length: flat.length / 2 }, (_, at) => flat.slice(2 * at, 2 * at + 2));
  console.log(JSON.stringify({ seconds, host_cpu: (cpu.user + cpu.system) / 1e6, events }));
}
