// The form that says where a job fits now.

import { byId, fieldsOf, h, table } from "./dom.js";
import { count, some } from "./format.js";
import { Panel, chosenPartition, get } from "./panel.js";

/** @param {FitReply} reply */
function fit({ fits, explanation, partitions, nearest }) {
  const places = nearest ? [nearest.partition] : partitions;
  return [
    h(fits ? "p.verdict.yes" : "p.verdict", explanation),
    places.length > 0 && h("div.scroll", table(
      [fits ? "Partition" : "Nearest fit", "Tightest fit", "#Nodes with room", "Command"],
      places.map(({ name, nodes, matching_nodes, sbatch_flags }) =>
        [h("strong", name), some(nodes), count(matching_nodes), h("code", ["sbatch", ...sbatch_flags].join(" "))]),
    )),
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
