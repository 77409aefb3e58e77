// What the page's words mean.

import { h } from "./dom.js";

const MEANINGS = {
  usable: "All GPUs but those that are unavailable, reserved or powered down",
  eligible: "The job waits only for resources or for its turn",
  pending: "The job waits to start",
  suspended: "The job is stopped for now, and keeps its GPUs and memory",
  array: "Many tasks of one script. Those that wait share one row.",
  drained: "An admin or a health check has closed the node to new jobs. It is draining while jobs remain.",
  mixed: "The node runs jobs and has CPUs left",
  backfill: "The job starts ahead of larger ones, because it ends before they would start",
  preemption: "A more important job takes the resources of a running one, which is stopped or requeued",
  oversubscription: "The job shares its CPUs with other jobs",
  QOS: "Quality of service: a set of limits and a priority that a job is submitted under",
  unused: "A held GPU that stayed below the site's threshold for the whole window",
  busy: "Over a whole run, a GPU is unused if it never reached the site's threshold, low if its mean was below 20%, and else busy",
  unobserved: "The daemon was not running, or could not read the nodes",
  unmeasured: "A held GPU that counts neither as used nor as unused, such as a young job's. The job's page says why.",
};

/** @param {(keyof typeof MEANINGS)[]} words */
export const glossary = (...words) => h("details.glossary", [
  h("summary", `What the words mean: ${words.join(", ")}`),
  h("dl.facts", words.map((word) => h("div", [h("dt", word), h("dd", MEANINGS[word])]))),
]);
