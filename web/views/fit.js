// The form that says where a job starts now, or else when, or why never.

import { facts, h } from "../parts/dom.js";
import { count, date } from "../parts/format.js";
import { choice, field, request } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { limitTable } from "./limits.js";
import { nodeLinks, partitionLink, sentence, userLink } from "../parts/links.js";
import { answer, command, none, section, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { session } from "../state/session.js";
import { Page } from "../parts/tables.js";
import { timeline } from "../parts/timeline.js";

/** The parameters of FindCapacity that an address may hold. The form has the usual ones. */
const PARAMETERS = `gpus gpu_model cpus memory nodes time_limit_seconds user constraint qos account reservation exclude total_gpus tasks
  tasks_per_node cpus_per_task exclusive gpus_per_task cpus_per_gpu memory_per_cpu memory_per_gpu max_nodes node_list gres`.split(/\s+/);

/** @type {Record<string, string | undefined>} */
const HOW = {
  idle: "on idle resources",
  backfill: "by backfill",
  reservation: "in a reservation",
  boot: "after booting",
  oversubscription: "by oversubscription",
  preemption: "by preemption",
};

/** @param {PartitionFit} offer */
const offerCard = (offer) => h("li.offer", [
  facts({
    Partition: partitionLink(offer.name),
    "Should start by": date(offer.expected_start_time),
    How: [HOW[offer.how] ?? offer.how, offer.preemptible && ", can be preempted"],
    Nodes: nodeLinks(offer.nodes),
    Cost: offer.costs.map(({ message }) => message).join(" "),
    "Nodes with room": !offer.expected_start_time && count(offer.matching_nodes),
  }),
  command(offer.command),
], { "data-key": offer.command });

/** @param {string} id @param {string} title @param {PartitionFit[]} places */
function offers(id, title, places) {
  const page = new Page(5, `${id}_page`);
  return places.length > 0 && section(id, title, [
    h("ul", page.slice(places).map(offerCard)),
    page.links(places.length, "offer"),
    none("Put your script's name after the command."),
  ]);
}

/** @param {string} id @param {string} title @param {{message: string, mentions?: Mention[]}[]} items */
function notes(id, title, items) {
  const [all, page] = [[...new Map(items.map((item) => [item.message, item])).values()], new Page(10, `${id}_page`)];
  return all.length > 0 && section(id, title, [h("ul.notes", page.slice(all).map(({ message, mentions }) => h("li", sentence(message, mentions)))), page.links(all.length, "note")]);
}

/** @param {boolean} fits @param {boolean} never @param {boolean} isUnsure */
function titleOf(fits, never, isUnsure) {
  if (fits) return isUnsure ? "It should start now" : "It starts now";
  return never ? "It never starts" : "It would wait";
}

/** @param {FitReply} reply @param {Query} query */
function outcome({ fits, never, explanation, mentions, partitions, nearest, later, blockers, unchecked }, { partition, user }) {
  // Where waiting helps, the rules that shut the job out of other places say little.
  const reasons = blockers.filter(({ message, permanent }) => (never || !permanent) && message !== blockers[0].message);
  const limit = blockers[0]?.limit;
  return [
    section("verdict", [titleOf(fits, never, unchecked.length > 0), user && h("small", ["For user ", userLink(user)])], [
      h(fits ? "p.verdict.yes" : never ? "p.verdict.never" : "p.verdict", sentence(explanation, mentions), { role: "status" }),
      !fits && limit && limitTable([limit]),
    ]),
    offers("offers", "Where", partitions),
    offers("later", "Later", later),
    offers("nearest", "The nearest that starts now", nearest ? [nearest.partition] : []),
    notes("blockers", "Also in the way", reasons),
    notes("unchecked", "Not checked", unchecked.map((message) => ({ message }))),
    !fits && !never && timeline(partition),
  ];
}

/** @param {Query} query */
function form(query) {
  /** @type {[string, string][]} */
  const models = /** @type {GpusReply=} */ (ask("gpus", { partition: query.partition }).reply)?.models.map(({ model }) => [model, model]) ?? [];
  const number = { type: "number", min: "1" };
  const usual = ["gpus", "gpu_model", "cpus", "memory", "nodes", "constraint", "user", "account", "qos"];
  return request("fit-form", [
    field("GPUs per node", "gpus", { ...number, min: "0", required: !query.total_gpus && !query.gres && "", value: query.total_gpus || query.gres ? "" : "1" }),
    choice("Model", "gpu_model", [["", "any"], ...models]),
    field("CPUs per node", "cpus", { ...number, placeholder: "1" }),
    field("Memory per node", "memory", { placeholder: "such as 200G" }),
    field("Nodes", "nodes", { ...number, placeholder: "1" }),
    field("Hours", "hours", { ...number, min: "0", step: "any", placeholder: "default" }),
    field("Features", "constraint", { placeholder: "a&(b|c)" }),
    field("User", "user", { placeholder: "anyone", value: session.status?.caller.user }),
    field("Account", "account", { placeholder: "any" }),
    field("QOS", "qos", { placeholder: "any" }),
    PARAMETERS.filter((name) => query[name] && !usual.includes(name)).map((name) => field(name.replaceAll("_", " "), name)),
    h("button.primary", "Find room"),
  ]);
}

/** @type {View} */
export function fit({ query }) {
  /** @type {Query} */
  const asked = Object.fromEntries(PARAMETERS.map((name) => [name, query[name]]));
  if (query.hours) asked.time_limit_seconds = `${Math.round(Number(query.hours) * 3600)}`;
  /** @type {import("../state/queries.js").ApiQuery<FitReply> | false} */
  const apiQuery = Object.values(asked).some(Boolean) &&
    ask("fit", { ...asked, user: query.user ?? session.status?.caller.user, partition: query.partition });
  return [
    viewTitle(query.partition ? `Where does my job fit in ${query.partition}?` : "Where does my job fit?"),
    h("section", [form(query), !query.user && !session.status?.caller.user && none("Name a user to have their access and limits checked.")], { id: "request" }),
    apiQuery && (apiQuery.reply ? outcome(apiQuery.reply, query) : h("section", answer(apiQuery, "offers", () => ""), { id: "verdict" })),
    glossary("backfill", "preemption", "oversubscription", "QOS"),
  ];
}
