// Draws the view that the address names, and again whenever the address, an answer or the status changes.

import { addressOf, here } from "./state/address.js";
import { byId, h, show } from "./parts/dom.js";
import { events } from "./views/events.js";
import { fit } from "./views/fit/fit.js";
import { resetForms, startForms } from "./parts/forms.js";
import { unused } from "./views/gpu_use.js";
import { showHeader, showNotices, startNotices } from "./parts/header.js";
import { reasons } from "./views/health.js";
import { job, startJob } from "./views/job/job.js";
import { finishedJobs, jobs } from "./views/jobs.js";
import { link } from "./parts/links.js";
import { startNode } from "./views/node.js";
import { focusTile, nodes, startNodes } from "./views/nodes.js";
import { overview } from "./views/overview.js";
import { forgetErrorsSaid, loading, startCopying, viewTitle } from "./parts/parts.js";
import { enterView, keepingPlace, startPlaces } from "./state/place.js";
import { forgetAnswers, refresh, replies, whenAnswered, whileAsking } from "./state/queries.js";
import { report, startReport } from "./views/report/report.js";
import { startScripts } from "./views/fit/script.js";
import { mainSources, readStatus, session } from "./state/session.js";
import { startSignIn } from "./views/sign_in.js";
import { user } from "./views/user.js";

const LONGEST_PAUSE_SECONDS = 5;
const SHORTEST_PAUSE_SECONDS = 1;

/** By the address's view, with a slash if a name follows. @type {Map<string, View>} */
const VIEWS = new Map([
  ["", overview], ["nodes", nodes], ["nodes/", nodes], ["jobs", jobs], ["jobs/", job], ["users/", user],
  ["fit", fit], ["history", finishedJobs], ["unused", unused], ["reasons", reasons], ["events", events], ["report", report],
]);

/** @type {View} */
const unknown = () => [viewTitle("There is no such view"), h("p", link(addressOf(""), "Go to the overview"))];

const opened = Date.now();

function drawView() {
  const { status, failure } = session;
  if (!status && !failure) return show(byId("view"), loading(opened, "Asking the daemon"));
  const address = here();
  forgetErrorsSaid();
  whileAsking(() => {
    showHeader();
    show(byId("view"), (VIEWS.get(address.view + (address.name && "/")) ?? unknown)(address));
  });
  showNotices(replies());
  const view = (document.getElementById("node-title") ?? byId("title")).textContent?.trim();
  document.title = [view, status?.cluster_name, "slurmlens"].filter(Boolean).join(" · ");
}

const draw = () => keepingPlace(drawView);

let shown = here();

/** Puts the reader where a new page would. A node's panel leaves the map as it is. */
function onNewAddress() {
  const [before, now] = [shown, (shown = here())];
  draw();
  resetForms();
  if (before.view === now.view && before.name === now.name) {
    if (before.query.partition !== now.query.partition) scrollTo(0, 0);
  } else if (now.view === "nodes" && now.name) {
    document.getElementById("node")?.focus({ preventScroll: true });
  } else if (!(now.view === "nodes" && before.view === "nodes" && focusTile(before.name))) {
    enterView();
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
startPlaces();
startNotices();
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
startScripts(draw);
startReport(draw);
setInterval(() => document.hidden || draw(), 1000); // For ages, and how long a lookup has taken.
draw();
poll();
