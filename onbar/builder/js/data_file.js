import { el, iconButton } from "../../chart/page/js/dom.js";
import { dialog, form } from "./dialog.js";
import { ask, messageOf } from "./server.js";

/** @param {File} file @returns {Promise<string>} */
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () =>
      reject(new Error(`${file.name} cannot be read. If it has changed, choose it again.`));
    reader.readAsDataURL(file);
  });
}

/** Opens a file of bars, or a provider's, as the chart's market. @param {DataFileOffer} offer */
export function dataFileButton({ options, mostBytes }) {
  const picker = el("input", { type: "file", required: true });
  const flags = el("input", {
    value: options,
    placeholder: "--tz America/New_York --tf 15m",
    spellcheck: "false",
  });
  const outcome = el("div", { class: "outcome", role: "alert" });

  /** @param {File} file */
  const open = async (file) => {
    if (file.size > mostBytes) {
      throw new Error(
        `${file.name} has more than ${mostBytes / 2 ** 20} MB. Start the builder with --data instead.`,
      );
    }
    outcome.replaceChildren(el("p", {}, "Reading…"));
    await show(await ask("data", { name: file.name, content: await base64Of(file), options: flags.value }));
  };
  /** @param {{ market: string, description: string, warnings: string[] }} offered */
  const show = async ({ market, description, warnings }) => {
    await ask("settings", { market });
    if (!warnings.length) return modal.close();
    const notes = warnings.map((text) => el("p", { class: "warning" }, text));
    outcome.replaceChildren(el("p", {}, `The chart shows ${market}: ${description}.`), ...notes);
  };
  /** @param {unknown} error */
  const refuse = (error) => outcome.replaceChildren(el("p", { class: "fault" }, messageOf(error)));

  const fields = form(
    () => picker.files?.[0] && open(picker.files[0]).catch(refuse),
    el("label", {}, "Bars in CSV, JSON, Parquet, Feather or xlsx", picker),
    el("label", {}, "Data options, as on the command line", flags),
    el("button", { class: "button primary" }, "Open"),
  );
  const name = el("input", {
    required: true,
    placeholder: "yahoo:SPY or binance:BTC/USDT",
    spellcheck: "false",
  });
  const tf = el("input", { "aria-label": "Timeframe", placeholder: "Timeframe: 1d" });
  const last = el("input", { "aria-label": "How far back", placeholder: "How far back: 2y" });
  const fetchNamed = async () => {
    outcome.replaceChildren(el("p", {}, "Fetching…"));
    await show(
      await ask("fetch", { market: name.value.trim(), tf: tf.value.trim(), last: last.value.trim() }),
    );
  };
  const byName = form(
    () => fetchNamed().catch(refuse),
    el("label", {}, "Or a market by name", name),
    tf,
    last,
    el("button", { class: "button primary" }, "Fetch"),
  );
  const modal = dialog("Open a data file or a market", fields, byName, outcome);
  return iconButton("file", "Open a data file or a market", () => {
    outcome.replaceChildren();
    modal.showModal();
  });
}
