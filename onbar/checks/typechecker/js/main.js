// The entry of the typechecker's image.
import { Calls } from "./calls.js";
import { checkerOf } from "./checker.js";
import { PLACEHOLDER, namesAt } from "./cursor.js";
import { DataFlow } from "./dataflow.js";
import { Inference } from "./inference.js";
import { isAuthors } from "./language.js";
import { Members } from "./members.js";
import { Names } from "./names.js";
import { Origins } from "./origins.js";
import { AUTHOR_FOLDER, DECLARED_FILE } from "./program.js";
import { isMathCall } from "./syntax.js";
import { Values } from "./values.js";
import { CompilerErrors } from "./compiler_errors.js";

const MOST_FINDINGS = 200;
const MOST_KNOWN_NAMES = 500;

/** @param {Sources} request */
function analysed(request) {
  const texts = new Map(Object.entries(request.files).map(([path, text]) => [AUTHOR_FOLDER + path, text]));
  texts.set(DECLARED_FILE, request.declared);
  const roots = [DECLARED_FILE, ...request.roots.map((path) => AUTHOR_FOLDER + path)];
  /** @type {Inference | undefined} */
  let inference;
  const { program, checker } = checkerOf(roots, texts, () => inference);
  const files = program.getSourceFiles().filter(isAuthors);
  const names = new Names(files, checker);
  const dataflow = new DataFlow(names, program.getSourceFile(AUTHOR_FOLDER + request.entry));
  inference = new Inference(dataflow);
  return { program, checker, files, names, dataflow };
}

/** @param {CursorRequest} request */
function namesAtCursor(request) {
  const { files, path, offset, question } = request;
  const added = question === "complete" ? PLACEHOLDER : "";
  const text = files[path].slice(0, offset) + added + files[path].slice(offset);
  const { program, checker } = analysed({ ...request, files: { ...files, [path]: text } });
  const file = program.getSourceFile(AUTHOR_FOLDER + path);
  return file ? namesAt(checker, file, request) : [];
}

/** @param {CheckRequest} request @returns {Finding[]} */
function findingsIn(request) {
  const { checker, files, names, dataflow } = analysed(request);
  const calls = new Calls(new Values(new Origins(dataflow), request));
  const members = new Members(calls);
  const compilerErrors = new CompilerErrors(members);
  const compilers = files.flatMap((file) =>
    checker.getDiagnostics(file).flatMap((diagnostic) => compilerErrors.of(diagnostic, file)),
  );
  return [
    ...names.calls.flatMap((call) => (isMathCall(call) ? members.notNumbers(call.arguments) : calls.check(call))),
    ...names.elementAccesses.flatMap((access) => members.checkElement(access)),
    ...calls.checkReturned(dataflow.onBar),
    ...compilers,
  ];
}

/** @param {CheckRequest} request */
function replyTo(request) {
  const findings = findingsIn(request).map(({ node, known = [], name, ...rest }) => ({
    path: ts.getSourceFileOfNode(node).fileName.slice(AUTHOR_FOLDER.length),
    offset: ts.getTokenPosOfNode(node),
    name: name?.slice(0, 200),
    known: known.filter((each) => each.length <= 64).slice(0, MOST_KNOWN_NAMES),
    ...rest,
  }));
  // One mistake can be reached from several calls. The first finding at a place is the one kept.
  const distinct = new Map(findings.reverse().map((finding) => [`${finding.path}:${finding.offset}`, finding]));
  const ordered = [...distinct.values()].sort((a, b) =>
    a.path === b.path ? a.offset - b.offset : a.path < b.path ? -1 : 1,
  );
  return { findings: ordered.slice(0, MOST_FINDINGS), omitted: Math.max(0, ordered.length - MOST_FINDINGS) };
}

/** @param {string} operation @param {string} argument */
export function main(operation, argument) {
  return JSON.stringify((operation === "names" ? namesAtCursor : replyTo)(JSON.parse(argument)));
}
