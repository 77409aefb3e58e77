// What the daemon last said of itself and of the caller.

import { ApiError, get } from "./api.js";

export const session = {
  /** @type {StatusReply | undefined} */
  status: undefined,
  /** Why the last poll failed. @type {ApiError | undefined} */
  failure: undefined,
};

export const mainSources = () => session.status?.sources.filter(({ name }) => name === "nodes" || name === "jobs") ?? [];

export const measuresGpus = () => session.status?.sources.some(({ name }) => name === "gpu_usage") ?? false;

let polls = 0;

export async function readStatus() {
  const turn = ++polls;
  const outcome = await get("status").catch((error) => error);
  if (turn !== polls) return;
  session.failure = outcome instanceof ApiError ? outcome : undefined;
  if (!session.failure) session.status = outcome;
}
