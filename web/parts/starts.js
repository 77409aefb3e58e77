// When a waiting job will start, and what its priority is made of.

import { facts, h } from "./dom.js";
import { count, date } from "./format.js";

/** @param {Api<"StartEstimate">} [estimate] */
export function startRange(estimate) {
  if (!estimate) return undefined;
  const [likely, latest] = [date(estimate.likely_time), date(estimate.latest_time)];
  if (estimate.basis === "plan") return [`between now and ${latest}`, h("small", "From time limits alone. Jobs often end earlier.")];
  return likely === latest
    ? [`about ${likely}`, h("small", "Nine in ten such jobs start by then.")]
    : [`${likely} to ${latest}`, h("small", "Most likely the first. Nine in ten such jobs start by the second.")];
}

/** @param {Api<"PriorityFactors">} factors */
export function priority(factors) {
  const points = (/** @type {number} */ value) => value !== 0 && count(value);
  return [
    factors.message && h("p", factors.message),
    facts({
      Priority: h("strong", count(factors.total)),
      "Fair share": points(factors.fairshare),
      Age: points(factors.age),
      QOS: points(factors.qos),
      Partition: points(factors.partition),
      "Job size": points(factors.job_size),
      Resources: points(factors.tres),
      Association: points(factors.association),
      Site: points(factors.site),
      Nice: points(-factors.nice),
    }),
  ];
}
