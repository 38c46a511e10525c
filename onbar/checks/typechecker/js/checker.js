// A checker that is made, and has worked out the library's types, before any worker is forked.
// It holds nothing of any definition: each worker adds one to its own copy.
import { adapted } from "./adapter.js";
import { typeNamed } from "./language.js";
import { DECLARED_FILE, LANGUAGE_FILE, LIBRARY, OPTIONS, parsedFile, programOf } from "./program.js";

/** @typedef {() => import("./inference.js").Inference | undefined} InferenceSource */

/** Checking this everyday code fills the compiler's caches for arrays, strings and numbers. */
const REHEARSAL = `export {};
const numbers = [1, 2], words = ["a"], things: any[] = [], bars: Bar[] = [];
numbers.push(Math.max(...numbers.slice(-1)), Math.abs(1), Math.min(1, 2), Math.round(1), Math.floor(1));
const sum = numbers.filter((n) => n > 0).map((n) => n * 2).reduce((a, b) => a + b, 0);
words.push(sum.toFixed(2), \`\${words.join("").length}\`, String(Number.isNaN(sum) || Number.isFinite(sum)));
const closes: readonly number[] = bars.map((bar) => bar.close).concat(things);
for (const thing of things) things.some((each) => each === thing && numbers.includes(each));
`;

/** Their members' types depend on the manifest, so they are left until it is known. */
const NAMES_DECLARED = /\b(Params|Payloads|OutputKinds|Dependencies|OutputId|SeriesValues)\b/;

/** @param {import("typescript").Program} program @param {InferenceSource} inference */
function newChecker(program, inference) {
  /** @type {Internals[]} */
  const lent = [];
  // compiler.py makes createTypeChecker call this.
  const adaptChecker = (/** @type {Internals} */ usual) => (lent.push(usual), adapted(usual, inference));
  const checker = Object.assign(program, { adaptChecker }).getTypeChecker();
  return { checker, internals: lent[0] };
}

/** @param {Checker} checker */
function resolveLanguage(checker) {
  const file = /** @type {SourceFile} */ (LIBRARY.get(LANGUAGE_FILE));
  for (const { name, members } of file.statements.filter(ts.isInterfaceDeclaration)) {
    if (name.text === "Declared") continue;
    checker.getPropertiesOfType(typeNamed(checker, name.text));
    for (const member of members) {
      if (!member.name || NAMES_DECLARED.test(file.text.slice(member.pos, member.end))) continue;
      const type = checker.getTypeAtLocation(member);
      for (const signature of checker.getSignaturesOfType(type, ts.SignatureKind.Call)) {
        for (const parameter of signature.parameters) checker.getTypeOfSymbol(parameter);
        checker.getReturnTypeOfSignature(signature);
      }
    }
  }
}

/** @type {InferenceSource | undefined} Set once a definition has taken the warm checker. */
let taker;

const WARM = (() => {
  const rehearsal = parsedFile("/library/rehearsal.ts", REHEARSAL);
  const files = new Map([...LIBRARY, [rehearsal.fileName, rehearsal]]);
  const program = programOf([...files.keys()], new Map(), files);
  const { checker, internals } = newChecker(program, () => taker?.());
  resolveLanguage(checker);
  checker.getDiagnostics(rehearsal);
  const declared = checker.resolveName("Declared", undefined, ts.SymbolFlags.Type, false);
  if (!declared || internals.getSymbolLinks(declared).declaredType)
    throw new Error("the interface Declared was resolved before a manifest could fill it in");
  return { checker, internals };
})();

/** The warm checker has settled the library's types, and would miss what such a file adds. @param {any} file */
const changesGlobals = (file) =>
  file.jsGlobalAugmentations ||
  file.moduleAugmentations.length ||
  file.patternAmbientModules?.length ||
  file.symbol?.globalExports;

/** @param {string[]} roots @param {Map<string, string>} texts @param {InferenceSource} inference */
export function checkerOf(roots, texts, inference) {
  const program = programOf(roots, texts, new Map());
  const files = program.getSourceFiles();
  for (const file of files) ts.bindSourceFile(file, OPTIONS);
  if (taker || files.some(changesGlobals)) {
    const parsed = new Map([...LIBRARY, ...files.map((file) => /** @type {const} */ ([file.fileName, file]))]);
    const whole = programOf([...LIBRARY.keys(), ...roots], texts, parsed);
    return { program: whole, checker: newChecker(whole, inference).checker };
  }
  taker = inference;
  WARM.internals.adopt(program, /** @type {SourceFile} */ (program.getSourceFile(DECLARED_FILE)));
  return { program, checker: WARM.checker };
}
