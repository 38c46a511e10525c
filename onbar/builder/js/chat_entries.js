import { el, icon } from "../../chart/page/js/dom.js";
import { modelText } from "./model_text.js";
import { tell } from "./server.js";

/** @type {Record<string, string>} */
const STEP_NAMES = {
  get_flow_state: "Read the definition",
  get_flow_files: "Read the files",
  read_flow_dsl: "Read the language reference",
  apply_flow_edits: "Edit the files",
  lint_flow: "Lint",
  typecheck_flow: "Typecheck",
  dry_run_flow: "Dry run",
  get_flow_logs: "Read the logs",
  request_add_indicator: "Propose an indicator",
  resolve_dependency_contract: "Read an indicator's contract",
};

/** @param {ChatEntry & { kind: "step" }} step */
function stepEntry({ tool, status, result }) {
  const name = Object.hasOwn(STEP_NAMES, tool) ? STEP_NAMES[tool] : tool.replaceAll("_", " ");
  const mark = status === "running" ? el("i", { class: "spinner" }) : icon(status === "ok" ? "check" : "close");
  const summary = el("summary", { title: tool }, mark, el("span", { class: "name" }, name), el("small", {}, result.split("\n")[0]));
  return el("details", { class: `step ${status}` }, summary, result && el("pre", {}, result));
}

/** @param {ChatEntry & { kind: "proposal" }} proposal */
function proposalCard({ indicator: id, version, reason, status }) {
  const answers = el("fieldset", {});
  /** @param {string} label @param {boolean} approved */
  const answer = (label, approved) => {
    const onclick = async () => {
      answers.disabled = true;
      answers.disabled = await tell("chat/decide", { id, version, approved });
    };
    return el("button", { type: "button", class: approved ? "button primary" : "button", onclick }, label);
  };
  answers.append(answer("Approve", true), answer("Decline", false));
  const outcome = el("span", { class: status === "approved" ? "badge good" : "badge" }, status === "approved" ? "Approved" : "Declined");
  return el(
    "section",
    { class: `proposal ${status}`, "aria-label": "Indicator proposal" },
    el("header", {}, el("h2", {}, "Indicator proposal"), status !== "pending" && outcome),
    el("p", {}, el("strong", {}, id), el("small", {}, ` version ${version}`)),
    reason && el("p", { class: "reason" }, reason),
    status === "pending" && answers,
  );
}

/**
 * @param {ChatEntry} entry
 * @param {(path: string) => void} openFile
 * @returns {HTMLElement}
 */
export function chatEntry(entry, openFile) {
  switch (entry.kind) {
    case "step":
      return stepEntry(entry);
    case "proposal":
      return proposalCard(entry);
    case "files":
      return el(
        "div",
        { class: "files-updated" },
        icon("file"),
        el("strong", {}, "Files updated"),
        el("span", {}, ...entry.paths.map((path) => el("button", { type: "button", onclick: () => openFile(path) }, path))),
        el("small", {}, `rev ${entry.revision}`),
      );
    case "assistant":
      return el("div", { class: "message assistant" }, ...modelText(entry.text));
    default:
      return el("div", { class: `message ${entry.kind}` }, entry.text);
  }
}
