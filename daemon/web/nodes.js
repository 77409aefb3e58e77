// The map of nodes. Only one page of them is in the document, whatever the cluster's size.

import { byId, facts, fieldsOf, h, link, onPress } from "./dom.js";
import { bytes, count, plural } from "./format.js";
import { STATES, inWords } from "./gpus.js";
import { Panel, chosenPartition, get } from "./panel.js";

const PAGE_SIZE = 120;

/** @type {Record<string, (node: ClusterNode) => boolean>} */
const FILTERS = {
  all: () => true,
  gpus: (node) => node.gpus.total > 0,
  idle: (node) => node.gpus.idle > 0,
  out: (node) => !node.available,
};

let page = 0;
let opened = "";
/** The name of the one node that Tab stops at. Arrow keys reach the others. */
let cursor = "";

/** @param {ClusterNode} node */
const stateOf = (node) => [node.state, ...node.flags].join(", ").toLowerCase().replaceAll("_", " ");

/** @param {ClusterNode} node */
const gpusOf = (node) => node.gpu_models.map(({ model, gpus }) => `${model}: ${inWords(gpus)}`).join("; ");

/** @param {ClusterNode[]} nodes */
function matching(nodes) {
  const { text, show } = fieldsOf(byId("node-form"));
  const words = text.toLowerCase().split(/\s+/);
  const found = nodes.filter(FILTERS[show]).filter((node) => {
    if (!text) return true;
    const models = node.gpu_models.map(({ model }) => model);
    const about = [node.name, stateOf(node), ...models, ...node.features].join(" ").toLowerCase();
    return words.every((word) => about.includes(word));
  });
  return show === "idle" ? found.sort((a, b) => b.gpus.idle - a.gpus.idle) : found;
}

/** @param {ClusterNode} node @param {boolean} isTabStop */
function tile(node, isTabStop) {
  const cells = node.gpu_models.map(({ gpus }) =>
    STATES.map((state) => Array.from({ length: gpus[state] }, () => h(`i.cell.${state}`))));
  const note = node.available ? `${plural(node.cpus.idle, "CPU")}, ${bytes(node.memory.idle_bytes)} idle` : stateOf(node);
  const label = [node.name, gpusOf(node), note].filter(Boolean).join(". ");
  return h(node.available ? "button.node" : "button.node.out", [
    h("strong", node.name),
    h("span.cells", node.gpus.total ? cells : h("small", "no GPUs")),
    h("small", note),
  ], {
    name: "node", value: node.name, title: label, tabindex: isTabStop ? "0" : "-1",
    "aria-label": label, "aria-expanded": `${node.name === opened}`,
  });
}

/** @param {ClusterNode} node */
const details = (node) => h("div.details", [
  h("h3", node.name),
  facts({
    State: stateOf(node),
    Reason: node.reason,
    GPUs: gpusOf(node),
    "Idle CPUs": `${count(node.cpus.idle)} of ${count(node.cpus.total)}`,
    "Idle memory": `${bytes(node.memory.idle_bytes)} of ${bytes(node.memory.total_bytes)}`,
    Partitions: node.partitions.join(", "),
    Features: node.features.join(", "),
    Jobs: node.job_ids.map((id) => [link("job", id), " "]),
  }),
]);

/** @param {NodesReply} reply */
function nodes(reply) {
  const found = matching(reply.nodes);
  if (!found.length) return h("p.muted", "No node matches.");
  page = Math.max(0, Math.min(page, Math.ceil(found.length / PAGE_SIZE) - 1));
  const first = page * PAGE_SIZE;
  const shown = found.slice(first, first + PAGE_SIZE);
  const tabStop = shown.find(({ name }) => name === cursor) ?? shown[0];
  const open = shown.find(({ name }) => name === opened);
  return [
    h("div.map", shown.map((node) => tile(node, node === tabStop)), { role: "toolbar", "aria-label": "Nodes" }),
    found.length > PAGE_SIZE && h("p.pager", [
      link("turn", "-1", "Previous"),
      h("span", `${count(first + 1)}–${count(first + shown.length)} of ${plural(found.length, "node")}`),
      link("turn", "1", "Next"),
    ]),
    open && details(open),
  ];
}

/** The tile that a key leads to, if any. @param {KeyboardEvent} event */
function neighbour({ key, target }) {
  const tiles = [...byId("nodes").querySelectorAll("button")].filter(({ name }) => name === "node");
  const at = tiles.findIndex((tile) => tile === target);
  const columns = tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
  return at >= 0 && step ? tiles[at + step] : undefined;
}

export function startNodes() {
  const panel = new Panel(() => get("nodes", { partition: chosenPartition() }), { nodes });
  byId("node-form").addEventListener("submit", (event) => event.preventDefault());
  byId("node-form").addEventListener("input", () => {
    page = 0;
    panel.draw();
  });
  onPress("turn", (step) => {
    page += Number(step);
    panel.draw();
  });
  onPress("node", (name) => {
    opened = opened === name ? "" : name;
    cursor = name;
    panel.draw();
    byId("nodes").querySelector(".details")?.scrollIntoView({ block: "nearest" });
  });
  byId("nodes").addEventListener("keydown", (event) => {
    const next = neighbour(event);
    if (!next) return;
    event.preventDefault();
    cursor = next.value;
    next.focus();
    panel.draw();
  });
}
