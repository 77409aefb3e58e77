// Polls the daemon's status, says how old the data is, and refreshes the panels when it changes.

import { byId, h, show } from "./dom.js";
import { startFit } from "./fit.js";
import { ago } from "./format.js";
import { startGpus } from "./gpus.js";
import { startJobs } from "./jobs.js";
import { startNodes } from "./nodes.js";
import { get, panels } from "./panel.js";

const LONGEST_PAUSE_SECONDS = 5;
const SHORTEST_PAUSE_SECONDS = 1;

/** @type {StatusReply | undefined} */
let status;
/** Why the last poll failed, or "". */
let failure = "";

const mainSources = () => status?.sources.filter(({ name }) => name === "nodes" || name === "jobs") ?? [];

/** @param {Source} source */
function problemWith({ name, stale, withdrawn, last_success_time, error }) {
  const problem = !last_success_time ? "has not been read yet" : withdrawn ? "is too old to show" : stale && "is stale";
  return problem && h("p", [h("strong", `The data on ${name} ${problem}.`), error && ` ${error}`]);
}

function showStatus() {
  const collected = status?.snapshot.collected_at;
  show(byId("age"), collected && `Read from Slurm ${ago(collected)}`);
  show(byId("banner"), failure
    ? h("p", [h("strong", "The daemon is unreachable."), ` Any figures below are old. Cause: ${failure}.`])
    : mainSources().map(problemWith));
  if (!status) return;
  const { cluster_name, version, slurm_version } = status;
  document.title = [cluster_name, "slurmlens"].filter(Boolean).join(" · ");
  show(byId("cluster"), cluster_name);
  show(byId("versions"), [`slurmlens ${version}`, slurm_version && `, Slurm ${slurm_version}`]);
}

/** Changes whenever an answer may have. */
const dataVersion = () => JSON.stringify(status?.sources.map((source) => [source.last_attempt_time, source.stale, source.withdrawn]));

/** The panels still waiting for an answer. A slow one holds up no other. */
const busy = new Set();
/** The version of the data that each panel last asked for. */
const asked = new Map();

function refreshPanels() {
  for (const panel of panels) {
    if (busy.has(panel) || (asked.get(panel) === dataVersion() && !panel.shouldRetry)) continue;
    asked.set(panel, dataVersion());
    busy.add(panel);
    panel.refresh().finally(() => busy.delete(panel));
  }
}

async function poll() {
  if (!document.hidden) {
    try {
      status = await get("status");
      failure = "";
      refreshPanels();
    } catch (error) {
      failure = /** @type {Error} */ (error).message;
    }
    showStatus();
  }
  const pause = Math.min(LONGEST_PAUSE_SECONDS, ...mainSources().map((source) => source.period_seconds));
  setTimeout(poll, 1000 * (document.hidden ? SHORTEST_PAUSE_SECONDS : Math.max(SHORTEST_PAUSE_SECONDS, pause)));
}

startGpus();
startNodes();
startFit();
startJobs();
byId("partition").addEventListener("change", () => panels.forEach((panel) => panel.refresh()));
setInterval(showStatus, 1000);
poll();
