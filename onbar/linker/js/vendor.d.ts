// What images.py puts before these files.
declare const acorn: typeof import("acorn");
declare const ts: typeof import("typescript");
declare const blankSourceFile: typeof import("ts-blank-space").blankSourceFile;
