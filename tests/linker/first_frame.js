// Runs the linked program on standard input in Node.js, and prints the line and column where it throws.

const source = process.getBuiltinModule("fs").readFileSync(0, "utf8");
try {
  process.getBuiltinModule("vm").runInNewContext(source, {}, { filename: "program" })({ tick: () => 0 });
} catch (error) {
  console.log(JSON.stringify(/at .*program:(\d+):(\d+)/.exec(error.stack).slice(1).map(Number)));
}
