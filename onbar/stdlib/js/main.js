// The operations that the host calls, in order: configure, load, then start, bars, summary and accum, or paint.

import { accum, hardenContext, sealContext } from "./context/context.js";
import { log } from "./context/logging.js";
import { checkDeclarations, declarationGlobals, declared, manifest } from "./declarations/declarations.js";
import { declarationIssues, noteIssue } from "./declarations/declaring.js";
import { declaredSymbols } from "./declarations/markets.js";
import { overrides, paramValues, wrongOverrides } from "./declarations/params.js";
import { showAccum } from "./engine/accum.js";
import { checkBudget, pauseClock, restartBudget, resumeClock } from "./engine/budget.js";
import { fault, halted, problemOf } from "./engine/faults.js";
import { replaceFunctionToString } from "./engine/function_text.js";
import { linkerHooks } from "./engine/hooks.js";
import { resetQuestions, withLastPage } from "./engine/journal.js";
import { runSlice, startRun } from "./engine/loop.js";
import { setBlankLines } from "./engine/engines.js";
import { AT_REST, limits, run } from "./engine/state.js";
import { lockDown } from "./engine/subset.js";
import { summary } from "./engine/summary.js";
import { paintFrame } from "./outputs/painting.js";
import { streamMakers } from "./ta/streams.js";

/** @type {(ctx: object) => unknown} */
let definedOnBar;

/** @param {string} text */
function configure(text) {
  const settings = JSON.parse(text);
  Object.assign(limits, settings.limits);
  setBlankLines(settings.blankLines);
  run.checksReadiness = settings.checksReadiness;
  for (const override of settings.overrides) overrides.set(override.id, override);
  return null;
}

/** @param {(hooks: object) => any} program */
function load(program) {
  let isComplete = false;
  restartBudget();
  try {
    definedOnBar = program(linkerHooks);
    isComplete = true;
    checkDeclarations();
    if (typeof definedOnBar !== "function")
      noteIssue(fault("onBar is not a function", "write export function onBar(ctx)", "entry-file"));
    if (!declared.meta && !declarationIssues.length)
      noteIssue(fault("meta was not called", "call it at the top level", "entry-file"));
  } catch (thrown) {
    if (!halted) declarationIssues.push(problemOf(thrown));
  }
  checkBudget(false);
  run.phase = AT_REST;
  sealContext([...declared.dependencies, ...declaredSymbols]);
  return withLastPage({
    manifest: manifest(),
    issues: declarationIssues,
    halt: halted,
    params: { ...paramValues },
    wrong_params: isComplete ? wrongOverrides() : [],
  });
}

/** @type {Record<string, (argument: any, data: Uint8Array) => unknown>} */
const OPERATIONS = {
  configure,
  load,
  start: (text) => startRun(JSON.parse(text)) ?? null,
  bars: (text, data) => runSlice(definedOnBar, text, data),
  summary: (text) => summary(JSON.parse(text)),
  accum: (text) => showAccum(accum, JSON.parse(text)),
  paint: paintFrame,
};

/**
 * @param {string} operation @param {unknown} argument @param {import("./engine/state.js").Host} host
 * @param {Uint8Array} data
 */
export function main(operation, argument, host, data) {
  run.host = host;
  resetQuestions();
  const isTimed = operation === "bars";
  if (isTimed) resumeClock();
  const reply = OPERATIONS[operation](argument, data);
  if (isTimed || operation === "start") pauseClock();
  return typeof reply === "string" ? reply : JSON.stringify(reply);
}

const consoleCalls = { log, info: log, warn: log, error: log, debug: log };
replaceFunctionToString();
lockDown({ ...declarationGlobals, streams: streamMakers, console: consoleCalls }, fault);
hardenContext();
