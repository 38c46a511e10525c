// What leaves the engine: rows of what the definition did, sent a page at a time, and questions for the host.
// onbar/runtime/replies.py has the shape of each row.

import { MOST_QUESTIONS } from "../../../core/constants.json";
import { OUTPUT_KINDS } from "../outputs/kinds.js";
import { fault, halt } from "./faults.js";
import { run } from "./state.js";

const PAGE_CHARS = 400_000;
/** At three bytes each, these fit one message. */
const CHUNK_CHARS = 300_000;

/** Rows, as JSON. @type {Record<string, string[]>} */
export const tables = { events: [], puts: [], ends: [], colors: [], removals: [], logs: [], failures: [] };
for (const { table } of Object.values(OUTPUT_KINDS)) if (table) tables[table] = [];
let pageChars = 0;
let questions = 0;

/** Changes whenever rows have left, after which they can no longer be rewritten. */
export let pageNumber = 0;

/**
 * The commonest rows are written by templates, at half the cost of JSON.stringify.
 * @param {string[]} table @param {string} row
 */
export function recordText(table, row) {
  table.push(row);
  if ((pageChars += row.length) > PAGE_CHARS) sendPage();
}

/** @param {string[]} table @param {unknown[]} row */
export function record(table, row) {
  recordText(table, JSON.stringify(row));
}

/** @param {string[]} table @param {number} index Of a row that has not left yet. @param {unknown[]} row */
export function rewrite(table, index, row) {
  pageChars -= table[index].length;
  table[index] = JSON.stringify(row);
  if ((pageChars += table[index].length) > PAGE_CHARS) sendPage();
}

function pageText() {
  const filled = Object.entries(tables).filter(([, rows]) => rows.length);
  return `{${filled.map(([name, rows]) => `"${name}":[${rows.join()}]`).join()}}`;
}

function clearPage() {
  for (const rows of Object.values(tables)) rows.length = 0;
  pageChars = 0;
  pageNumber++;
}

/** A reply as JSON, with the rows that are left. @param {object} reply */
export function withLastPage(reply) {
  const text = `${JSON.stringify(reply).slice(0, -1)},"page":${pageText()}}`;
  clearPage();
  return text;
}

function sendPage() {
  const text = pageText();
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = from + CHUNK_CHARS;
    if (/** @type {number} */ (text.codePointAt(to - 1)) > 0xffff) to++;
    run.host.ask((to < text.length ? "+" : "=") + text.slice(from, to));
  }
  clearPage();
}

export function resetQuestions() {
  questions = 0;
}

/** Asks about a zone or a calendar. @param {Record<string, unknown>} question @returns {any} */
export function askCalendar(question) {
  if (++questions > MOST_QUESTIONS) {
    const message = `more than ${MOST_QUESTIONS} zones, calendars or years of them were looked up at once`;
    throw halt("limit", message, "use a few fixed zones");
  }
  const answer = JSON.parse(run.host.ask(JSON.stringify(question)));
  if (answer.refusal) throw fault(answer.refusal);
  return answer;
}
