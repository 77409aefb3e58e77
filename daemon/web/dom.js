// Builds and updates elements. Strings only ever become text, never markup.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Content} content @returns {Node[]} */
function toNodes(content) {
  if (Array.isArray(content)) return content.flatMap(toNodes);
  if (!content) return [];
  return [typeof content === "string" ? new Text(content) : content];
}

/** @param {Element} element @param {string} name @param {string} value */
function setAttribute(element, name, value) {
  // The Content-Security-Policy allows styles only through the object model.
  if (name === "style") /** @type {HTMLElement} */ (element).style.cssText = value;
  else element.setAttribute(name, value);
}

/**
 * @param {string} selector A tag and its classes: "td.number".
 * @param {Content} [content]
 * @param {Record<string, string>} [attributes]
 */
export function h(selector, content, attributes = {}) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
  for (const node of toNodes(content)) element.append(node);
  return element;
}

/** @param {Node} parent @param {Node[]} wanted */
function patch(parent, wanted) {
  const present = [...parent.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName) {
      for (const name of old.getAttributeNames()) if (!node.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of node.attributes) setAttribute(old, name, value);
      patch(old, [...node.childNodes]);
    } else old.replaceWith(node);
  });
}

/**
 * Changes only what differs, so that scrolling and selected text stay. The focus follows the
 * button with the same name and value.
 * @param {HTMLElement} parent @param {Content} content
 */
export function show(parent, content) {
  const active = document.activeElement;
  const focused = active instanceof HTMLButtonElement && parent.contains(active) &&
    `button[name="${active.name}"][value="${CSS.escape(active.value)}"]`;
  patch(parent, toNodes(content));
  if (focused) /** @type {HTMLElement?} */ (parent.querySelector(focused))?.focus({ preventScroll: true });
}

/** Gives a select the choices after its first, and keeps the one chosen.
 * @param {string} id @param {string[]} choices */
export function offer(id, choices) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  const chosen = select.value;
  const values = [...new Set([...choices, chosen])].filter(Boolean);
  show(select, [select.options[0].cloneNode(true), values.map((value) => h("option", value, { value }))]);
  select.value = chosen;
}

/** A button for `onPress`. @param {string} name @param {string} value @param {Content} [label] */
export const link = (name, value, label = value) => h("button.link", label, { name, value });

/** @param {string} name @param {(value: string) => void} action */
export function onPress(name, action) {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (button && button.name === name) action(button.value);
  });
}

/** @param {HTMLElement} form */
export const fieldsOf = (form) =>
  Object.fromEntries([...new FormData(/** @type {HTMLFormElement} */ (form))].map(([name, value]) => [name, `${value}`.trim()]));

/** @param {string[]} titles One that begins with "#" is of a column of numbers.
 * @param {Content[][]} rows */
export function table(titles, rows) {
  const kinds = titles.map((title) => (title.startsWith("#") ? ".number" : ""));
  return h("table", [
    h("thead", h("tr", titles.map((title, i) => h(`th${kinds[i]}`, title.replace("#", ""), { scope: "col" })))),
    h("tbody", rows.map((row) => h("tr", row.map((cell, i) => h(`td${kinds[i]}`, cell))))),
  ]);
}

/** Leaves out the facts that are unknown or empty. @param {Record<string, Content>} values */
export const facts = (values) =>
  h("dl", Object.entries(values).map(([name, value]) =>
    toNodes(value).length > 0 && h("div", [h("dt", name), h("dd", value)])));
