// The box that takes a batch script, pasted, dropped or chosen.

import { addressOf, changed, here } from "../../state/address.js";
import { h } from "../../parts/dom.js";
import { TYPING_PAUSE_MS, applyAddress, resetForms } from "../../parts/forms.js";
import { link } from "../../parts/links.js";

const MAX_FILE_BYTES = 4 << 20; // Slurm's own default.
// The daemon takes a request line of 20 KiB.
const MAX_ENCODED_BYTES = 16 << 10;
const DIRECTIVE = /^\s*#(SBATCH|SLURM|PBS|BSUB|BB|DW)/i;
const PLACEHOLDER = "#!/bin/bash\n#SBATCH --gres=gpu:4 --time=12:00:00";

/** Why the last script was not taken. It is shown until the address changes. */
let complaint = { text: "", address: "" };

/** @param {string} text */
const complain = (text) => (complaint = { text, address: location.hash });

/**
 * Commands and comments may hold secrets, and an address ends up in links and logs. So only the directives
 * stay, on their own lines, with ":" for the first command.
 * @param {string} script
 */
function headOf(script) {
  const lines = script.split(/\r\n|\r|\n/);
  const command = lines.findIndex((line) => /^\s*[^\s#]/.test(line));
  const late = lines.findIndex((line, index) => command >= 0 && index > command && /^\s*#SBATCH/i.test(line));
  const kept = lines.map((line, index) => {
    if (index === command) return ":";
    if (command >= 0 && index > command) return index === late ? "#SBATCH" : "";
    return DIRECTIVE.test(line) ? line : index === 0 ? line.match(/^\s*#!?/)?.[0] : "";
  });
  return script.trim() && kept.join("\n").trimEnd() + (script.includes("\r") ? "\r\n" : "\n");
}

/** Other directives start without the form's changes. @param {string} script @param {{name?: string, typing?: EventTarget}} from */
function take(script, { name, typing }) {
  const { query } = here();
  const head = headOf(script);
  const isTooLong = encodeURIComponent(head).length > MAX_ENCODED_BYTES;
  const values = { script: isTooLong ? "" : head, script_name: name };
  const isNew = !isTooLong && head !== query.script && head.split("\n").some((line) => DIRECTIVE.test(line));
  applyAddress(isNew ? addressOf("fit", "", { partition: query.partition, user: query.user, ...values }) : changed(values), typing ?? null);
  if (isNew) resetForms();
  complain(isTooLong ? "Its #SBATCH lines are too long for the page. Run slurmlens fit on it." : "");
}

/** @param {File} file @param {() => void} draw */
async function takeFile(file, draw) {
  // `sbatch` refuses a byte order mark, so it must stay.
  const text = file.size > MAX_FILE_BYTES ? ""
    : await file.arrayBuffer().then((bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes), () => "");
  if (text.trim() && !text.includes("\0")) {
    box().value = text;
    take(text, { name: file.name });
  } else {
    complain(`${file.name} is not a script: it must be a file of text in UTF-8, of at most 4 MiB.`);
  }
  draw();
}

const box = () => /** @type {HTMLTextAreaElement} */ (document.querySelector("#script textarea"));

/** @param {Query} query */
export const scriptBox = ({ script, script_name, partition, user }) => h("div.script", [
  h("label", [
    script_name ? ["The script ", h("bdi", script_name)] : "Paste a batch script, or drop it on this page",
    h("textarea", script, { rows: "5", spellcheck: "false", autocapitalize: "off", placeholder: PLACEHOLDER }),
  ]),
  h("p.actions", [
    h("input", "", { type: "file", "aria-label": "Choose a script" }),
    h("span.muted", "Its commands and comments do not leave the browser."),
    script && link(addressOf("fit", "", { partition, user }), "Remove the script"),
  ]),
  complaint.address === location.hash && complaint.text && h("p.error", complaint.text, { role: "alert" }),
], { id: "script" });

/** @param {() => void} draw */
export function startScripts(draw) {
  let timer = 0;
  addEventListener("hashchange", () => {
    clearTimeout(timer);
    if (box()) box().value = here().query.script ?? "";
  });
  document.addEventListener("input", ({ target }) => {
    if (target === box()) {
      clearTimeout(timer);
      timer = setTimeout(() => {
        take(box().value, { typing: box() });
        draw();
      }, TYPING_PAUSE_MS);
    } else if (target instanceof HTMLInputElement && target.files?.[0]) {
      takeFile(target.files[0], draw);
      target.value = "";
    }
  });
  const hasFile = (/** @type {DragEvent} */ event) => box() && event.dataTransfer?.types.includes("Files");
  document.addEventListener("dragover", (event) => hasFile(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    const file = hasFile(event) && event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    takeFile(file, draw);
  });
}
