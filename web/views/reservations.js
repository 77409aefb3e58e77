// The nodes that are kept for some users, or for maintenance.

import { h, joined } from "../parts/dom.js";
import { count, date } from "../parts/format.js";
import { nodeLinks, userLink } from "../parts/links.js";
import { answer, none, section } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { Page, table } from "../parts/tables.js";

/** @param {Reservation} reservation */
function owners({ users, accounts, groups }) {
  /** @param {string[]} names @param {(name: string) => Content} named */
  const signed = (names, named) => names.map((name) => (name.startsWith("-") ? ["not ", named(name.slice(1))] : named(name)));
  return joined([...signed(users, userLink), ...signed(accounts, (name) => `account ${name}`), ...signed(groups, (name) => `group ${name}`)]);
}

/** @param {Reservation[]} list */
export const reservationTable = (list) => table([
  {
    title: "Reservation",
    cell: ({ name, active, flags }) => [name, [active && "now", flags.includes("MAINT") && "maintenance"].map((tag) => tag && [" ", h("span.tag", tag)])],
  },
  { title: "Begins", cell: ({ start_time }) => date(start_time) },
  { title: "Ends", cell: ({ end_time }) => date(end_time) ?? "never" },
  { title: "GPUs", cell: ({ gpus, gpu_models }) => [count(gpus), h("span.muted", ` ${gpu_models.join(", ")}`)] },
  { title: "Nodes", cell: ({ nodes }) => nodeLinks(nodes) },
  { title: "For", cell: owners },
], list, ({ name }) => name);

/** They change seldom, and their lists of nodes are long. @param {string} [user]
 * @returns {import("../state/queries.js").ApiQuery<ReservationsReply>} */
export const askReservations = (user) => ask("reservations", { user }, { source: "layout" });

/** With `user`, only those that the user may submit to. @param {string} [user] */
export function reservations(user) {
  const page = new Page(10, "reservations_page");
  return section("reservations", user ? "Reservations to submit to" : "Reservations in the cluster", answer(askReservations(user), "reservations", (reply) => {
    const list = reply.reservations.filter(({ usable }) => !user || usable !== false)
      .sort((a, b) => Date.parse(a.start_time ?? "") - Date.parse(b.start_time ?? ""));
    return list.length ? [reservationTable(page.slice(list)), page.links(list.length, "reservation")] : none("There is none.");
  }));
}
