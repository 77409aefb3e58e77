// Calls to the daemon's public API.

import { searchOf } from "./address.js";

const TIMEOUT_MS = 30_000;
// Copies of the page under other prefixes of one host are of other daemons.
const TOKEN_KEY = `slurmlens token ${location.pathname}`;

export class ApiError extends Error {
  /** @param {number} status Of HTTP, or 0 if there was no answer. @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get isRefusal() {
    return this.status === 401 || this.status === 403;
  }

  /** The same request may succeed later. */
  get mayPass() {
    return this.status === 0 || this.status >= 429;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** It is kept for this tab alone. @param {string} [token] */
export const keepToken = (token) => (token ? sessionStorage.setItem(TOKEN_KEY, token) : sessionStorage.removeItem(TOKEN_KEY));

/**
 * Fails only with an ApiError.
 * @param {string} route Without "v1/".
 * @param {Query} [parameters]
 * @param {{signal?: AbortSignal, token?: string | null}} [options]
 * @returns {Promise<any>} The reply, whose type the caller names.
 */
export async function get(route, parameters = {}, { signal, token = sessionStorage.getItem(TOKEN_KEY) } = {}) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), TIMEOUT_MS);
  signal?.addEventListener("abort", () => request.abort());
  try {
    const response = await fetch(`v1/${route}?${searchOf(parameters)}`, {
      signal: request.signal,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    if (response.ok) return await response.json();
    const message = (await response.json().catch(() => undefined))?.error?.message;
    // An error that is not the daemon's is a proxy's, which could not reach it.
    throw message ? new ApiError(response.status, message) : new ApiError(0, `the server answered HTTP ${response.status}`);
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError(0, "the daemon does not answer");
  } finally {
    clearTimeout(timer);
  }
}
