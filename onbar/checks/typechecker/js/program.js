// A TypeScript program over files in memory. Its host has no other files, and the engine has no disk.

export const LANGUAGE_FILE = "/library/onbar.d.ts";
export const DECLARED_FILE = "/library/declared.d.ts";
export const AUTHOR_FOLDER = "/definition/";

// Two conveniences of the compiler's API that come with its editor services, which are not loaded.
Object.defineProperty(ts.objectAllocator.getIdentifierConstructor().prototype, "text", {
  get() {
    return ts.idText(this);
  },
});
Object.defineProperty(ts.objectAllocator.getSymbolConstructor().prototype, "name", {
  get() {
    return ts.symbolName(this);
  },
});

/** @type {import("typescript").CompilerOptions} */
export const OPTIONS = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  moduleDetection: ts.ModuleDetectionKind.Force,
  allowJs: true,
  checkJs: true,
  allowImportingTsExtensions: true,
  allowUnreachableCode: true,
  strict: false,
  noEmit: true,
  noLib: true,
  types: [],
};

/** @param {string} name @param {string} text */
export function parsedFile(name, text) {
  const options = {
    languageVersion: ts.ScriptTarget.ESNext,
    // A comment is never wrong at run time, so none may add an error or hide one.
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
    // An author's file with no import or export is a module too.
    setExternalModuleIndicator(/** @type {any} */ file) {
      file.externalModuleIndicator =
        ts.isFileProbablyExternalModule(file) ?? (name.startsWith(AUTHOR_FOLDER) || undefined);
    },
  };
  return Object.assign(ts.createSourceFile(name, text, options), {
    checkJsDirective: undefined,
    commentDirectives: undefined,
    referencedFiles: [],
    typeReferenceDirectives: [],
    libReferenceDirectives: [],
  });
}

export const LIBRARY = new Map(
  Object.entries(LIBRARY_TEXTS).map(([name, text]) => {
    const file = parsedFile(`/library/${name}`, text);
    ts.bindSourceFile(file, OPTIONS);
    return [file.fileName, file];
  }),
);

/** @param {string} importer @param {string} specifier @param {Map<string, string>} texts */
function resolvedImport(importer, specifier, texts) {
  const parts = importer.split("/").slice(0, -1);
  for (const part of specifier.split("/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  const path = parts.join("/");
  const stem = path.replace(/\.js$/, "");
  const found = specifier.startsWith(".") && [path, `${stem}.ts`, `${stem}.d.ts`].find((name) => texts.has(name));
  if (!found || !found.startsWith(AUTHOR_FOLDER)) return undefined;
  return { resolvedFileName: found, extension: found.endsWith(".d.ts") ? ".d.ts" : found.slice(-3) };
}

/** @param {string[]} roots @param {Map<string, string>} texts @param {Map<string, SourceFile>} parsed */
export function programOf(roots, texts, parsed) {
  return ts.createProgram(roots, OPTIONS, {
    getSourceFile(name) {
      const text = texts.get(name);
      return parsed.get(name) ?? (text === undefined ? undefined : parsedFile(name, text));
    },
    resolveModuleNameLiterals: (literals, importer) =>
      literals.map(({ text }) => ({ resolvedModule: resolvedImport(importer, text, texts) })),
    fileExists: (name) => texts.has(name),
    readFile: () => undefined,
    writeFile() {},
    getDefaultLibFileName: () => LANGUAGE_FILE,
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  });
}
