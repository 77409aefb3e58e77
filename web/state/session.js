// What the daemon last said of itself and of the caller.

import { ApiError, get, hasToken, keepToken } from "./api.js";
import { forgetAnswers } from "./queries.js";

export const session = {
  /** @type {StatusReply | undefined} */
  status: undefined,
  /** Why the last poll failed. @type {ApiError | undefined} */
  failure: undefined,
  /** The daemon has stopped taking this tab's token. */
  wasSignedOut: false,
};

export const mainSources = () => session.status?.sources.filter(({ name }) => name === "nodes" || name === "jobs") ?? [];

export const measuresGpus = () => session.status?.sources.some(({ name }) => name === "gpu_usage") ?? false;

/** What decides which answers the caller gets. */
const rights = () => JSON.stringify([session.status?.caller, session.status?.private_data]);

let polls = 0;

/** Drops every answer if the caller's rights have changed. */
export async function readStatus() {
  const turn = ++polls;
  /** @type {StatusReply | ApiError} */
  const outcome = await get("status").catch((error) => error);
  if (turn !== polls) return;
  if (hasToken() && (outcome instanceof ApiError ? outcome.status === 401 : !outcome.caller.admin)) {
    keepToken();
    session.wasSignedOut = true;
    forgetAnswers();
    return readStatus();
  }
  const before = rights();
  session.failure = outcome instanceof ApiError ? outcome : undefined;
  if (!(outcome instanceof ApiError)) session.status = outcome;
  else if (outcome.isRefusal) session.status = undefined;
  if (hasToken()) session.wasSignedOut = false;
  if (rights() !== before) forgetAnswers();
}
