// Each job, node, user and partition is shown as a link to its view.

import { addressOf } from "./address.js";
import { h, joined } from "./dom.js";
import { count, withDates } from "./format.js";
import { ask } from "./questions.js";

/** @param {string} href @param {Content} label */
export const link = (href, label) => h("a", label, { href });

/** @param {string} id @param {Content} [label] */
export const jobLink = (id, label = id) => link(addressOf("jobs", id), label);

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

/**
 * One of the daemon's sentences, with local times, and with links for what it names.
 * @param {string} [text] @param {string[]} [nodes] Those that it may name. @returns {Content}
 */
export function sentence(text = "", nodes = []) {
  const partitions = /** @type {PartitionsReply=} */ (ask("partitions").reply)?.partitions.map(({ name }) => name) ?? [];
  // Words and what parts them, in turn. A word ends before a full stop.
  const parts = withDates(text).split(/([\w@+-]+(?:\.[\w@+-]+)*)/);
  return parts.map((word, index) => {
    const before = index % 2 && parts[index - 1] === " " ? parts[index - 2] : "";
    if (/^[Jj]ob$/.test(before) && /^\d+([_+]\d+)?$/.test(word)) return jobLink(word);
    if (/^([Pp]artitions?|[Ii]n)$/.test(before) && partitions.includes(word)) return partitionLink(word);
    if (before === "User") return userLink(word);
    return nodes.includes(word) ? nodeLink(word) : word;
  });
}
