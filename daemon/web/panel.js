// A part of the page that shows the answer to one question, and fails alone.

import { byId, h, show } from "./dom.js";

const TIMEOUT_MS = 20_000;

class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} route Without "v1/".
 * @param {Record<string, string>} [parameters] Empty ones are left out.
 * @returns {Promise<any>} The reply, whose type the caller names.
 */
export async function get(route, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const response = await fetch(`v1/${route}?${query}`, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error("the daemon does not answer");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => undefined); // A proxy's errors are not JSON.
  throw new ApiError(response.status, body?.error?.message ?? `the server answered HTTP ${response.status}`);
}

/** The partition that the page is narrowed to, or "". */
export const chosenPartition = () => /** @type {HTMLSelectElement} */ (byId("partition")).value;

/** @type {Panel<any>[]} */
export const panels = [];

function showWarnings() {
  const messages = panels.flatMap(({ reply }) => /** @type {Reply=} */ (reply)?.snapshot.warnings ?? []).map(({ message }) => message);
  show(byId("warnings"), [...new Set(messages)].map((message) => h("li", [h("strong", "Warning: "), message])));
}

/** @template {Reply} T */
export class Panel {
  /** @type {T | undefined} */
  reply;
  /** Whether to ask again without waiting for new data. */
  shouldRetry = false;
  /** @type {string | undefined} */
  #error;
  #latest = 0;

  /**
   * @param {() => Promise<T> | undefined} ask Gives nothing while there is no question.
   * @param {Record<string, (reply: T) => Content>} views By the id of the element to fill.
   */
  constructor(ask, views) {
    this.ask = ask;
    this.views = views;
    panels.push(this);
  }

  async refresh() {
    const turn = ++this.#latest;
    const outcome = await this.ask()?.catch((/** @type {Error} */ error) => error);
    if (turn !== this.#latest) return;
    const failed = outcome instanceof Error;
    this.reply = failed ? undefined : outcome;
    this.#error = failed ? outcome.message : undefined;
    this.shouldRetry = failed && !(outcome instanceof ApiError && outcome.status < 429);
    this.draw();
    showWarnings();
  }

  draw() {
    for (const [id, view] of Object.entries(this.views))
      show(byId(id), this.reply ? view(this.reply) : this.#error && h("p.error", `No answer: ${this.#error}`));
  }
}
