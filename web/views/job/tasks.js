// The tasks of an array, or the components of a heterogeneous job.

import { changed } from "../../state/address.js";
import { facts, h, joined } from "../../parts/dom.js";
import { count } from "../../parts/format.js";
import { choice, filters } from "../../parts/forms.js";
import { COLUMNS, jobTable, unsortable } from "../../parts/job_table.js";
import { jobLink, link } from "../../parts/links.js";
import { answer, command, section } from "../../parts/parts.js";
import { Page } from "../../parts/tables.js";

const MOST_LINKS = 30;
const UNSUCCESSFUL = "failed,cancelled";
const { id, state, gpus, use, time, place, log } = COLUMNS;

/** The first few of a list such as "0,3-5,10-20:5". @param {string} list @param {number} most */
function firstTasks(list, most) {
  const tasks = [];
  for (const item of list.split(",", most)) {
    const [first, last = first, step = 1] = item.split(/[-:]/).map(Number);
    for (let task = first; task <= last && tasks.length < most; task += step) tasks.push(task);
  }
  return tasks;
}

/** @param {Job} job */
function failedTasks({ id, failed_task_ids }) {
  if (failed_task_ids === undefined) return undefined;
  const tasks = firstTasks(failed_task_ids, MOST_LINKS + 1);
  return [
    h("p", [
      "Did not succeed: ",
      joined([...tasks.slice(0, MOST_LINKS).map((task) => jobLink(`${id}_${task}`)), tasks.length > MOST_LINKS && link(changed({ phase: UNSUCCESSFUL }), "and more")]),
    ], { id: "failed-tasks" }),
    h("details", [h("summary", "The flag that submits those again"), command(`--array=${failed_task_ids}`)]),
  ];
}

/** @param {Job} job @param {(parameters: Query) => import("../../state/queries.js").ApiQuery<JobReply>} askMembers @param {string} [phase] */
export function tasks(job, askMembers, phase) {
  const page = new Page(25, "members_page");
  const counts = Object.entries(job.member_counts).sort().map(([name, n]) => link(changed({ phase: name.toLowerCase() }), `${count(n)} ${name.toLowerCase()}`));
  const apiQuery = askMembers({ member_phase: phase, member_skip: `${page.skip}`, member_page_size: `${page.size}` });
  const title = job.array_tasks === undefined ? "Components" : "Tasks";
  return section("members", title, [
    facts({ [title]: joined(counts) }),
    failedTasks(job),
    filters("members-form", title, choice("State", "phase", [
      ["", "any"], [UNSUCCESSFUL, "failed or cancelled"], ["failed", "failed"], ["succeeded", "succeeded"], ["running", "running"], ["pending", "pending"],
    ])),
    answer(apiQuery, "jobs", (reply) =>
      jobTable(unsortable([id, state, gpus, use, time, place, log]), { jobs: reply.job.members, total_size: reply.job.total_members ?? 0 }, page)),
  ]);
}
