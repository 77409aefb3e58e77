// The reader's place: what has the focus, and where the page is scrolled to. A list is gone while its
// next page loads, and all is gone in a reload, so the place is taken again once the answers have come.

import { byId } from "../parts/dom.js";

/** @typedef {{scroll: number, focus?: string, top?: number}} Place */

const CONTROLS = "a, button, input, select, textarea, summary, [tabindex]";

/** @type {Place | undefined} */
let wanted;

/** The same for a control that is drawn anew. @param {Element} control */
const describe = (control) => [
  control.closest("[id]")?.id, control.closest("[data-key]")?.getAttribute("data-key"), control.tagName,
  control.getAttribute("name") ?? control.getAttribute("data-node") ?? control.textContent,
].join(" ");

const focusedControl = () => (document.activeElement === document.body ? null : document.activeElement);

/** @returns {Place} */
function placeNow() {
  const control = focusedControl();
  return { scroll: scrollY, focus: control ? describe(control) : undefined, top: control?.getBoundingClientRect().top };
}

/** @param {Place} place */
function goTo({ scroll, focus, top = 0 }) {
  scrollTo(0, scroll);
  if (!focus) return;
  const control = [...document.querySelectorAll(CONTROLS)].find((one) => describe(one) === focus);
  if (control) scrollBy(0, control.getBoundingClientRect().top - top);
  /** @type {HTMLElement} */ (control ?? byId("title")).focus({ preventScroll: true });
}

/** @param {() => void} draw */
export function keepingPlace(draw) {
  const [view, control, before] = [byId("view"), focusedControl(), placeNow()];
  const height = view.offsetHeight;
  draw();
  if (control) wanted = control.isConnected ? undefined : before;
  const isLoading = document.querySelector(".loading") !== null;
  view.style.minHeight = wanted && isLoading ? `${height}px` : "";
  if (!wanted || isLoading) return;
  goTo(wanted);
  wanted = undefined;
}

/** For a view that has just been drawn: where the reader left it, or else its top. */
export function enterView() {
  byId("view").style.minHeight = "";
  scrollTo(0, 0);
  wanted = history.state ?? undefined;
  if (wanted) /** @type {HTMLElement?} */ (focusedControl())?.blur();
  else byId("title").focus({ preventScroll: true });
}

export function startPlaces() {
  wanted = history.state ?? undefined;
  for (const event of ["click", "beforeunload"]) addEventListener(event, () => history.replaceState(wanted ?? placeNow(), ""));
}
