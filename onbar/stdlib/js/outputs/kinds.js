// The table of output kinds, which onbar/core/output_kinds.py describes.

import table from "../../../core/output_kinds.json";

/** @typedef {{ type: string, optional?: boolean, limit?: string, choices?: string[] }} OutputField */
/** @typedef {{ storage: string, table?: string, fields?: Record<string, OutputField> }} OutputKind */

/** @type {Record<string, OutputKind>} */
export const OUTPUT_KINDS = table;

/** @param {string} storage */
export const kindsStoredAs = (storage) =>
  Object.keys(OUTPUT_KINDS).filter((kind) => OUTPUT_KINDS[kind].storage === storage);

/** The kinds, for a message: `"line" or "histogram"`. @param {string} storage */
export const kindsInWords = (storage) =>
  kindsStoredAs(storage)
    .map((kind) => `"${kind}"`)
    .join(" or ");

/** @param {string} kind */
export const fieldNames = (kind) => Object.keys(OUTPUT_KINDS[kind].fields ?? {});
/** @param {string} kind */
export const isSeries = (kind) => OUTPUT_KINDS[kind].storage === "series";
/** @param {string} kind */
export const hasItems = (kind) => OUTPUT_KINDS[kind].storage === "items";
