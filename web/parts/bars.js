// An amount that is split into parts, as a bar, a legend or a column for each day. A part's key is its CSS class.

import { h } from "./dom.js";
import { link } from "./links.js";

/** "4 idle, 4 allocated" @param {Part[]} parts */
export const inWords = (parts) => parts.filter(({ value }) => value).map(({ text, label }) => `${text} ${label}`).join(", ");

/** @param {Part[]} parts @param {number} whole What the parts leave of it stays empty. */
const pieces = (parts, whole) =>
  parts.filter(({ value }) => value).map(({ key, value }) => h(`i.${key}`, "", { style: `flex-basis: ${(100 * value / whole).toFixed(3)}%` }));

/** @param {Part[]} parts @param {number} whole */
export const bar = (parts, whole) =>
  h("div.bar", pieces(parts, whole), { role: "img", "aria-label": inWords(parts) || "none", title: inWords(parts) });

/** @param {Part[]} parts */
export const legend = (parts) => h("ul.legend", parts.map(({ key, label, value, text, href, meaning }) => {
  const words = [text && h("strong", `${text} `), h("bdi", label)];
  return h("li", [h("span", [h(`i.cell.${key}`), href && value ? link(href, words) : words]), meaning && h("small", meaning)], { "data-key": key });
}));

/**
 * @param {{name: string, title: string, total: number, parts: Part[]}[]} columns
 * @param {(value: number) => string} format For the scale.
 * @param {string} label
 */
export function columnChart(columns, format, label) {
  const most = Math.max(...columns.map(({ total }) => total)) || 1;
  const named = [...new Set([0, columns.length >> 1, columns.length - 1])];
  return h("div.chart", [
    h("div.scale", [most, most / 2, 0].map((value) => h("span", format(value)))),
    h("div.columns", columns.map(({ name, title, total, parts }) =>
      h("div", h("div.stack", pieces(parts, total), { style: `height: ${(100 * total / most).toFixed(2)}%` }), { title, "data-key": name }))),
    h("div.names", named.map((index) => h("span", columns[index].name))),
  ], { role: "img", "aria-label": label });
}
