// The queries that the present view has for the daemon, with their answers.
//
// A view is a function of the address. It calls `ask` each time it is drawn, and is drawn again when
// an answer arrives. An answer belongs to its exact query, so a new query never shows an old
// one. A query that a drawing no longer asks is cancelled.

import { searchOf } from "./address.js";
import { ApiError, get } from "./api.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 30_000;

/** @template T */
export class ApiQuery {
  /** @type {T | undefined} */
  reply;
  /** @type {ApiError | undefined} */
  error;
  began = Date.now();
  /** In a row. */
  failures = 0;
  /** The version of the daemon's data that was last asked for. */
  version = "";
  /** @type {AbortController | undefined} */
  request;

  /** @param {string} route @param {Query} parameters @param {AskOptions<T>} options */
  constructor(route, parameters, options) {
    this.route = route;
    this.parameters = parameters;
    this.options = options;
  }

  /** @param {Query} [once] Further parameters. */
  async send(once) {
    this.request?.abort();
    const request = (this.request = new AbortController());
    [this.version, this.began] = [versionFor(this.options), Date.now()];
    /** @type {T | ApiError} */
    const outcome = await get(this.route, { ...this.parameters, ...this.options.more?.(), ...once }, { signal: request.signal }).catch((error) => error);
    if (request.signal.aborted) return;
    this.request = undefined;
    this.error = outcome instanceof ApiError ? outcome : undefined;
    this.failures = this.error ? this.failures + 1 : 0;
    if (!(outcome instanceof ApiError)) this.reply = outcome;
    // While the daemon is away, the banner says that the figures are old.
    else if (outcome.status !== 0) this.reply = undefined;
    onAnswer();
  }

  isDue() {
    if (this.request) return false;
    // Each try may be a lookup, so the pauses between them grow.
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** this.failures, LONGEST_PAUSE_MS);
    if (this.error?.mayPass && Date.now() >= this.began + pause) return true;
    return !this.options.isSettled?.(this.reply) && this.version !== versionFor(this.options);
  }
}

/** @type {Map<string, ApiQuery<any>>} */
let apiQueries = new Map();
/** Those that the drawing under way has asked. @type {Map<string, ApiQuery<any>>} */
let asked = new Map();
/** @type {Source[]} */
let sources = [];
let onAnswer = () => {};

/** Changes whenever an answer may have. @param {{source?: string}} options */
const versionFor = ({ source }) => JSON.stringify(sources
  .filter(({ name }) => (source ? name === source : name !== "history"))
  .map(({ last_attempt_time, stale, withdrawn }) => [last_attempt_time, stale, withdrawn]));

/**
 * @template T
 * @param {string} route @param {Query} [parameters] @param {AskOptions<T>} [options]
 * @returns {ApiQuery<T>}
 */
export function ask(route, parameters = {}, options = {}) {
  const key = `${route}?${searchOf(parameters)} ${options.key}`;
  let apiQuery = asked.get(key) ?? apiQueries.get(key);
  if (!apiQuery) (apiQuery = new ApiQuery(route, parameters, options)).send();
  asked.set(key, apiQuery);
  return apiQuery;
}

/** Runs a drawing, and cancels the queries that it did not ask. @param {() => void} draw */
export function whileAsking(draw) {
  asked = new Map();
  draw();
  for (const [key, apiQuery] of apiQueries) if (!asked.has(key)) apiQuery.request?.abort();
  apiQueries = asked;
}

/** Asks again what the daemon may now answer otherwise. @param {Source[]} latest */
export function refresh(latest) {
  sources = latest;
  for (const apiQuery of apiQueries.values()) if (apiQuery.isDue()) apiQuery.send();
}

/** Sends the queries of these routes now. Their answers stay until the next come. @param {string} start @param {Query} once */
export function askAgain(start, once) {
  for (const apiQuery of apiQueries.values()) if (apiQuery.route.startsWith(start)) apiQuery.send(once);
}

/** Drops every answer, as when the caller has changed. */
export const forgetAnswers = () => whileAsking(() => {});

/** @returns {Reply[]} */
export const replies = () => [...apiQueries.values()].map(({ reply }) => reply).filter(Boolean);

/** @param {() => void} listener */
export const whenAnswered = (listener) => (onAnswer = listener);
