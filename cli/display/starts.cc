#include "display/starts.h"

#include "base/text.h"
#include "display/words.h"
#include "terminal/table.h"

namespace slurmlens::cli {
namespace {

std::string PartOf(uint32_t part, uint32_t all) {
  return all == 0 ? "-" : Percent(static_cast<double>(part) / all);
}

}  // namespace

std::string DescribeStart(const v1::StartEstimate& estimate) {
  if (estimate.basis() == "plan")
    return fmt::format("by {}, from time limits alone", LocalTime(estimate.latest_time()));
  return fmt::format("about {}, and nine in ten by {}", LocalTime(estimate.likely_time()),
                     LocalTime(estimate.latest_time()));
}

std::string DescribePriority(const v1::PriorityFactors& factors) {
  const std::pair<std::string_view, int64_t> parts[] = {{"fair share", factors.fairshare()},
                                                        {"age", factors.age()},
                                                        {"QOS", factors.qos()},
                                                        {"partition", factors.partition()},
                                                        {"job size", factors.job_size()},
                                                        {"resources", factors.tres()},
                                                        {"association", factors.association()},
                                                        {"site", factors.site()},
                                                        {"nice", -factors.nice()}};
  std::vector<std::string> terms;
  for (const auto& [name, points] : parts) {
    if (points != 0) terms.push_back(fmt::format("{} {}", name, points));
  }
  return std::to_string(factors.total()) + (terms.empty() ? "" : ": " + Join(terms, ", "));
}

void AppendScores(const v1::GetStatusResponse& status, const Style& style, Lines& lines) {
  Table scores({Elastic("PARTITION"), Number("STARTS"), Number("LIKELY"), Number("PLAN"),
                Number("SLURM"), Number("BOUND_HELD")});
  for (const v1::StartScore& score : status.start_scores()) {
    scores.Add({score.partition(), Count(score.starts()),
                PartOf(score.likely_right(), score.starts()),
                PartOf(score.plan_right(), score.starts()),
                PartOf(score.slurm_right(), score.slurm_estimates()),
                PartOf(score.latest_held(), score.starts())});
  }
  if (!status.start_scores().empty()) {
    AppendParagraph(
        lines, {Text("Start estimates within a factor of two of the real wait:", Color::kDim)});
    Append(lines, scores.Draw(style));
  }
  Table wrong({Fixed("ANSWER"), Elastic("SLURM_REASON"), Number("JOBS"), Fixed("LAST_JOB"),
               Number("WHEN")});
  for (const v1::Misjudgement& one : status.misjudgements())
    wrong.Add(
        {one.answer(), one.reason(), Count(one.jobs()), one.last_job_id(), Ago(one.last_time())});
  if (!status.misjudgements().empty()) {
    AppendParagraph(lines,
                    {Text("Jobs that Slurm treated otherwise than the fit said:", Color::kDim)});
    Append(lines, wrong.Draw(style));
  }
}

}  // namespace slurmlens::cli
