// What every view has around it: the menu, the caller, the data's age, and what is wrong.

import { addressOf, here } from "../state/address.js";
import { byId, h, show } from "./dom.js";
import { ago, plural } from "./format.js";
import { choice, filters } from "./forms.js";
import { askPartitions } from "./partitions.js";
import { mainSources, session } from "../state/session.js";
import { account, signInForm } from "../views/sign_in.js";

const MENU = { "": "Overview", nodes: "Nodes", jobs: "Jobs", fit: "Find GPUs", history: "History", unused: "Unused GPUs" };

function partitionChoice() {
  /** @type {[string, string][]} */
  const names = askPartitions().reply?.partitions.map(({ name }) => [name, name]) ?? [];
  return (names.length > 0 || !!here().query.partition) &&
    filters("partition-form", "Partition", choice("Partition", "partition", [["", "all"], ...names]));
}

export function showHeader() {
  const { view, name, query } = here();
  const { status } = session;
  const collected = status?.snapshot.collected_at;
  show(byId("header"), [
    h("h1", [h("img", "", { src: "web/icon.svg", alt: "", width: "20", height: "20" }), "slurmlens ", h("span.muted", status?.cluster_name)]),
    h("nav", Object.entries(MENU).map(([one, label]) => h("a", label, {
      href: addressOf(one, "", { partition: query.partition }), "aria-current": one === view && (name ? "true" : "page"),
    })), { "aria-label": "Views" }),
    !(view === "jobs" && name) && partitionChoice(),
    h("span.muted", collected && `Read from Slurm ${ago(collected)}`, { id: "age" }),
    account(),
    signInForm(),
  ]);
  show(byId("versions"), status && [`slurmlens ${status.version}`, status.slurm_version && `, Slurm ${status.slurm_version}`]);
}

/** @param {Source} source */
function problemWith({ name, stale, withdrawn, last_success_time, error }) {
  const problem = !last_success_time ? "has not been read yet" : withdrawn ? "is too old to show" : stale && "is stale";
  return problem && h("p", [h("strong", `The data on ${name} ${problem}.`), error && ` ${error}`]);
}

function banner() {
  const { failure } = session;
  if (!failure) return mainSources().map(problemWith);
  const refuses = failure.status === 401 || failure.status === 403;
  return h("p", refuses
    ? [h("strong", "You are not signed in."), ` The daemon says: ${failure.message}.`]
    : [h("strong", "The daemon is unreachable."), ` Any figures below are old. Cause: ${failure.message}.`]);
}

/** They stay at the top of the window. @param {Reply[]} replies Those that the view shows. */
export function showNotices(replies) {
  const warnings = [...new Set(replies.flatMap(({ snapshot }) => snapshot.warnings.map(({ message }) => message)))];
  show(byId("banner"), banner());
  show(byId("warnings"), warnings.length > 0 && h("details", [
    h("summary", plural(warnings.length, "warning")),
    h("ul", warnings.map((message) => h("li", message))),
  ], { open: "" }));
  // What gets the focus is not to be scrolled behind them.
  document.documentElement.style.setProperty("--notices", `${byId("notices").offsetHeight}px`);
}
