// What has happened lately, the latest first.

import { changed } from "../state/address.js";
import { h } from "../parts/dom.js";
import { date } from "../parts/format.js";
import { choice, field, filters } from "../parts/forms.js";
import { listedJobLink, nodeLink, userLink } from "../parts/links.js";
import { answer, none, viewTitle } from "../parts/parts.js";
import { RECENT_PERIODS, timeOf } from "../parts/periods.js";
import { ask } from "../state/queries.js";
import { table } from "../parts/tables.js";

const FIELDS = "cursor,time,kind,message,node.name,job.id,job.user,job.phase,job.submit_time,job.end_time";

/** @type {[string, string][]} */
const KINDS = [
  ["", "any"],
  ["job_submitted", "jobs submitted"],
  ["job_started", "jobs started"],
  ["job_requeued", "jobs requeued"],
  ["job_ended", "jobs ended"],
  ["job_near_limit,job_never_starts,job_gpus_unused", "warnings about jobs"],
  ["node_down,node_drained,node_resumed", "nodes"],
];

/** @typedef {Omit<Api<"Event">, "job" | "node"> & Partial<Pick<Api<"Event">, "job" | "node">>} JobOrNodeEvent */

/** @param {JobOrNodeEvent} event */
const kindOf = ({ kind, job }) =>
  h(kind === "job_ended" ? `span.tag.${job?.phase}` : kind === "node_down" || kind === "gap" ? "span.tag.error" : "span.tag", kind.replaceAll("_", " "));

/** @param {EventsReply} reply @param {string} [after] */
function list({ events, cursor, has_more, covered_since }, after) {
  /** @param {string} label @param {string} [to] @param {boolean} [isThere] */
  const turn = (label, to, isThere) => h("a", label, { href: changed({ page: to }), "aria-disabled": !!isThere && "true", "data-key": label });
  return [
    events.length ? table([
      { title: "Time", cell: ({ time }) => date(time) },
      { title: "Event", cell: kindOf },
      { title: "Of", cell: ({ job, node }) => (job ? listedJobLink(job) : node && nodeLink(node.name)) },
      { title: "User", cell: ({ job }) => job && userLink(job.user) },
      { title: "What happened", isWide: true, cell: ({ message }) => h("bdi", message) },
    ], /** @type {JobOrNodeEvent[]} */ (events), ({ cursor }) => cursor) : none("No event matches."),
    (after || has_more) && h("p.pager", [turn("Latest", "", !after), turn("Earlier", has_more ? cursor : after, !has_more)]),
    !has_more && none(`Events are kept from ${date(covered_since)}.`),
  ];
}

/** @type {View} */
export function events({ query: { kinds, user, account, partition, nodes, since, page } }) {
  const filter = { kinds, users: user, accounts: account, partitions: partition, nodes, since };
  /** @type {import("../state/queries.js").ApiQuery<EventsReply>} */
  const apiQuery = ask("events", { ...filter, newest_first: "true", after: page, fields: FIELDS, page_size: "50" }, { more: () => ({ since: timeOf(since) }) });
  return [
    viewTitle(partition ? `Events in ${partition}` : "Events"),
    h("section", [
      filters("event-form", "Events", [
        choice("Kind", "kinds", KINDS), field("User", "user"), field("Account", "account"), field("Nodes", "nodes", { placeholder: "such as a[01-04]" }),
        choice("Happened", "since", RECENT_PERIODS),
      ]),
      answer(apiQuery, "events", (reply) => list(reply, page)),
    ], { id: "events" }),
  ];
}
