// The map of nodes. Only one page of them is asked for, whatever the cluster's size.

import { addressOf } from "../state/address.js";
import { byId, h } from "../parts/dom.js";
import { bytes, plural } from "../parts/format.js";
import { choice, filters, linkedField, numberField, searchField } from "../parts/forms.js";
import { glossary } from "../parts/glossary.js";
import { GPU_STATES, cells, gpuLegend } from "../parts/gpu_states.js";
import { NODE_STATUSES } from "./health.js";
import { modelChoice } from "../parts/models.js";
import { gpusInWords, nodePanel, stateOf } from "./node.js";
import { closedNotice } from "../parts/partitions.js";
import { answer, none, viewTitle } from "../parts/parts.js";
import { ask } from "../state/queries.js";
import { Page } from "../parts/tables.js";

const FIELDS_OF_TILE = "name,available,state,flags,outage,partition_state,reason,cpus,memory,gpus,gpu_models";

/** The name of the one node that Tab stops at. Arrow keys reach the others. */
let cursor = "";

/** @param {ClusterNode} node @param {Address} address @param {boolean} isTabStop */
function tile(node, address, isTabStop) {
  const note = node.available ? `${plural(node.cpus.idle, "CPU")}, ${bytes(node.memory.idle_bytes)} idle` : stateOf(node);
  return h("li", h(node.available ? "a.node" : "a.node.out", [
    h("strong", node.name),
    node.gpus.total
      ? h("span.cells", node.gpu_models.map(({ gpus }) => cells(gpus)), { role: "img", "aria-label": gpusInWords(node), title: gpusInWords(node) })
      : h("small", "no GPUs"),
    h("small", note),
    !node.available && node.reason && h("small", h("bdi", node.reason)),
  ], {
    href: addressOf("nodes", node.name, address.query), "data-node": node.name, tabindex: isTabStop ? "0" : "-1",
    "aria-current": node.name === address.name && "true",
  }), { "data-key": node.name });
}

/** @param {NodesReply} reply @param {Address} address @param {Page} page */
function map({ nodes, total_size }, address, page) {
  if (!total_size) return none("No node matches.");
  const tabStop = nodes.find(({ name }) => name === cursor) ?? nodes[0];
  return [
    h("ul.map", nodes.map((node) => tile(node, address, node === tabStop)), { "aria-label": "Nodes; the arrow keys move" }),
    page.links(total_size, "node"),
  ];
}

/** @param {string[]} words @returns {[string, string][]} */
const anyOr = (words) => ["", ...words].map((word) => [word, word.replace("_", " ") || "any"]);

/** @type {View} */
export function nodes(address) {
  const { partition, q, gpu_model, available, min_idle_gpus, status, reason, gpu_state, order } = address.query;
  const page = new Page(120);
  const apiQuery = ask("nodes", { partition, q, gpu_model, available, min_idle_gpus, status, reason, gpu_state, order, fields: FIELDS_OF_TILE, ...page.parameters });
  return [
    viewTitle(partition ? `Nodes of ${partition}` : "Nodes"),
    closedNotice(),
    address.name && nodePanel(address),
    h("section", [
      filters("node-form", "Nodes", [
        searchField("Search", "Name, a[01-04], state or reason"),
        modelChoice(),
        numberField("Idle GPUs, at least", "min_idle_gpus"),
        choice("Status", "status", anyOr(NODE_STATUSES)),
        choice("With GPUs that are", "gpu_state", anyOr(GPU_STATES)),
        linkedField("Reason", "reason"),
        choice("Takes jobs", "available", [["", "any"], ["true", "yes"], ["false", "no"]]),
        choice("Order", "order", [
          ["", "by name"], ["-idle_gpus", "most idle GPUs"], ["-idle_cpus", "most idle CPUs"], ["-idle_memory", "most idle memory"], ["state", "by state"],
        ]),
      ]),
      answer(apiQuery, "nodes", (reply) => map(reply, address, page)),
      gpuLegend(),
    ], { id: "nodes" }),
    glossary("mixed", "drained"),
  ];
}

/** @returns {HTMLElement[]} */
const tiles = () => [...byId("view").querySelectorAll(/** @type {"a"} */ ("a.node"))];

/** Gives the focus to a node's tile. Returns whether it is on the page. @param {string} name */
export function focusTile(name) {
  const found = tiles().find(({ dataset }) => dataset.node === name);
  found?.focus();
  return found !== undefined;
}

/** @param {() => void} draw */
export function startNodes(draw) {
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement && target.dataset.node) cursor = target.dataset.node;
  });
  document.addEventListener("keydown", (event) => {
    const all = tiles();
    const at = all.findIndex((tile) => tile === event.target);
    if (at < 0 || event.altKey || event.metaKey) return;
    const columns = all.filter((tile) => tile.offsetTop === all[0].offsetTop).length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || !all[at + step]) return;
    event.preventDefault();
    all[at + step].focus();
    draw();
  });
}
