// The partition that the page is narrowed to.

import { here } from "../state/address.js";
import { h } from "./dom.js";
import { partitionLink } from "./links.js";
import { ask } from "../state/queries.js";

/** @returns {import("../state/queries.js").ApiQuery<PartitionsReply>} */
export const askPartitions = () => ask("partitions");

const chosenPartition = () => askPartitions().reply?.partitions.find(({ name }) => name === here().query.partition);

/** @param {Partition} [partition] */
export const isClosed = (partition) => partition?.state !== undefined && partition.state !== "UP";

export function closedNotice() {
  const partition = chosenPartition();
  return partition && isClosed(partition) &&
    h("p.verdict.never", ["The partition ", partitionLink(partition.name), ` is ${partition.state}, so nothing in it counts as idle.`]);
}
