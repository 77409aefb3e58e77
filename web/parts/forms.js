// Forms whose fields are values of the address.

import { changed, here } from "../state/address.js";
import { h } from "./dom.js";

const TYPING_PAUSE_MS = 250;

/** @param {string} label @param {string} name @param {Attributes} [attributes] Its `value` is the default. */
export const field = (label, name, attributes = {}) => h("label", [label, h("input", "", {
  name, autocapitalize: "off", autocomplete: "off", spellcheck: "false", ...attributes, value: here().query[name] ?? attributes.value,
})], { "data-key": name });

/** @param {string} label @param {string} placeholder */
export const searchField = (label, placeholder) => field(label, "q", { type: "search", placeholder });

/** The address may hold a value that is none of the choices.
 * @param {string} label @param {string} name @param {[value: string, label: string][]} choices */
export function choice(label, name, choices) {
  const chosen = here().query[name] ?? "";
  const all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen, chosen]];
  const options = all.map(([value, text]) => h("option", text, { value, selected: value === chosen && "", "data-key": value }));
  return h("label", [label, h("select", options, { name })], { "data-key": name });
}

/** Each change applies at once. @param {string} id @param {string} label @param {Content} fields */
export const filters = (id, label, fields) => h("form.filters", fields, { id, role: "search", "aria-label": label, "data-applies": "at once" });

/** It applies when it is submitted. @param {string} id @param {Content} fields */
export const request = (id, fields) => h("form.request", fields, { id, "data-applies": "when submitted" });

/** Shows the address's values, in place of what has been typed. */
export function resetForms() {
  for (const form of document.forms) if (form.dataset.applies) form.reset();
}

/** @param {() => void} draw Called when a form has changed the address. */
export function startForms(draw) {
  let timer = 0;
  /** The field that made the latest entry of the browser's history. One word is one entry. @type {EventTarget?} */
  let typedIn = null;

  /** @param {HTMLFormElement} form @param {EventTarget?} typing */
  function apply(form, typing) {
    clearTimeout(timer);
    const address = changed(Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`.trim()])));
    if (!form.isConnected || !form.checkValidity() || address === location.hash) return;
    history[typing && typing === typedIn ? "replaceState" : "pushState"](null, "", address);
    typedIn = typing;
    draw();
  }

  addEventListener("hashchange", () => {
    clearTimeout(timer);
    typedIn = null;
  });
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.target instanceof HTMLFormElement && event.target.dataset.applies) apply(event.target, null);
  });
  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement && target.form?.dataset.applies === "at once") apply(target.form, null);
  });
  document.addEventListener("input", ({ target }) => {
    const form = target instanceof HTMLInputElement && target.form;
    if (!form || form.dataset.applies !== "at once") return;
    clearTimeout(timer);
    timer = setTimeout(() => apply(form, target), TYPING_PAUSE_MS);
  });
}
