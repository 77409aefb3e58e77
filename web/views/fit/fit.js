// Where a job or a script starts now, or else when, or why never.

import { facts, h } from "../../parts/dom.js";
import { count, date } from "../../parts/format.js";
import { glossary } from "../../parts/glossary.js";
import { jobForm, requestOf } from "./form.js";
import { limitTable } from "../limits.js";
import { nodeLinks, partitionLink, sentence, userLink } from "../../parts/links.js";
import { answer, command, none, section, viewTitle } from "../../parts/parts.js";
import { ask } from "../../state/queries.js";
import { scriptBox } from "./script.js";
import { startRange } from "../../parts/starts.js";
import { Page } from "../../parts/tables.js";
import { timeline } from "../../parts/timeline.js";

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
    "Should start": startRange(offer.start_estimate),
    "Last task should end by": date(offer.last_task_end_time),
    How: [HOW[offer.how] ?? offer.how, offer.preemptible && ", can be preempted"],
    Nodes: nodeLinks(offer.nodes),
    Cost: offer.costs.map(({ message }) => message).join(" "),
    "Nodes with room": !offer.expected_start_time && count(offer.matching_nodes),
  }),
  command(offer.command),
], { "data-key": offer.command });

/** @param {Query} request */
function howToSubmit({ script, script_name }) {
  if (script_name) return "Run it in the script's folder.";
  return script ? "Put your script's name after the command."
    : "Put your script's name after the command. If that has #SBATCH lines, paste it above first: sbatch may refuse these flags beside them.";
}

/** @param {string} id @param {string} title @param {PartitionFit[]} places @param {Query} request */
function offers(id, title, places, request) {
  const page = new Page(5, `${id}_page`);
  return places.length > 0 &&
    section(id, title, [h("ul", page.slice(places).map(offerCard)), page.links(places.length, "offer"), none(howToSubmit(request))]);
}

/** @param {string} id @param {string} title @param {{message: string, mentions?: Mention[]}[]} items */
function notes(id, title, items) {
  const [all, page] = [[...new Map(items.map((item) => [item.message, item])).values()], new Page(10, `${id}_page`)];
  return all.length > 0 && section(id, title, [h("ul.notes", page.slice(all).map(({ message, mentions }) => h("li", sentence(message, mentions)))), page.links(all.length, "note")]);
}

/** Whether the form overrides a script. What the daemon then judges "as written" is the two together. @param {Query} request */
const changesScript = ({ script, script_name, user, ...fields }) => !!script && Object.values(fields).some(Boolean);

/** @param {FitReply} reply @param {boolean} isChanged */
function titleOf({ fits, never, as_written, unchecked }, isChanged) {
  if (!fits) return never ? "It never starts" : "It would wait";
  const how = as_written === undefined ? "" : isChanged ? ", with your changes" : as_written ? ", as written" : ", but not as written";
  return `It ${unchecked.length ? "should start" : "starts"} now${how}`;
}

/** The GPUs that it waits for. Only the answer says which those of a script are. @param {FitReply} reply @param {Query} request */
const awaitedGpus = ({ later: [first] }, { script, partition, gpu_model }) =>
  ({ partition: partition ?? first?.name, gpu_model: gpu_model ?? (script && first?.gpu_model) });

/** @param {FitReply} reply @param {Query} request */
function outcome(reply, request) {
  const { fits, never, partitions, nearest, later, blockers, unchecked, notices } = reply;
  // Where waiting helps, the rules that shut the job out of other places say little.
  const reasons = blockers.filter(({ message, permanent }) => (never || !permanent) && message !== blockers[0].message);
  const limit = blockers[0]?.limit;
  const isChanged = changesScript(request);
  const { text, mentions } = (isChanged && reply.verdict) || { text: reply.explanation, mentions: reply.mentions };
  const mood = fits && reply.as_written !== false ? ".yes" : never ? ".never" : "";
  return [
    section("verdict", [titleOf(reply, isChanged), request.user && h("small", ["For user ", userLink(request.user)])], [
      h(`p.verdict${mood}`, sentence(text, mentions), { role: "status" }),
      reply.changed_flags.length > 0 && h("p", [`What ${isChanged ? "else " : ""}must change for it to start now: `, reply.changed_flags.map((flag) => [h("code.flag", flag), " "])], { id: "changes" }),
      !fits && limit && limitTable([limit]),
    ]),
    notes("script-notes", "In the script", notices.map((message) => ({ message }))),
    offers("offers", "Where", partitions, request),
    offers("later", "Later", later, request),
    offers("nearest", "The nearest that starts now", nearest ? [nearest.partition] : [], request),
    notes("blockers", "Also in the way", reasons),
    notes("unchecked", "Not checked", unchecked.map((message) => ({ message }))),
    !fits && !never && timeline(awaitedGpus(reply, request)),
  ];
}

/** @type {View} */
export function fit({ query }) {
  const request = requestOf(query);
  /** @type {import("../../state/queries.js").ApiQuery<FitReply>} */
  const apiQuery = ask("fit", request);
  return [
    viewTitle(query.partition ? `Where does my job fit in ${query.partition}?` : "Where does my job fit?"),
    h("section", [
      scriptBox(query),
      h("h3", query.script ? "Change what it asks for" : "Or describe the job"),
      jobForm(query),
      !request.user && none("Name a user to have their access and limits checked."),
    ], { id: "request" }),
    apiQuery.reply ? outcome(apiQuery.reply, request) : h("section", answer(apiQuery, "offers", () => ""), { id: "verdict" }),
    glossary("backfill", "preemption", "oversubscription", "QOS"),
  ];
}
