// What every view has around it: the menu, the caller, the data's age, and what is wrong.

import { addressOf, here } from "../state/address.js";
import { byId, h, show } from "./dom.js";
import { ago, plural } from "./format.js";
import { choice, filters } from "./forms.js";
import { askPartitions } from "./partitions.js";
import { mainSources, session } from "../state/session.js";
import { account, signInForm } from "../views/sign_in.js";

const MENU = { "": "Overview", nodes: "Nodes", jobs: "Jobs", fit: "Find GPUs", history: "History", events: "Events", report: "Report", unused: "Unused GPUs" };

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

/** @param {Source} source @param {string[]} warnings One of them may give the cause already. */
function problemWith({ name, stale, withdrawn, last_success_time, error }, warnings) {
  const problem = !last_success_time ? "has not been read yet" : withdrawn ? "is too old to show" : stale && "is stale";
  return problem && h("p", [h("strong", `The data on ${name} ${problem}.`), error && !warnings.some((one) => one.includes(error)) && ` ${error}`]);
}

/** @param {string[]} warnings */
function banner(warnings) {
  const { failure, wasSignedOut } = session;
  const signedOut = wasSignedOut && h("p", [h("strong", "You have been signed out."), " The daemon no longer takes your token."]);
  if (!failure) return [signedOut, mainSources().map((source) => problemWith(source, warnings))];
  if (failure.isRefusal) return signedOut || h("p", [h("strong", "You are not signed in."), ` The daemon says: ${failure.message}.`]);
  return h("p", [h("strong", "The daemon is unreachable."), ` Any figures below are old. Cause: ${failure.message}.`]);
}

/** They stay at the top of the window. @param {Reply[]} replies Those that the view shows. */
export function showNotices(replies) {
  const warnings = [...new Set(replies.flatMap(({ snapshot }) => snapshot.warnings.map(({ message }) => message)))];
  show(byId("banner"), banner(warnings));
  show(byId("warnings"), warnings.length > 0 && h("details", [
    h("summary", plural(warnings.length, "warning")),
    h("ul", warnings.map((message) => h("li", message))),
  ], { open: "" }));
}

/** A node's panel, and what gets the focus, keep clear of the notices by their height. */
export function startNotices() {
  const notices = byId("notices");
  new ResizeObserver(() => document.documentElement.style.setProperty("--notices", `${notices.offsetHeight}px`)).observe(notices);
}
