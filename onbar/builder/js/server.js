import { el } from "../../chart/page/js/dom.js";

const RETRY_MS = 1500;
// Lets a model's words gather, rather than asking for each.
const PAUSE_MS = 30;
const TOAST_MS = 7000;
const RESTARTED = "The builder has restarted. Open its new address in another tab, and this one goes on with its text.";

let token = new URLSearchParams(location.search).get("token");
let flowQuery = "";

/** For a server with several flows: every request is about this one. @param {string} flow */
export function chooseFlow(flow) {
  flowQuery = `?${new URLSearchParams({ flow })}`;
}

/**
 * Each start of the server has a new token. A page that was opened with it passes it to the flow's older tabs.
 * @param {string} flowKey
 */
export function shareToken(flowKey) {
  const tabs = new BroadcastChannel(`onbar.token.${flowKey}`);
  tabs.postMessage(token);
  tabs.addEventListener("message", ({ data }) => {
    if (!data) return;
    const address = new URL(location.href);
    address.searchParams.set("token", (token = data));
    history.replaceState(history.state, "", address);
  });
}

class ServerError extends Error {
  /** @param {string} message @param {number} status 0 where nothing answered */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * The path is relative, so the page works wherever the app is mounted.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export const ask = async (path, body = {}) => {
  const headers = { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}) };
  const response = await fetch(`api/${path}${flowQuery}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new ServerError("The builder's server does not answer.", 0);
  });
  if (response.ok) return response.json();
  if (response.status === 401 && token) throw new ServerError(RESTARTED, response.status);
  const refusal = await response.json().catch(() => null);
  throw new ServerError(refusal?.error ?? `The server answered with status ${response.status}.`, response.status);
};

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} message */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const note = document.body.appendChild(el("div", { class: "toast", role: "alert" }, message));
  note.addEventListener("click", () => note.remove());
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * As `ask`, for a change that the user asked for: a refusal is shown, not thrown.
 * @param {string} path
 * @param {object} [body]
 */
export const tell = async (path, body) => {
  try {
    await ask(path, body);
    return true;
  } catch (error) {
    toast(messageOf(error));
    return false;
  }
};

/**
 * Passes on every change of the flow, for as long as the page is open.
 * @param {(parts: Parts) => void} onParts
 * @param {(fault: string | null) => void} onConnection
 */
export const follow = async (onParts, onConnection) => {
  const tags = {};
  for (;;) {
    let pause = PAUSE_MS;
    try {
      const answer = await ask("changes", { tags });
      Object.assign(tags, answer.tags);
      onConnection(null);
      onParts(answer.parts);
    } catch (error) {
      if (!(error instanceof ServerError)) reportError(error);
      onConnection(messageOf(error));
      pause = RETRY_MS;
      // With a tag missing, the next request is answered as soon as the server is back.
      Object.assign(tags, { status: "" });
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
};
