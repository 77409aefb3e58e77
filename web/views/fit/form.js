// The form that describes a job, and the request that it stands for.

import { h } from "../../parts/dom.js";
import { choice, field, filters, linkedField, numberField } from "../../parts/forms.js";
import { modelChoice } from "../../parts/models.js";
import { session } from "../../state/session.js";

const USUAL = ["gpus", "gpu_model", "nodes", "cpus", "memory", "time", "user"];
const FURTHER = ["total_gpus", "tasks", "tasks_per_node", "cpus_per_task", "memory_per_cpu", "exclusive", "constraint", "reservation", "account", "qos"];
/** The other parameters of FindCapacity have a field only while the address holds them. */
const RARE = `exclude node_list max_nodes gres gres_flags gpus_per_task cpus_per_gpu memory_per_gpu all_memory array licenses hint tmp segment
  threads_per_core tasks_per_core tasks_per_gpu tasks_per_socket oversubscribe min_time_seconds options`.split(/\s+/);

/** Without any of these, the job has one GPU. @param {Query} query */
const namesGpus = (query) => ["script", "options", "total_gpus", "gres", "gpus_per_task", "tasks_per_gpu"].some((name) => query[name]);

/** An address may also give it as `hours` or in seconds. @param {Query} query */
const timeOf = ({ time, hours, time_limit_seconds }) => time ?? (hours && `${hours}h`) ?? (time_limit_seconds && `${time_limit_seconds}s`);

/** @param {Query} query @returns {Query} */
export const requestOf = (query) => ({
  ...Object.fromEntries(["script", "script_name", "partition", ...USUAL, ...FURTHER, ...RARE].map((name) => [name, query[name]])),
  gpus: query.gpus ?? (namesGpus(query) ? undefined : "1"),
  time: timeOf(query),
  user: query.user ?? session.status?.caller.user,
});

/** An empty field shows what it stands for. @param {Query} query */
export function jobForm(query) {
  const unset = (/** @type {string} */ placeholder) => ({ placeholder: query.script ? "as the script" : placeholder });
  return filters("fit-form", "The job", [
    numberField("GPUs per node", "gpus", unset(namesGpus(query) ? "any" : "1")),
    modelChoice(query.partition, unset("any").placeholder),
    numberField("Nodes", "nodes", unset(query.tasks || query.total_gpus ? "as needed" : "1")),
    numberField("CPUs per node", "cpus", unset("default")),
    field("Memory per node", "memory", unset("such as 200G")),
    field("Time limit", "time", { ...unset("12:00:00 or 2d"), value: timeOf(query) }),
    field("User", "user", { placeholder: session.status?.caller.user ?? "anyone" }),
    ["hours", "time_limit_seconds"].map((name) => h("input", "", { type: "hidden", name, "data-key": name })),
    h("details", [h("summary", "Tasks, whole nodes, reservations and more"), h("div.fields", [
      numberField("GPUs in all", "total_gpus", unset("")),
      numberField("Tasks", "tasks", unset("")),
      numberField("Tasks per node", "tasks_per_node", unset("")),
      numberField("CPUs per task", "cpus_per_task", unset("")),
      field("Memory per CPU", "memory_per_cpu", unset("such as 4G")),
      choice("Whole nodes", "exclusive", [["", unset("no").placeholder], ["true", "yes"]]),
      field("Features", "constraint", unset("a&(b|c)")),
      field("Reservation", "reservation", unset("any")),
      field("Account", "account", unset("any")),
      field("QOS", "qos", unset("any")),
      RARE.map((name) => linkedField(name.replaceAll("_", " ").replace(/[cg]pu|^./g, (start) => start.toUpperCase()), name)),
    ])], { open: [...FURTHER, ...RARE].some((name) => query[name]) && "" }),
  ]);
}
