import { el, pageScene } from "./dom.js";
import { Market } from "./market.js";
import { localProblem, showProblems } from "./reports.js";
import { Tabs } from "./tabs.js";
import { Workspace, attribution } from "./workspace.js";

/** @param {PageScene} scene @param {Market} market @param {HTMLElement} controls */
function pageHeader({ title, run }, market, controls) {
  return el(
    "header",
    { class: "top" },
    el("h1", { title }, title),
    run.status !== "ok" && el("span", { class: "badge error" }, run.status === "failed" ? "Run failed" : "Invalid definition"),
    market.synthetic && el("span", { class: "badge" }, "Synthetic data"),
    controls,
  );
}

/** The page of one run, from the data that is in the file. */
export function main() {
  /** @type {PageScene} */
  const scene = pageScene();
  const { run } = scene;
  const market = new Market(scene.market);
  const workspace = new Workspace(scene.zone);
  const { chart } = workspace;

  const problems = el("div", { class: "scroll" });
  const side = new Tabs("side", { Events: workspace.events.element, Logs: workspace.logs.element, Problems: problems });
  side.setCount("Events", run.events.length);
  side.setCount("Logs", run.logs.length);
  const listProblems = () => {
    showProblems(side, problems, [...run.problems, ...workspace.problems].map((each) => localProblem(each, workspace.clock)));
  };
  listProblems();
  workspace.addEventListener("zone", listProblems);
  if (run.status !== "ok") side.open("Problems");

  const params = Object.entries(scene.params).map(([id, value]) => `${id} = ${value}`);
  const summary = [`${market.time.length.toLocaleString("en-US")} bars`, ...params].join("  ·  ");
  document.body.append(
    pageHeader(scene, market, workspace.controls),
    el("main", { class: "run" }, chart.element, side.element),
    el("footer", {}, el("span", { class: "summary", title: summary }, summary), attribution()),
  );

  let { state } = scene;
  workspace.addEventListener("display", (event) => {
    state = { ...state, .../** @type {CustomEvent} */ (event).detail };
    workspace.show(market, run, state);
  });
  workspace.addEventListener("event", () => side.open("Events"));
  workspace.show(market, run, state);
  for (const [layer, paintings] of Object.entries(scene.paintings)) chart.setPaintings(layer, paintings);
  // A first view with no event in it would look as if nothing had been found.
  const latest = run.events.at(-1);
  if (latest && latest.bar_time < (chart.timeRange?.startMs ?? -Infinity)) chart.goTo(latest.bar_time, false);
}
