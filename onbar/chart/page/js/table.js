import { cssColor, inkOn, opacityOf } from "./colors.js";
import { el } from "./dom.js";

/** @param {TableScene["rows"][0][0]} cell @param {string | null} tableColor */
function cellElement({ text, isNumber, color, background }, tableColor) {
  const cell = el("td", { class: isNumber && "number" }, text);
  const isCovered = background && opacityOf(background) > 0.6;
  const ink = color ?? (isCovered ? inkOn(background) : tableColor);
  if (ink) cell.style.color = cssColor(ink);
  if (background) cell.style.background = cssColor(background);
  return cell;
}

/**
 * The tables of one pane, in a box for each position. Tables that share a position are stacked.
 * @param {Study[]} studies
 */
export function tableCorners(studies) {
  /** @type {Map<string, HTMLElement>} */
  const corners = new Map();
  for (const { table, label } of studies) {
    if (!table?.rows.length) continue;
    const corner = corners.get(table.position) ?? el("div", { "data-position": table.position });
    corners.set(table.position, corner);
    const rows = table.rows.map((row) => el("tr", {}, ...row.map((cell) => cellElement(cell, table.color))));
    corner.append(el("table", { "aria-label": label }, el("tbody", {}, ...rows)));
  }
  return corners.values();
}
