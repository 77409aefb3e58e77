// One job: why it waits, what it holds and uses, and how it ended.
//
// A refresh must cause no lookup. So the job is asked for again only while the snapshot will have it,
// and its detail only when its state has changed or the reader asks.

import { addressOf } from "../../state/address.js";
import { facts, h, onPress } from "../../parts/dom.js";
import { date, plural } from "../../parts/format.js";
import { glossary } from "../../parts/glossary.js";
import { gpuUse } from "../gpu_use.js";
import { badge } from "../../parts/job_table.js";
import { limitTable } from "../limits.js";
import { link, sentence } from "../../parts/links.js";
import { answer, command, loading, section, viewTitle } from "../../parts/parts.js";
import { placesAndSteps } from "./places.js";
import { ask, askAgain } from "../../state/queries.js";
import { findings, runs, usage } from "./runs.js";
import { priority, startRange } from "../../parts/starts.js";
import { summary } from "./summary.js";
import { tasks } from "./tasks.js";

/** @typedef {import("../../state/queries.js").ApiQuery<JobReply>} JobQuery */

/** @type {AskOptions<JobReply>} */
const FOLLOWING = { source: "jobs", isSettled: (reply) => !reply || !!reply.job.has_left_queue };

/** @param {string} id @param {string} title @param {Job} job @param {Content} [more] */
function why(id, title, { explanation, mentions, advice, advice_is_command, advice_description, blocker }, more) {
  return (explanation || advice) && section(id, title, [
    explanation && h(blocker?.permanent ? "p.verdict.never" : "p.verdict", sentence(explanation, mentions)),
    blocker?.limit && limitTable([blocker.limit]),
    more,
    advice && h("div.advice", advice_is_command ? [h("p", advice_description), command(advice)] : h("p", advice)),
  ]);
}

/** @param {JobQuery} apiQuery @param {Content} [words] */
const askButton = ({ request }, words) =>
  h("p.muted", [words, h("button", "Ask Slurm again", { type: "button", "data-action": "look-up", "aria-disabled": !!request && "true" })]);

/** @param {Job} job @param {JobQuery} detail */
const lookedUp = (job, detail) => section("places", job.nodes.length ? `On ${plural(job.nodes.length, "node")}` : "From Slurm", [
  job.nodes.length > 0 && placesAndSteps(detail.reply?.job.nodes.join() === job.nodes.join() ? detail.reply.job : job),
  detail.reply?.job.priority_factors && h("div", priority(detail.reply.job.priority_factors), { id: "priority" }),
  detail.request && loading(detail.began, job.nodes.length ? "Asking Slurm for its steps and its share of each node" : "Asking Slurm for its priority"),
  detail.error && answer(detail, "steps", () => ""),
  askButton(detail, detail.reply && !detail.request && `Slurm was asked at ${date(new Date(detail.began).toISOString())}. `),
]);

/** @type {View} */
export function job({ name, query: { at, phase } }) {
  const route = `jobs/${encodeURIComponent(name)}`;
  const whole = { at, member_page_size: "1" };
  const apiQuery = ask(route, whole, FOLLOWING);
  const found = apiQuery.reply?.job;
  const title = viewTitle([`Job ${name} `, found && [h("bdi", found.name), " ", badge(found)]]);
  if (!found) {
    return [title, h("section", apiQuery.error
      ? [answer(apiQuery, "jobs", () => ""), askButton(apiQuery)]
      : [loading(apiQuery.began, "Asking Slurm for the job"), h("p", link(addressOf("jobs"), "Stop, and go to the list"))], { id: "job" })];
  }
  /** @type {AskOptions<JobReply>} */
  const once = { key: `${found.state} ${found.restart_count}`, isSettled: () => true };
  const detail = ask(route, { ...whole, detail: "true" }, once);
  const inDetail = detail.reply?.job;
  // Only accounting has the tasks that ended before the daemon's history begins.
  const lacksTasks = inDetail && (inDetail.array_tasks ?? 0) > (found.array_tasks ?? 0);
  const waiting = found.first_waiting;
  return [
    title,
    why("why", found.phase === "PENDING" ? "Why it waits" : "Why", found),
    waiting && why("why-rest", "Why the rest waits", waiting, facts({ "The next should start": startRange(waiting.start_estimate) })),
    findings(found),
    section("job", "The job", summary({ ...found, cancelled_by: found.cancelled_by ?? inDetail?.cancelled_by })),
    usage(found),
    found.gpu_usage && gpuUse(found.gpu_usage),
    found.members.length > 0 && tasks(lacksTasks ? inDetail : found,
      (page) => (lacksTasks ? ask(route, { at, ...page, detail: "true" }, once) : ask(route, { at, ...page }, FOLLOWING)), phase),
    runs(found),
    lookedUp(found, detail),
    glossary("eligible", "QOS", "preemption", "array", "unused"),
  ];
}

/** @param {() => void} draw */
export function startJob(draw) {
  onPress("look-up", (button) => {
    if (button.ariaDisabled !== "true") askAgain("jobs/", { max_age_seconds: "0" });
    draw();
  });
}
