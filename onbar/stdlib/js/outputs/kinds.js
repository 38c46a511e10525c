// The table of output kinds, which onbar/core/output_kinds.py describes.

import table from "../../../core/output_kinds.json";

/** @typedef {{ type: string, optional?: boolean, limit?: string, choices?: string[] }} OutputField */
/**
 * @typedef {object} OutputKind
 * @property {string} storage
 * @property {string} [table]
 * @property {Record<string, OutputField>} [fields]
 * @property {string[]} [columns]
 * @property {boolean} [hasWidth]
 * @property {string[]} [styles]
 * @property {string[]} [positions]
 * @property {string} [defaultColor] With one, every bar has a color, whether or not it has a call.
 */

/** @type {Record<string, OutputKind>} */
export const OUTPUT_KINDS = table;

/** @param {string} storage */
export const kindsStoredAs = (storage) =>
  Object.keys(OUTPUT_KINDS).filter((kind) => OUTPUT_KINDS[kind].storage === storage);

/** The kinds, for a message: `"line" or "histogram"`. @param {string[]} storages */
export const kindsInWords = (...storages) =>
  storages
    .flatMap(kindsStoredAs)
    .map((kind) => `"${kind}"`)
    .join(" or ");

/** @param {string} kind */
export const fieldNames = (kind) => Object.keys(OUTPUT_KINDS[kind].fields ?? {});
/** @param {string} kind */
export const isSeries = (kind) => OUTPUT_KINDS[kind].storage === "series";
/** @param {string} kind */
export const hasItems = (kind) => OUTPUT_KINDS[kind].storage === "items";
/** @param {string} kind */
export const isPerBar = (kind) => ["series", "columns", "colors"].includes(OUTPUT_KINDS[kind].storage);
/** @param {string} kind */
export const isRemovable = (kind) => ["shapes", "items"].includes(OUTPUT_KINDS[kind].storage);
