// Forms whose fields are values of the address. Each change applies at once, so a form always says
// what the answer below it is for. The daemon judges the values.

import { changed, here } from "../state/address.js";
import { h } from "./dom.js";

export const TYPING_PAUSE_MS = 250;

/** The API's parameters that a field of another name sets. @type {Record<string, string | undefined>} */
const FIELD_OF_PARAMETER = { users: "user", accounts: "account", time_limit_seconds: "time" };

/** By the field's name, as last drawn. @type {Map<string, string>} */
const labels = new Map();

/** @param {string} label @param {string} name @param {Content} control */
function labelled(label, name, control) {
  labels.set(name, label);
  return h("label", [label, control], { "data-key": name });
}

/** One of the daemon's errors, with labels for the parameters that it names. What it quotes stays. @param {string} message */
export const inFormWords = (message) => message.replace(/'.*?'|^[a-z]+(?=:| has )|since$|\b[a-z]+(_[a-z]+)+\b/g, (word) => {
  const label = labels.get(FIELD_OF_PARAMETER[word] ?? word);
  return label ? `“${label}”` : word;
});

/** @param {string} label @param {string} name @param {Attributes} [attributes] Its `value` stands in for the address's. */
export const field = (label, name, attributes = {}) => labelled(label, name, h("input", "", {
  name, autocapitalize: "off", autocomplete: "off", spellcheck: "false", ...attributes, value: here().query[name] ?? attributes.value,
}));

/** For a value that only links set. It is shown while it has one, or is being typed in. @param {string} label @param {string} name */
export function linkedField(label, name) {
  const element = field(label, name);
  return (name in here().query || document.activeElement?.getAttribute("name") === name) && element;
}

/** A browser's own box for numbers would drop the keys that it does not like. @type {typeof field} */
export const numberField = (label, name, attributes) => field(label, name, { inputmode: "numeric", ...attributes });

/** @param {string} label @param {string} placeholder */
export const searchField = (label, placeholder) => field(label, "q", { type: "search", placeholder });

/** The address may hold a value that is none of the choices.
 * @param {string} label @param {string} name @param {[value: string, label: string][]} choices */
export function choice(label, name, choices) {
  const chosen = here().query[name] ?? "";
  const all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  const options = all.map(([value, text]) => h("option", text, { value, selected: value === chosen && "", "data-key": value }));
  return labelled(label, name, h("select", options, { name }));
}

/** @param {string} id @param {string} label @param {Content} fields */
export const filters = (id, label, fields) => h("form.filters", fields, { id, role: "search", "aria-label": label });

const forms = () => [...document.querySelectorAll(/** @type {"form"} */ ("form.filters"))];

/** Shows the address's values, in place of what has been typed. */
export function resetForms() {
  for (const form of forms()) form.reset();
}

let timer = 0;
/** The field that made the latest entry of the browser's history. One word is one entry. @type {EventTarget?} */
let typedIn = null;
let onApplied = () => {};

/** Goes to an address of the same view, and leaves the forms as they are. @param {string} address @param {EventTarget?} typing */
export function applyAddress(address, typing) {
  if (address === location.hash) return;
  history[typing && typing === typedIn ? "replaceState" : "pushState"](null, "", address);
  typedIn = typing;
  onApplied();
}

/** All forms at once, as another may have keys that have not applied yet. @param {EventTarget?} typing */
function applyForms(typing) {
  clearTimeout(timer);
  const values = forms().flatMap((form) => [...new FormData(form)]);
  applyAddress(changed(Object.fromEntries(values.map(([name, value]) => [name, `${value}`.trim()]))), typing);
}

/** @param {() => void} draw Called when a form has changed the address. */
export function startForms(draw) {
  onApplied = draw;
  const isInForm = (/** @type {EventTarget?} */ target) => target instanceof Element && target.closest("form.filters") !== null;
  addEventListener("hashchange", () => {
    clearTimeout(timer);
    typedIn = null;
  });
  document.addEventListener("submit", (event) => event.preventDefault());
  document.addEventListener("keydown", ({ key, target }) => key === "Enter" && target instanceof HTMLInputElement && isInForm(target) && applyForms(null));
  document.addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && isInForm(target) && applyForms(null));
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement && isInForm(target))) return;
    clearTimeout(timer);
    timer = setTimeout(() => applyForms(target), TYPING_PAUSE_MS);
  });
}
