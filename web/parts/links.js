// Each job, node, user and partition is shown as a link to its view.

import { addressOf } from "../state/address.js";
import { h, joined } from "./dom.js";
import { count, date } from "./format.js";

/** @param {string} href @param {Content} label */
export const link = (href, label) => h("a", label, { href });

/** @param {string} id @param {Content} [label] */
export const jobLink = (id, label = id) => link(addressOf("jobs", id), label);

/** Slurm reuses ids, so a finished job's link also says when it had its id. @param {Job} job @param {Content} [label] */
export const listedJobLink = ({ id, submit_time, end_time }, label = id) => link(addressOf("jobs", id, { at: end_time && submit_time }), label);

/** @param {string} name */
export const nodeLink = (name) => link(addressOf("nodes", name), name);

/** @param {string} name */
export const userLink = (name) => link(addressOf("users", name), h("bdi", name));

/** @param {string} name */
export const partitionLink = (name) => link(addressOf("", "", { partition: name }), name);

/** @param {string[]} names */
export const partitionLinks = (names) => joined(names.map(partitionLink));

/** @param {string[]} names */
export function nodeLinks(names, most = 3) {
  if (names.length <= most + 1) return joined(names.map(nodeLink));
  const rest = `${count(names.length - most)} more`;
  const q = names.join(",");
  // An address has room for only so many names.
  return [joined(names.slice(0, most).map(nodeLink)), " and ", q.length < 4000 ? link(addressOf("nodes", "", { q }), rest) : rest];
}

/** The address of the jobs that wait for GPUs. @param {Query} filter */
export const waitingJobs = (filter) => addressOf("jobs", "", { ...filter, phase: "pending", min_gpus: "1" });

/** A count that leads to what it counts, unless that is nothing. @param {number | undefined} value @param {string} href */
export const countLink = (value, href) => (value ? link(href, count(value)) : count(value));

/** @type {Record<string, ((name: string) => Content) | undefined>} */
const LINKS = { job: jobLink, node: nodeLink, partition: partitionLink, user: userLink };

/**
 * One of the daemon's texts, with local times, and with links for what it names.
 * @param {string} [text] @param {Mention[]} [mentions] @returns {Content}
 */
export function sentence(text = "", mentions = []) {
  const characters = [...text];
  let position = 0;
  const takeUntil = (/** @type {number} */ end) => characters.slice(position, (position = end)).join("");
  const parts = mentions.map(({ kind, start, length, time }) => {
    const [before, name] = [takeUntil(start), takeUntil(start + length)];
    return [before, date(time) ?? LINKS[kind]?.(name) ?? name];
  });
  return [parts, takeUntil(characters.length)];
}
