// symbols.use and columns.use: what a definition reads besides its own market's prices.

import { fieldSet, wrong } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { fault, overLimit } from "../engine/faults.js";
import { limits } from "../engine/state.js";
import { GIVEN, Series, seriesHandle } from "../series/series.js";
import { OtherSymbol } from "../time/other_symbols.js";
import { handleOf } from "../time/timeframes.js";
import { attempt, checkNewId, declaration, NAME_CHARS } from "./declaring.js";
import { timeframesByHandle } from "./series.js";

/** @typedef {import("../engine/state.js").Place} Place */

/** By alias. @type {Map<string, { other: OtherSymbol, handle: object, use: object }>} */
export const declaredSymbols = new Map();
/** By name. @type {Map<string, { series: Series, handle: object, site: Place }>} */
export const declaredColumns = new Map();

/** @param {string} what @param {unknown} name @param {string} example @returns {string} */
function checkName(what, name, example) {
  if (typeof name === "string" && name.trim() && name.length <= NAME_CHARS && name.isWellFormed())
    return name;
  throw wrong(what, `a name of at most ${NAME_CHARS} characters, such as "${example}"`, name);
}

export const useSymbol = declaration("symbols.use", fieldSet("alias", "symbol"), (given, site) => {
  const count = declaredSymbols.size;
  if (count >= limits.symbols) throw overLimit("symbols", `this is symbol ${count + 1}`, "use fewer");
  const alias = attempt(() => checkNewId("alias", given.alias, declaredSymbols), null);
  const symbol = attempt(() => checkName("symbol", given.symbol, "SPY"), null);
  const other = new OtherSymbol(symbol ?? "", site);
  const handle = handleOf(other, {});
  timeframesByHandle.set(handle, other);
  if (alias !== null && symbol !== null) {
    other.use = { symbol: alias };
    declaredSymbols.set(alias, { other, handle, use: { alias, symbol, site } });
  }
  return handle;
});

export const useColumn = declaration("columns.use", fieldSet("name"), (given, site) => {
  const name = checkName("the name of a column", given.name, "open_interest");
  if (/^(open|high|low|close|volume)$/i.test(name)) {
    const own = name.toLowerCase();
    throw fault(`"${name}" is a bar's own column`, `read ctx.${own}, or pass "${own}" as a source`);
  }
  const known = declaredColumns.get(name);
  if (known) return known.handle;
  if (declaredColumns.size >= limits.declarations)
    throw overLimit("declarations", `this is column ${declaredColumns.size + 1}`, "use fewer");
  const series = new Series(name, bars, GIVEN);
  const handle = seriesHandle(series);
  declaredColumns.set(name, { series, handle, site });
  return handle;
});

export function marketsManifest() {
  return {
    symbols: Array.from(declaredSymbols.values(), ({ use }) => use),
    columns: Array.from(declaredColumns, ([name, { site }]) => ({ name, site })),
  };
}
