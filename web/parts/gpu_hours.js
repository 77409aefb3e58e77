// The GPU-hours of a report's row, by outcome and by use.

import { bar, legend } from "./bars.js";
import { h } from "./dom.js";
import { hours } from "./format.js";

export const OUTCOMES = /** @type {const} */ (["succeeded", "failed", "timed_out", "cancelled", "preempted", "node_failed", "running", "unknown"]);
export const USES = /** @type {const} */ (["busy", "low", "unused", "unmeasured"]);

/** @template {string} Key @param {readonly Key[]} keys @param {Record<Key, number>} values @returns {Part[]} */
export const partsOfHours = (keys, values) => keys.map((key) => ({ key, label: key.replace("_", " "), value: values[key], text: hours(values[key]) }));

/** @param {ReportRow} row */
export const byOutcome = (row) => partsOfHours(OUTCOMES, row.by_outcome);

/** @param {ReportRow} row */
export const byUse = (row) => partsOfHours(USES, row.by_use);

/** @param {string} title @param {Part[]} parts @param {number} whole */
export const split = (title, parts, whole) => h("div.split", [h("h4", title), bar(parts, whole), legend(parts.filter(({ value }) => value))]);

/** @param {ReportRow} row */
export const splits = (row) => [split("By outcome", byOutcome(row), row.gpu_hours), split("By use", byUse(row), row.gpu_hours)];
