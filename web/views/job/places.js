// What a job holds on each node, and its steps.

import { h, joined } from "../../parts/dom.js";
import { bytes, count, date } from "../../parts/format.js";
import { jobLink, nodeLink, nodeLinks } from "../../parts/links.js";
import { Page, table } from "../../parts/tables.js";

/** @param {Job} job */
export function placesAndSteps({ roles, steps }) {
  const replicas = roles.flatMap(({ name, replicas }) => replicas.flatMap((replica) => (replica.node ? { ...replica, node: replica.node, role: name } : [])));
  const [replicaPage, stepPage] = [new Page(25, "nodes_page"), new Page(25, "steps_page")];
  return [
    replicas.length > 0 && table([
      { title: "Node", cell: ({ node }) => nodeLink(node) },
      { title: "Job", cell: ({ job_id }) => jobLink(job_id) },
      { title: "Role", cell: ({ role, id }) => h("bdi", `${role} ${id}`) },
      { title: "CPUs", isNumber: true, cell: ({ cpus }) => count(cpus) },
      { title: "Memory", isNumber: true, cell: ({ memory_bytes }) => bytes(memory_bytes) },
      { title: "GPUs", isNumber: true, cell: ({ gpus }) => count(gpus) },
      { title: "GPU indices", cell: ({ gpu_indices }) => joined(gpu_indices.map(String)) },
    ], replicaPage.slice(replicas), ({ job_id, node }) => `${job_id} ${node}`),
    replicaPage.links(replicas.length, "row"),
    steps.length > 0 && h("div.steps", table([
      { title: "Step", cell: ({ id }) => id },
      { title: "Name", cell: ({ name }) => h("bdi", name) },
      { title: "State", cell: ({ state }) => state },
      { title: "Nodes", cell: ({ nodes }) => nodeLinks(nodes) },
      { title: "Started", cell: ({ start_time }) => date(start_time) },
      { title: "Exit", cell: ({ exit_text }) => exit_text },
    ], stepPage.slice(steps), ({ id }) => id)),
    stepPage.links(steps.length, "step"),
  ];
}
