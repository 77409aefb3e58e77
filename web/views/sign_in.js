// Who the caller is, and the form for a token.

import { ApiError, get, hasToken, keepToken } from "../state/api.js";
import { byId, h, onPress } from "../parts/dom.js";
import { userLink } from "../parts/links.js";
import { session } from "../state/session.js";

let isOpen = false;
let complaint = "";

/** An address that needs a token does not even give the status without one. */
const takesTokens = () => session.failure?.status === 401 || session.status?.caller.may_send_token;

/** @param {string} label @param {string} action */
const button = (label, action) => h("button", label, { type: "button", "data-action": action, "data-key": action });

/** @returns {Content} */
export function howToSignIn() {
  if (takesTokens()) return ["A token from the cluster's admins shows them. ", button("Sign in", "sign-in")];
  if (session.status?.caller.uid !== undefined) return "Only their owner and the cluster's admins may see them.";
  return "To see your own, open this page through your site's portal if it has one, or run slurmlens on a login node.";
}

export function account() {
  const { user, admin } = session.status?.caller ?? {};
  return h("div.account", [
    user && h("span", ["Signed in as ", userLink(user)]),
    admin && h("span.tag", "admin"),
    hasToken() ? button("Sign out", "sign-out") : takesTokens() && button("Sign in", "sign-in"),
  ]);
}

export const signInForm = () => isOpen && h("form.request", [
  h("label", ["Token", h("input", "", { id: "token", type: "password", required: "", autocomplete: "off" })]),
  h("button.primary", "Sign in"),
  button("Cancel", "cancel-sign-in"),
  h(complaint ? "p.error" : "p.muted", complaint || "It is kept in this tab until the tab is closed.", { role: "status" }),
], { id: "sign-in", "aria-label": "Sign in" });

/** Returns why it is refused, or "". @param {string} token */
async function check(token) {
  if (!/^[!-~]+$/.test(token)) return "That is no token: a token has only ASCII characters, and no spaces.";
  /** @type {StatusReply | ApiError} */
  const reply = await get("status", {}, { token }).catch((error) => error);
  if (reply instanceof ApiError) return `Not signed in: ${reply.message}.`;
  return reply.caller.admin ? "" : "Not signed in: the token did not reach a daemon that has tokens.";
}

/** @param {() => void} draw @param {() => void} onNewCaller */
export function startSignIn(draw, onNewCaller) {
  /** @param {boolean} open */
  function setOpen(open) {
    [isOpen, complaint] = [open, ""];
    draw();
    byId(open ? "token" : "title").focus();
  }
  onPress("sign-in", () => setOpen(true));
  onPress("cancel-sign-in", () => setOpen(false));
  onPress("sign-out", () => {
    keepToken();
    onNewCaller();
  });
  document.addEventListener("submit", async ({ target }) => {
    if (target !== byId("sign-in")) return;
    const token = /** @type {HTMLInputElement} */ (byId("token")).value.trim();
    complaint = await check(token);
    if (complaint) return draw();
    keepToken(token);
    onNewCaller();
    setOpen(false);
  });
}
