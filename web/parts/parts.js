// The parts that every view is made of.

import { h, onPress } from "./dom.js";
import { duration } from "./format.js";
import { inFormWords } from "./forms.js";
import { howToSignIn } from "../views/sign_in.js";

/** @param {string} id @param {Content} title @param {Content} content @param {boolean} [isHalf] */
export const section = (id, title, content, isHalf) => h(isHalf ? "section.half" : "section", [h("h3", title), content], { id });

/** The heading of a view, which gets the focus when the view opens. @param {Content} title */
export const viewTitle = (title) => h("h2", title, { id: "title", tabindex: "-1" });

/** @param {Content} words */
export const none = (words) => h("p.muted", words);

/** @param {Content} value @param {Content} label */
export const figure = (value, label) => h("p", [h("strong", value), " ", h("span.muted", label)]);

/** @param {number} ratio @param {string} label @param {boolean} [isBad] */
export const meter = (ratio, label, isBad) =>
  h("div.meter", h(isBad ? "i.bad" : "i", "", { style: `width: ${(100 * Math.min(Math.max(ratio, 0), 1)).toFixed(1)}%` }), { role: "img", "aria-label": label });

/** @param {number} began @param {string} what */
export function loading(began, what) {
  const seconds = (Date.now() - began) / 1000;
  return h("p.loading", [
    h("progress", "", { "aria-label": "Loading" }),
    h("span", ` ${what}…`, { role: "status" }),
    seconds >= 2 && ` ${duration(seconds)}`,
  ]);
}

/** The errors that the drawing under way has shown. @type {Set<string>} */
const said = new Set();

/** Call it before each drawing. */
export const forgetErrorsSaid = () => said.clear();

/**
 * The view of a query's answer, or else that it is on its way, hidden or has failed. A drawing gives each cause once.
 * @template T
 * @param {import("../state/queries.js").ApiQuery<T>} apiQuery
 * @param {string} subject A plural: "jobs".
 * @param {(reply: T) => Content} view
 */
export function answer({ reply, error, began }, subject, view) {
  if (reply) return view(reply);
  if (!error) return loading(began, `Loading ${subject}`);
  const isNew = !said.has(error.message);
  said.add(error.message);
  if (error.isRefusal) {
    return h("div.private", [
      h("p", [h("strong", `The ${subject} are hidden from you. `), isNew && howToSignIn()]),
      isNew && none(`The daemon says: ${error.message}.`),
    ]);
  }
  if (!isNew) return h("p.error", "No answer, for the same reason.");
  return h("p.error", [error.status !== 400 && "No answer: ", inFormWords(error.message)], { role: "alert" });
}

/** The command that was copied last, and how that went. */
let copied = { text: "", label: "" };

/** @param {string} text Quoted for a shell, as the daemon gives it. */
export const command = (text) => h("div.command", [
  h("code", text),
  h("button", copied.text === text ? copied.label : "Copy", { type: "button", "data-action": "copy", "aria-live": "polite" }),
]);

/** @param {() => void} draw */
export function startCopying(draw) {
  onPress("copy", async (button) => {
    const code = /** @type {HTMLElement} */ (button.previousElementSibling);
    const text = code.textContent ?? "";
    let label = "Copied";
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // Browsers have that only for HTTPS and for localhost.
      getSelection()?.selectAllChildren(code);
      if (!document.execCommand("copy")) label = "Press Ctrl+C";
    }
    const outcome = (copied = { text, label });
    draw();
    setTimeout(() => (outcome.text = ""), 3000);
  });
}
