import { el, emptyNote } from "../../chart/page/js/dom.js";
import { ask, messageOf, tell, toast } from "./server.js";

/** @typedef {{ revision: number, saved_at: number, author: string | null, restored_from: number | null, paths: string[] }} Revision */

/** @type {Record<string, string>} */
const DIFF_CLASSES = { "+": "added", "-": "removed", "@": "place" };

/** The draft's revisions, each with its diff, the events that it changed, and Restore. */
export class HistoryPanel {
  #list = el("div", { class: "scroll history" });
  element = el("div", { class: "column" }, this.#list);
  #revision = 0;
  #name = el("input", { "aria-label": "Library name", required: true });
  #chart;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart @param {boolean} mayPublish */
  constructor(chart, mayPublish) {
    this.#chart = chart;
    const button = el("button", { class: "button", title: "Publish the latest saved revision" }, "Publish");
    /** @param {SubmitEvent} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      button.disabled = true;
      const published = ask("publish", { id: this.#name.value.trim(), revision: this.#revision });
      toast(await published.then(({ id, version }) => `Published ${id} version ${version}.`, messageOf));
      button.disabled = false;
    };
    if (mayPublish) this.element.prepend(el("form", { class: "filters tools", onsubmit }, el("small", {}, "Library name"), this.#name, button));
  }

  /** @param {number} revision the latest @param {string} flow */
  async show(revision, flow) {
    this.#revision = revision;
    this.#name.defaultValue = flow;
    const rows = await this.#rows(revision + 1);
    if (revision === this.#revision) this.#list.replaceChildren(...rows);
  }

  /** @param {number} before @returns {Promise<HTMLElement[]>} */
  async #rows(before) {
    /** @type {Revision[] | string} */
    const found = await ask("revisions", { before }).catch(messageOf);
    if (typeof found === "string") return [emptyNote(found)];
    if (!found.length) return [emptyNote("Nothing has been saved.")];
    const oldest = found[found.length - 1].revision;
    const more = el("button", { type: "button", class: "button" }, "Earlier revisions");
    more.addEventListener("click", async () => more.replaceWith(...(await this.#rows(oldest))));
    return [...found.map((each) => this.#row(each)), ...(oldest > 1 ? [more] : [])];
  }

  /** @param {Revision} entry */
  #row({ revision, saved_at, author, restored_from, paths }) {
    const what = restored_from === null ? paths.join(", ") : `restores ${restored_from}`;
    const facts = [this.#chart.clock.dateTime(saved_at - (saved_at % 60_000)), author, what].filter(Boolean).join(" · ");
    const body = el("div");
    const row = el("details", {}, el("summary", {}, el("strong", {}, `Revision ${revision}`), " ", el("small", {}, facts)), body);
    const onclick = () => tell("revisions/restore", { revision, baseRevision: this.#revision });
    row.addEventListener("toggle", async () => {
      if (!row.open) return;
      const changes = el("div", {}, el("small", {}, "Comparing…"));
      const restore = revision === this.#revision ? [] : [el("button", { type: "button", class: "button", onclick }, "Restore")];
      body.replaceChildren(...restore, changes);
      const answer = ask("revisions/changes", { revision });
      changes.replaceChildren(...(await answer.then((each) => this.#changes(each), (error) => [messageOf(error)])));
    });
    return row;
  }

  /** @param {Record<string, any> & { diff: string }} changes */
  #changes(changes) {
    const { market, clock } = this.#chart;
    const groups = ["added", "removed", "altered"];
    const counts = groups.map((group) => `${changes[`${group}_total`]} ${group}`).join(", ");
    const since = changes.since_revision ? `, against revision ${changes.since_revision}` : "";
    const events = groups.flatMap((group) =>
      changes[group].map((/** @type {RunEvent} */ { bar_time, label }) => {
        const onclick = () => this.#chart.markBar(bar_time);
        return el("button", { type: "button", class: group, onclick }, `${group} ${market?.barName(bar_time, clock)} ${label}`);
      }),
    );
    const unlisted = groups.reduce((sum, group) => sum + changes[`${group}_total`], 0) - events.length;
    const lines = changes.diff.split("\n").map((line) => el("div", { class: DIFF_CLASSES[line[0]] }, line));
    return [
      el("p", {}, changes.problem ?? `Events on ${changes.market}${since}: ${counts}.`),
      el("pre", {}, ...lines),
      el("div", { class: "changed-events" }, ...events, unlisted > 0 && el("small", {}, `and ${unlisted} more`)),
    ];
  }
}
