import { el, iconButton } from "../../chart/page/js/dom.js";
import { ask, messageOf, toast } from "./server.js";

/** Saves all the events of the current run, as `onbar run` writes them. */
export function downloadButton() {
  return iconButton("download", "Download as CSV", async () => {
    const file = await ask("events/csv").catch((error) => toast(messageOf(error)));
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.text], { type: "text/csv" }));
    el("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
