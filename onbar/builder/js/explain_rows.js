import { el, emptyNote } from "../../chart/page/js/dom.js";

/** @typedef {(place: SourcePlace) => void} OpenPlace */

const OUTCOMES = {
  emitted: "was emitted",
  suppressed: "was suppressed by oncePer",
  warmup: "was reached in the warm-up, whose events are left out",
  not_reached: "was not emitted",
  failed: "was not emitted, as the bar failed",
};

/** @param {number} count */
function figure(count) {
  return count.toLocaleString("en-US");
}

/** @param {TracedCondition} condition */
export function valuesText({ values, source, result }) {
  const telling = values.filter(([part, text]) => part !== source || text !== String(result));
  return telling.map((pair) => pair.join(" ")).join(", ");
}

/** @param {SourcePlace} place @param {string} verdict @param {OpenPlace} open */
function placeLine(place, verdict, open) {
  const link = el("button", { type: "button", onclick: () => open(place) }, `${place.path}:${place.line}`);
  return el("p", {}, link, el("span", {}, verdict));
}

/** @param {TracedCondition} condition @param {OpenPlace} open */
function conditionRow(condition, open) {
  return el(
    "div",
    { class: condition.blocks ? "condition blocked" : "condition" },
    placeLine(condition, String(condition.result), open),
    el("code", {}, condition.source),
    el("small", {}, valuesText(condition)),
  );
}

/** @param {string[]} notes */
function noteRows(notes) {
  return notes.map((note) => el("p", { class: "fault" }, note));
}

/** @param {BarExplanation} bar @param {OpenPlace} open */
export function barRows(bar, open) {
  const events = bar.events.map(({ event, outcome, oncePer, conditions }) => {
    const repeats = outcome === "suppressed" && oncePer?.length;
    return el(
      "section",
      { class: outcome },
      el("h2", {}, el("strong", {}, event), ` ${OUTCOMES[outcome]}`),
      repeats ? el("small", {}, `It was emitted before with the same ${oncePer.join(" and ")}.`) : null,
      ...conditions.map((each) => conditionRow(each, open)),
    );
  });
  const cut = bar.conditionsTotal > bar.conditions.length ? `the first ${bar.conditions.length} of ` : "";
  const all = el(
    "details",
    { open: !events.length },
    el("summary", {}, `All conditions (${cut}${figure(bar.conditionsTotal)})`),
    ...bar.conditions.map((each) => conditionRow(each, open)),
  );
  const logs = el("section", {}, el("h2", {}, "Logged"), el("pre", {}, bar.logs.join("\n")));
  return [...noteRows(bar.notes), ...events, ...(bar.logs.length ? [logs] : []), all];
}

/**
 * @param {Funnel} funnel
 * @param {OpenPlace} open
 * @param {(time: number) => HTMLElement} barLink
 */
export function funnelRows(funnel, open, barLink) {
  const events = funnel.events.map(({ event, emitted, steps, near_misses: misses }) =>
    el(
      "section",
      {},
      el("h2", {}, el("strong", {}, event), ` ${figure(emitted)} in ${figure(funnel.bars)} bars`),
      ...steps.map((step) =>
        el(
          "div",
          { class: step.reached && !step.passed ? "condition blocked" : "condition" },
          placeLine(step, `${figure(step.passed)} of ${figure(step.reached)} passed`, open),
          el("code", {}, step.needs ? step.source : `unless ${step.source}`),
          el("meter", { value: step.passed, max: step.reached || 1, "aria-label": "Share that passed" }),
        ),
      ),
      misses.length ? el("small", {}, "Near misses, the latest first") : null,
      el("div", { class: "near-misses" }, ...misses.map((miss) => barLink(miss.bar_time))),
    ),
  );
  return [...noteRows(funnel.notes), ...(events.length ? events : [emptyNote("No event is declared.")])];
}
