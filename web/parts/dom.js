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
 * @param {Attributes} [attributes] Those that are false or undefined are left out.
 */
export function h(selector, content, attributes = {}) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) if (typeof value === "string") setAttribute(element, name, value);
  if (element.hasAttribute("open")) element.dataset.opened = "";
  for (const node of toNodes(content)) element.append(node);
  return element;
}

/** Nodes of one identity stand for each other, in their order. @param {Node} node */
const identityOf = (node) =>
  node instanceof HTMLElement ? [node.tagName, node.id, node.dataset.key ?? node.classList[0]].join(" ") : "text";

/** @param {Node} old @param {Node} node */
function update(old, node) {
  if (old.isEqualNode(node)) return;
  if (!(old instanceof Element && node instanceof Element)) return void (old.nodeValue = node.nodeValue);
  // Whether a `details` is open is the reader's choice, until there is a new reason to open it.
  if (node.hasAttribute("open") && !old.hasAttribute("data-opened")) old.setAttribute("open", "");
  for (const name of old.getAttributeNames()) if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of node.attributes) if (name !== "open" && old.getAttribute(name) !== value) setAttribute(old, name, value);
  patch(old, [...node.childNodes]);
}

/** @param {Node} parent @param {Node[]} wanted */
function patch(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const present = new Map();
  for (const node of parent.childNodes) {
    const identity = identityOf(node);
    present.get(identity)?.push(node) ?? present.set(identity, [node]);
  }
  const kept = wanted.map((node) => present.get(identityOf(node))?.shift());
  for (const gone of [...present.values()].flat()) gone.remove();
  let next = parent.firstChild;
  wanted.forEach((node, index) => {
    const old = kept[index];
    if (old) update(old, node);
    if (old === next) next = old.nextSibling;
    else parent.insertBefore(old ?? node, next);
  });
}

/**
 * Changes only what differs, so that the focus, typed text and scrolling stay. An element with a
 * `data-key` stays the same element wherever it moves in its list.
 * @param {HTMLElement} parent @param {Content} content
 */
export function show(parent, content) {
  const focused = document.activeElement;
  patch(parent, toNodes(content));
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** Calls `action` when an element with this `data-action` is pressed.
 * @param {string} name @param {(pressed: HTMLElement) => void} action */
export function onPress(name, action) {
  document.addEventListener("click", ({ target }) => {
    const pressed = target instanceof Element && target.closest(`[data-action="${name}"]`);
    if (pressed instanceof HTMLElement) action(pressed);
  });
}

/** @param {Content[]} items @param {string} [separator] @returns {Content[]} */
export const joined = (items, separator = ", ") => items.filter(Boolean).map((item, index) => [index > 0 && separator, item]);

/** Leaves out the facts that are unknown or empty. @param {Record<string, Content>} values */
export const facts = (values) =>
  h("dl.facts", Object.entries(values).map(([name, value]) =>
    toNodes(value).length > 0 && h("div", [h("dt", name), h("dd", value)], { "data-key": name })));
