import { el, iconButton } from "../../chart/page/js/dom.js";
import { chatEntry } from "./chat_entries.js";
import { tell } from "./server.js";

const SUGGESTIONS = [
  "Mark the first close above the opening-range high in each session",
  "Signal when price comes back into a bullish fair value gap",
  "Add the RSI, and draw the nearest support and resistance",
];

/** The conversation with the agent. Saved edits and proposals show here too, whoever made them. */
export class ChatPanel {
  #intro = el("div", { class: "intro" });
  #entries = el("div", { class: "entries", role: "log", "aria-label": "Conversation" });
  #working = el("div", { class: "working", hidden: true }, el("i", { class: "spinner" }), "Working…");
  #scroller = el("div", { class: "scroll" }, this.#intro, this.#entries, this.#working);
  #setup = el("div", { class: "setup", hidden: true });
  #input = el("textarea", { rows: 2, maxlength: 20_000, "aria-label": "Message", placeholder: "Describe a setup, or a change" });
  #model = el("small", {});
  #clear = iconButton("trash", "Clear the conversation", () => confirm("Clear the conversation? The files stay.") && tell("chat/clear"));
  #send = iconButton("send", "Send", () => this.#submit());
  #stop = iconButton("stop", "Stop", () => tell("chat/stop"));
  #composer = el("div", { class: "composer" }, this.#input, el("div", {}, this.#model, this.#clear, this.#stop, this.#send));
  element = el("div", { class: "column chat" }, this.#scroller, this.#setup, this.#composer);
  /** @type {Map<string, HTMLElement>} by the entry's whole content, so that an unchanged one stays as it is */
  #drawn = new Map();
  #following = true;
  #openFile;

  /** @param {(path: string) => void} openFile */
  constructor(openFile) {
    this.#openFile = openFile;
    this.#send.classList.add("primary");
    this.#stop.hidden = true;
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#submit();
    });
    const scroller = this.#scroller;
    scroller.addEventListener("scroll", () => {
      this.#following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
    });
    new ResizeObserver(() => this.#follow()).observe(scroller);
  }

  #follow() {
    if (this.#following && this.#drawn.size) this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  async #submit() {
    const text = this.#input.value.trim();
    if (!text || this.#send.disabled) return;
    this.#input.value = "";
    this.#following = true;
    if (!(await tell("chat/send", { text }))) this.#input.value ||= text;
  }

  /** @param {boolean} usable */
  #introduce(usable) {
    /** @param {string} text */
    const suggestion = (text) => {
      const onclick = () => {
        this.#input.value = text;
        this.#input.focus();
      };
      return el("button", { type: "button", onclick }, text);
    };
    const about = usable
      ? "The agent writes the definition, checks it and runs it on this chart."
      : "Saved edits and indicator proposals appear here, from the editor or from an MCP client.";
    const heading = el("h2", {}, usable ? "What should the chart find?" : "Nothing yet");
    this.#intro.replaceChildren(heading, el("p", {}, about), ...(usable ? SUGGESTIONS.map(suggestion) : []));
  }

  /** @param {ChatScene} chat */
  show({ model, setup, busy, entries }) {
    this.#intro.hidden = entries.length > 0;
    if (!entries.length) this.#introduce(!setup);
    const [lead, ...commands] = (setup ?? "").split("\n");
    this.#setup.replaceChildren(el("p", {}, lead), commands.length ? el("pre", {}, commands.join("\n")) : "");
    this.#setup.hidden = !setup;
    this.#composer.hidden = Boolean(setup);
    this.#model.textContent = model;
    // Send keeps its place, so that the second of two clicks cannot land on Stop.
    this.#send.disabled = busy;
    this.#stop.hidden = !busy;
    this.#clear.hidden = busy || !entries.length;
    this.#working.hidden = !busy || entries.some((entry) => entry.kind === "step" && entry.status === "running");

    const before = this.#drawn;
    this.#drawn = new Map();
    for (const entry of entries) {
      const content = JSON.stringify(entry);
      this.#drawn.set(content, before.get(content) ?? chatEntry(entry, this.#openFile));
    }
    for (const [content, element] of before) if (!this.#drawn.has(content)) element.remove();
    [...this.#drawn.values()].forEach((element, position) => {
      if (!element.parentNode) this.#entries.insertBefore(element, this.#entries.children[position] ?? null);
    });
    this.#follow();
  }
}
