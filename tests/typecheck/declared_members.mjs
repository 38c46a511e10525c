// Prints, as JSON, the members of each interface in a declaration file, and its globals.
import ts from "typescript";

const program = ts.createProgram([process.argv[2]], { strict: true, lib: ["lib.es5.d.ts"], types: [] });
const checker = program.getTypeChecker();
const file = program.getSourceFile(process.argv[2]);

function kindOf(type) {
  if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown | ts.TypeFlags.TypeParameter)) return "any";
  const present = checker.getNonNullableType(type);
  if (present.flags & ts.TypeFlags.BooleanLike) return "boolean";
  const [first] = present.isUnion() ? present.types : [present];
  if (first.flags & ts.TypeFlags.NumberLike) return "number";
  if (first.flags & ts.TypeFlags.StringLike) return "string";
  return first.getCallSignatures().length ? "function" : "object";
}

const interfaces = {};
for (const { name } of file.statements.filter(ts.isInterfaceDeclaration)) {
  const members = checker.getTypeAtLocation(name).getProperties();
  interfaces[name.text] = Object.fromEntries(
    members.map((member) => [member.name, kindOf(checker.getTypeOfSymbol(member))]),
  );
}
const globals = checker
  .getSymbolsInScope(file, ts.SymbolFlags.Value)
  .filter((symbol) => symbol.valueDeclaration?.getSourceFile() === file);
const errors = ts
  .getPreEmitDiagnostics(program)
  .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, " "));
console.log(JSON.stringify({ interfaces, globals: globals.map(({ name }) => name), errors }));
