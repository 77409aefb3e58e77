// Draws the view that the address names, and again whenever the address, an answer or the status changes.

import { addressOf, here } from "./state/address.js";
import { byId, h, show } from "./parts/dom.js";
import { fit } from "./views/fit.js";
import { resetForms, startForms } from "./parts/forms.js";
import { unused } from "./views/gpu_use.js";
import { showHeader, showNotices } from "./parts/header.js";
import { job, startJob } from "./views/job.js";
import { finishedJobs, jobs } from "./views/jobs.js";
import { link } from "./parts/links.js";
import { startNode } from "./views/node.js";
import { focusTile, nodes, startNodes } from "./views/nodes.js";
import { overview } from "./views/overview.js";
import { loading, startCopying, viewTitle } from "./parts/parts.js";
import { forgetAnswers, refresh, replies, whenAnswered, whileAsking } from "./state/queries.js";
import { mainSources, readStatus, session } from "./state/session.js";
import { startSignIn } from "./views/sign_in.js";
import { user } from "./views/user.js";

const LONGEST_PAUSE_SECONDS = 5;
const SHORTEST_PAUSE_SECONDS = 1;

/** By the address's view, with a slash if a name follows. @type {Map<string, View>} */
const VIEWS = new Map([
  ["", overview], ["nodes", nodes], ["nodes/", nodes], ["jobs", jobs], ["jobs/", job], ["users/", user],
  ["fit", fit], ["history", finishedJobs], ["unused", unused],
]);

/** @type {View} */
const unknown = () => [viewTitle("There is no such view"), h("p", link(addressOf(""), "Go to the overview"))];

const opened = Date.now();
/** Where the reader left this view. It is scrolled to when the answers have made it long enough. */
let scrollToRestore = 0;

function draw() {
  const { status, failure } = session;
  if (!status && !failure) return show(byId("view"), loading(opened, "Asking the daemon"));
  const address = here();
  whileAsking(() => {
    showHeader();
    show(byId("view"), (VIEWS.get(address.view + (address.name && "/")) ?? unknown)(address));
  });
  showNotices(replies());
  if (scrollToRestore && !document.querySelector(".loading")) {
    scrollTo(0, scrollToRestore);
    scrollToRestore = 0;
  }
  const view = (document.getElementById("node-title") ?? byId("title")).textContent?.trim();
  document.title = [view, status?.cluster_name, "slurmlens"].filter(Boolean).join(" · ");
}

let shown = here();

/** Puts the reader where a new page would. A node's panel leaves the map as it is. */
function onNewAddress() {
  const [before, now] = [shown, (shown = here())];
  scrollToRestore = 0;
  draw();
  resetForms();
  if (before.view === now.view && before.name === now.name) {
    if (before.query.partition !== now.query.partition) scrollTo(0, 0);
  } else if (now.view === "nodes" && now.name) {
    document.getElementById("node")?.focus({ preventScroll: true });
  } else if (!(now.view === "nodes" && before.view === "nodes" && focusTile(before.name))) {
    scrollTo(0, 0);
    scrollToRestore = history.state?.scroll ?? 0;
    document.getElementById("title")?.focus({ preventScroll: true });
  }
}

async function update() {
  await readStatus();
  if (session.status && !session.failure) refresh(session.status.sources);
  draw();
}

async function poll() {
  if (!document.hidden) await update();
  const pause = Math.min(LONGEST_PAUSE_SECONDS, ...mainSources().map((source) => source.period_seconds));
  setTimeout(poll, 1000 * (document.hidden ? SHORTEST_PAUSE_SECONDS : Math.max(SHORTEST_PAUSE_SECONDS, pause)));
}

whenAnswered(draw);
addEventListener("hashchange", onNewAddress);
addEventListener("click", () => history.replaceState({ scroll: scrollY }, ""));
startForms(() => {
  shown = here();
  draw();
});
startCopying(draw);
startSignIn(draw, () => {
  forgetAnswers();
  draw();
  update();
});
startNodes(draw);
startNode();
startJob(draw);
setInterval(() => document.hidden || draw(), 1000); // For ages, and how long a lookup has taken.
draw();
poll();
