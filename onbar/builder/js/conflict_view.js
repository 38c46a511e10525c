import { el } from "../../chart/page/js/dom.js";

/** @param {string} title @param {string | null} lines */
function side(title, lines) {
  const absent = lines === null ? "The file is deleted." : "These lines are removed.";
  return el("div", {}, el("small", {}, title), lines ? el("pre", {}, lines) : el("p", {}, absent));
}

/**
 * Both sides of each conflict in a file, and the ways to settle them.
 * @param {import("./file_buffer.js").FileBuffer} buffer
 * @param {(choice: Resolution) => unknown} resolve
 */
export function conflictView({ path, conflicts }, resolve) {
  const isDeleted = conflicts[0].theirs === null;
  /** @param {string} label @param {Resolution} choice */
  const button = (label, choice) =>
    el("button", { type: "button", class: "button", onclick: () => resolve(choice) }, label);
  const cause = isDeleted
    ? `${path} was deleted elsewhere.`
    : `These lines of ${path} were also changed elsewhere.`;
  return el(
    "div",
    { class: "conflict", role: "alert" },
    el(
      "header",
      {},
      el("span", {}, cause),
      button("Keep mine", "ours"),
      button("Take theirs", "theirs"),
      !isDeleted && button("Edit both", "both"),
    ),
    el(
      "div",
      { class: "sides" },
      ...conflicts.flatMap(({ ours, theirs }) => [side("Mine", ours), side("Theirs", theirs)]),
    ),
  );
}
