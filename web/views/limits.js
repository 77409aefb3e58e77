// Limits, as bars of what is used.

import { h } from "../parts/dom.js";
import { bytes, count, duration } from "../parts/format.js";
import { partitionLink, partitionLinks } from "../parts/links.js";
import { meter } from "../parts/parts.js";
import { table } from "../parts/tables.js";

/** @type {Record<string, string | undefined>} */
const RESOURCES = { "gres/gpu": "GPUs", cpu: "CPUs", mem: "Memory", node: "Nodes", jobs: "Jobs", time: "Time", billing: "Billing" };

/** @param {Limit} limit */
const resourceOf = ({ resource }) => RESOURCES[resource] ?? resource.replace(/^gres\/gpu:(.*)/, "$1 GPUs");

/** @param {number} value @param {Limit} limit */
const amount = (value, { unit }) =>
  (unit === "bytes" ? bytes(value) : unit === "seconds" ? duration(value) : `${count(value)}${unit === "minutes" ? " minutes" : ""}`);

/** @param {Limit} limit */
const setBy = ({ scope, name, user, partitions, qos }) => (scope === "partition" ? ["Partition ", partitionLink(name)] : [
  scope === "qos" ? `QOS ${name}` : user ? `The user, in account ${name}` : `Account ${name}`,
  qos && `, under QOS ${qos}`,
  partitions.length > 0 && [", in ", partitionLinks(partitions)],
]);

/** @param {Limit} limit */
function use(limit) {
  const all = amount(limit.limit, limit);
  if (limit.used === undefined) return `${limit.rule.startsWith("Min") ? "at least" : "at most"} ${all}`;
  const [words, isReached] = [`${amount(limit.used, limit)} of ${all}`, limit.used >= limit.limit];
  return [words, isReached && h("strong.error", " reached"), meter(isReached ? 1 : limit.used / limit.limit, words, isReached)];
}

/** @param {Limit[]} limits */
export const limitTable = (limits) => table([
  { title: "Limit on", cell: (limit) => [resourceOf(limit), h("small", limit.rule)] },
  { title: "Set by", cell: setBy },
  { title: "Used", isWide: true, cell: use },
], limits, ({ scope, name, rule, resource }) => [scope, name, rule, resource].join(" "));
