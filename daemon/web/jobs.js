// The job search, and the description of one job.

import { byId, facts, fieldsOf, h, link, onPress, table } from "./dom.js";
import { bytes, count, date, duration, plural, some, withDates } from "./format.js";
import { Panel, chosenPartition, get } from "./panel.js";

const MOST_ROWS = 100;
const JOB_ID = /^\d+([_+]\d+)?$/;

/** @param {{phase: string, state?: string}} job */
const badge = ({ phase, state = phase }) => h(`span.tag.${phase}`, state);

/** @param {Job} job */
const gpusOf = (job) => [count(job.gpus), !!job.gpus && h("span.muted", ` ${job.gpu_models.join(", ")}`)];

/** @param {JobsReply} reply */
function jobs({ jobs, total_size }) {
  if (!jobs.length) return h("p.muted", "No job matches.");
  return [
    table(["Job", "Name", "User", "Partition", "State", "GPUs", "Where, or why it waits"], jobs.map((job) => [
      link("job", job.id, job.array_task_ids ? `${job.id}_[${job.array_task_ids}]` : job.id),
      h("bdi", job.name), job.user, job.partitions.join(", "), badge(job), gpusOf(job),
      job.phase === "PENDING" ? h("span.muted", withDates(job.explanation) ?? job.reason) : some(job.nodes),
    ])),
    total_size > jobs.length && h("p.muted", `The first ${jobs.length} of ${plural(total_size, "job")}. Search to narrow them.`),
  ];
}

/** @param {Job} job */
function replicas({ roles }) {
  const rows = roles.flatMap(({ name, replicas }) => replicas.map((replica) => [
    h("bdi", name), count(replica.id), badge(replica), replica.node, count(replica.cpus),
    bytes(replica.memory_bytes), count(replica.gpus), replica.gpu_indices.join(", "),
  ]));
  return rows.length > 0 && h("div.scroll.short", [
    table(["Role", "#Replica", "Phase", "Node", "#CPUs", "#Memory", "#GPUs", "GPU indices"], rows.slice(0, MOST_ROWS)),
    rows.length > MOST_ROWS && h("p.muted", `The first ${MOST_ROWS} of ${plural(rows.length, "replica")}.`),
  ]);
}

/** @param {string} text A command, or else a sentence. */
const advice = (text) => h("p.advice", text.startsWith("scontrol ") ? ["To start it now: ", h("code", text)] : text);

/** @param {JobReply} reply */
const job = ({ job }) => h("div.details", [
  h("h3", [`Job ${job.id} `, h("bdi", job.name), " ", badge(job), link("job", "", "Close")]),
  job.explanation && h("p.verdict", withDates(job.explanation)),
  job.advice && advice(job.advice),
  facts({
    User: job.user,
    Account: job.account,
    QOS: job.qos,
    Partition: job.partitions.join(", "),
    Reservation: job.reservation,
    GPUs: gpusOf(job),
    CPUs: count(job.cpus),
    Memory: bytes(job.memory_bytes),
    Nodes: some(job.nodes, 16),
    Members: Object.entries(job.member_counts).map(([phase, n]) => `${count(n)} ${phase.toLowerCase()}`).sort().join(", "),
    Dependency: job.dependency,
    Submitted: date(job.submit_time),
    "Expected to start": date(job.expected_start_time),
    Started: date(job.start_time),
    "Ends by": date(job.expected_end_time),
    Preemptible: job.preemptible !== undefined && (job.preemptible ? "yes" : "no"),
    Ended: date(job.end_time),
    "Time limit": job.time_limit_seconds !== undefined && duration(job.time_limit_seconds),
    "Exit code": job.exit_code?.toString(),
    Signal: job.signal ? `${job.signal}` : undefined,
    Command: job.command,
    Directory: job.work_dir,
    Output: job.stdout_path,
    Steps: some(job.steps.map(({ id, name, state }) => `${id} ${name} (${state})`), 16),
  }),
  replicas(job),
]);

/** A user's jobs, or else the jobs of that name. @param {Record<string, string>} search */
async function find({ text, phase }) {
  const filters = { phase, partition: chosenPartition(), page_size: `${MOST_ROWS}` };
  /** @type {JobsReply} */
  const reply = await get("jobs", { ...filters, user: text });
  return reply.total_size || !text ? reply : get("jobs", { ...filters, name: text });
}

export function startJobs() {
  const form = /** @type {HTMLFormElement} */ (byId("job-form"));
  let search = fieldsOf(form);
  let opened = "";
  const list = new Panel(() => find(search), { jobs });
  const description = new Panel(() => (opened ? get(`jobs/${encodeURIComponent(opened)}`, { detail: "true" }) : undefined), { job });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search = fieldsOf(form);
    opened = JOB_ID.test(search.text) ? search.text : "";
    if (opened) search.text = "";
    list.refresh();
    description.refresh();
  });
  form.phase.addEventListener("change", () => form.requestSubmit());
  onPress("user", (name) => {
    form.text.value = name;
    form.text.focus({ preventScroll: true });
    form.requestSubmit();
    byId("job-section").scrollIntoView();
  });
  onPress("job", async (id) => {
    opened = id;
    await description.refresh();
    (id ? byId("job") : form.text).focus();
  });
}
