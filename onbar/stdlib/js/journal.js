// What leaves the engine: rows of what the definition did, sent a page at a time, and questions for the host.
// onbar/runtime/replies.py has the shape of each row.

import { fault, halt } from "./faults.js";
import { run } from "./state.js";

const PAGE_CHARS = 400_000;
const ROW_CHARS = 80;
/** At three bytes each, these fit one message. */
const CHUNK_CHARS = 300_000;
const MOST_QUESTIONS = 1000;

/** @typedef {"events" | "puts" | "ends" | "markers" | "segments" | "records" | "logs" | "failures"} Table */

/** @type {Partial<Record<Table, unknown[][]>>} */
let page = {};
let pageChars = 0;
let questions = 0;

/** Changes whenever rows have left, after which they can no longer be rewritten. */
export let pageNumber = 0;

/** @param {Table} table @param {unknown[]} row @param {number} chars About how much text the row holds. */
export function record(table, row, chars) {
  (page[table] ??= []).push(row);
  if ((pageChars += chars + ROW_CHARS) > PAGE_CHARS) sendPage();
}

/** @param {number} chars */
export function grow(chars) {
  pageChars += chars;
  if (pageChars > PAGE_CHARS) sendPage();
}

export function takePage() {
  const taken = page;
  page = {};
  pageChars = 0;
  pageNumber++;
  return taken;
}

function sendPage() {
  const text = JSON.stringify(page);
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = from + CHUNK_CHARS;
    if (/** @type {number} */ (text.codePointAt(to - 1)) > 0xffff) to++;
    run.host.ask((to < text.length ? "+" : "=") + text.slice(from, to));
  }
  takePage();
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
