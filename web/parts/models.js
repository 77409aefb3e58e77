// The choice of a GPU model.

import { choice } from "./forms.js";
import { ask } from "../state/queries.js";

/** @param {string} [partition] @param {string} [byDefault] */
export function modelChoice(partition, byDefault = "any") {
  /** @type {[string, string][]} */
  const models = /** @type {GpusReply=} */ (ask("gpus", { partition }).reply)?.models.map(({ model }) => [model, model]) ?? [];
  return choice("GPU model", "gpu_model", [["", byDefault], ...models]);
}
