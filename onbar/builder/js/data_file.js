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

/** Opens a file of bars as the chart's market. @param {DataFileOffer} offer */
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
    /** @type {{ market: string, description: string, warnings: string[] }} */
    const { market, description, warnings } = await ask("data", {
      name: file.name,
      content: await base64Of(file),
      options: flags.value,
    });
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
  const modal = dialog("Open a data file", fields, outcome);
  return iconButton("file", "Open a data file", () => {
    outcome.replaceChildren();
    modal.showModal();
  });
}
