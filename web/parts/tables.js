// Tables, with their order and pages in the address. On a narrow screen each row becomes a card.

import { changed, here } from "../state/address.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";

/** @param {{title: string, isNumber?: boolean, order?: string}} column */
function heading({ title, isNumber, order }) {
  const tag = isNumber ? "th.number" : "th";
  if (!order) return h(tag, title, { scope: "col" });
  const present = here().query.order ?? "";
  const reversed = order.startsWith("-") ? order.slice(1) : `-${order}`;
  const sorts = present === order || present === reversed;
  return h(tag, h("a", title, { href: changed({ order: present === order ? reversed : order }) }),
    { scope: "col", "aria-sort": sorts && (present.startsWith("-") ? "descending" : "ascending") });
}

/**
 * @template T
 * @param {(Column<T> | false)[]} wanted @param {T[]} items @param {(item: T) => string} keyOf
 */
export function table(wanted, items, keyOf) {
  const columns = wanted.filter((column) => column !== false);
  return h("table", [
    h("thead", h("tr", columns.map(heading))),
    h("tbody", items.map((item) => h("tr", columns.map(({ title, isNumber, isWide, cell }) =>
      h(`td${isNumber ? ".number" : ""}${isWide ? ".long" : ""}`, cell(item), { "data-title": title })), { "data-key": keyOf(item) }))),
  ]);
}

/** One list's page, whose number is in the address. */
export class Page {
  /** @param {number} size @param {string} [key] It ends with "page". */
  constructor(size, key = "page") {
    this.size = size;
    this.key = key;
    this.number = Math.min(Math.max(Number.parseInt(here().query[key] ?? "") || 1, 1), 1e6);
    this.skip = (this.number - 1) * size;
  }

  /** As the API takes it. */
  get parameters() {
    return { page_size: `${this.size}`, skip: `${this.skip}` };
  }

  /** Of a list that is whole. @template T @param {T[]} items */
  slice(items) {
    return items.slice(this.skip, this.skip + this.size);
  }

  /** @param {number} total @param {string} noun @param {boolean} [isPartial] There may be more than `total`. */
  links(total, noun, isPartial) {
    const last = Math.max(1, Math.ceil(total / this.size));
    if (last === 1 && this.number === 1) return undefined;
    /** @param {string} label @param {number} number */
    const turn = (label, number) => h("a", label, {
      "data-key": label, href: changed({ [this.key]: number > 1 ? `${number}` : "" }), "aria-disabled": number === this.number && "true",
    });
    const shown = this.skip < total ? `${count(this.skip + 1)}–${count(Math.min(total, this.skip + this.size))} of` : "Past the last of";
    return h("p.pager", [
      turn("First", 1),
      turn("Previous", Math.min(Math.max(this.number - 1, 1), last)),
      h("span", `${shown} ${isPartial ? "at least " : ""}${plural(total, noun)}`),
      turn("Next", Math.min(this.number + 1, last)),
      !isPartial && turn("Last", last),
    ]);
  }
}
