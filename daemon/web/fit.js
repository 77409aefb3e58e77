// The form that says where a job starts now, or else when, or why never.

import { byId, fieldsOf, h, table } from "./dom.js";
import { count, date, some, withDates } from "./format.js";
import { Panel, chosenPartition, get } from "./panel.js";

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
const terms = ({ how, preemptible }) => [HOW[how] ?? how, preemptible && "can be preempted"].filter(Boolean).join(", ");

/** @param {string} title @param {PartitionFit[]} places */
const offers = (title, places) => places.length > 0 && h("div.scroll.offers", table(
  [title, "Tightest fit", "#Nodes with room", "How", "Command"],
  places.map((offer) =>
    [h("strong", offer.name), some(offer.nodes), count(offer.matching_nodes), terms(offer), h("code", offer.command)]),
));

/** @param {PartitionFit[]} places */
const estimates = (places) => places.length > 0 && h("div.scroll.later", table(
  ["Later", "Estimated start", "Nodes", "How", "Command"],
  places.map((offer) =>
    [h("strong", offer.name), date(offer.expected_start_time), some(offer.nodes), terms(offer), h("code", offer.command)]),
));

/** @param {string} kind @param {string} title @param {string[]} items */
const notes = (kind, title, items) => items.length > 0 &&
  h(`div.notes.${kind}`, [h("p.muted", title), h("ul.scroll.short", [...new Set(items)].map((item) => h("li", withDates(item))))]);

/** @param {FitReply} reply */
function fit({ fits, never, explanation, partitions, nearest, later, blockers, unchecked }) {
  // Where waiting helps, the rules that shut the job out of other places say little.
  const reasons = blockers.filter(({ message, permanent }) => (never || !permanent) && !explanation.includes(message));
  return [
    h(fits ? "p.verdict.yes" : never ? "p.verdict.never" : "p.verdict", withDates(explanation)),
    offers("Partition", partitions),
    notes("blockers", "Also in the way", reasons.map(({ message }) => message)),
    estimates(later),
    offers("Nearest fit", nearest ? [nearest.partition] : []),
    notes("unchecked", "Not checked", unchecked),
  ];
}

export function startFit() {
  /** As last submitted, so that a refresh ignores what is half typed.
   * @type {Record<string, string> | undefined} */
  let request;
  const panel = new Panel(() => request && get("fit", { ...request, partition: chosenPartition() }), { fit });
  byId("fit-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const { hours, ...fields } = fieldsOf(byId("fit-form"));
    request = { ...fields, time_limit_seconds: hours && `${Math.round(Number(hours) * 3600)}` };
    panel.refresh();
  });
}
