import { ask, messageOf } from "./server.js";

/**
 * Asks the server one question at a time, and passes on only the answer to the latest. A replay is a whole run,
 * so quick clicks must not queue one each.
 * @template Answer
 */
export class LatestAnswer {
  /** @type {object | null} */
  #wanted = null;
  #busy = false;
  #path;
  #receive;

  /** @param {string} path @param {(answer: Answer | null, fault: string) => void} receive */
  constructor(path, receive) {
    this.#path = path;
    this.#receive = receive;
  }

  /** @param {object | null} body null only drops the answer that is on its way */
  async ask(body) {
    this.#wanted = body;
    if (this.#busy || !body) return;
    this.#busy = true;
    let [answer, fault] = [null, ""];
    try {
      answer = await ask(this.#path, body);
    } catch (error) {
      fault = messageOf(error);
    }
    this.#busy = false;
    if (this.#wanted === body) this.#receive(answer, fault);
    else this.ask(this.#wanted);
  }
}
