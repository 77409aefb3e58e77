// Runs a trace through the daemon's estimator, as docs/start-times.md describes. The estimates go
// to standard output, and their score to standard error.

#include <sysexits.h>

#include <map>
#include <numeric>

#include <CLI/CLI.hpp>

#include "model/starts/start_table.h"
#include "plan.h"
#include "system/files.h"

namespace slurmlens::backtest {
namespace {

constexpr uint32_t kTenMinutes = 600;

// Nothing for a job that is larger than the cluster.
using Results = std::vector<std::optional<PastStart>>;

// Each job is estimated at its submission, from the jobs that had started by then.
Results EstimateEach(std::span<const TracedJob> jobs, int64_t nodes) {
  std::vector<size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return jobs[i].submit; });
  Results results(jobs.size());
  std::vector<const TracedJob*> unfinished;
  std::multimap<int64_t, PastStart> by_start;  // Those that the table lacks.
  StartTable table;
  for (const size_t i : order) {
    const TracedJob& job = jobs[i];
    std::erase_if(unfinished, [&](const TracedJob* other) { return other->end() <= job.submit; });
    std::vector<PastStart> starts = table.starts();
    while (!by_start.empty() && by_start.begin()->first <= job.submit)
      starts.push_back(by_start.extract(by_start.begin()).mapped());
    table = StartTable(std::move(starts));
    if (job.nodes <= nodes) {
      PastStart& result = results[i].emplace();
      result.plan = {.seconds = static_cast<uint32_t>(std::min<int64_t>(
                         PlannedStart(job, unfinished, nodes) - job.submit, UINT32_MAX)),
                     .gpus = static_cast<uint32_t>(job.nodes),
                     .time_limit = static_cast<uint32_t>(job.limit)};
      result.estimate = table.Estimate(result.plan, [](const PastStart&) { return true; });
      result.waited = job.wait;
      by_start.emplace(job.start(), result);
    }
    unfinished.push_back(&job);
  }
  return results;
}

void PrintScore(std::string_view group, const Results& results, bool (*is_in)(const PastStart&)) {
  StartScore score;
  for (const std::optional<PastStart>& start : results) {
    if (start && is_in(*start)) score.Add(*start);
  }
  if (score.likely.tried == 0) return;
  fmt::print(stderr,
             "{} jobs {}: likely is within a factor of two for {:.1f}%, the plan for {:.1f}%; "
             "latest holds for {:.1f}%\n",
             score.likely.tried, group, 100 * score.likely.ratio(), 100 * score.plan.ratio(),
             100 * score.latest.ratio());
}

absl::Status Run(const std::string& path, int64_t nodes) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  const absl::StatusOr<std::vector<TracedJob>> jobs = ParseTrace(text);
  RETURN_IF_ERROR(Annotate(path, jobs.status()));
  const Results results = EstimateEach(*jobs, nodes);
  fmt::print("planned,likely,latest\n");
  for (const std::optional<PastStart>& one : results) {
    one ? fmt::print("{},{},{}\n", one->plan.seconds, one->estimate.likely, one->estimate.latest)
        : fmt::print(",,\n");
  }
  if (std::fflush(stdout) != 0) return SystemError("standard output");
  PrintScore("for which the plan says over ten minutes", results,
             [](const PastStart& start) { return start.plan.seconds > kTenMinutes; });
  PrintScore("that waited over ten minutes", results,
             [](const PastStart& start) { return start.waited > kTenMinutes; });
  return absl::OkStatus();
}

}  // namespace
}  // namespace slurmlens::backtest

int main(int argc, char** argv) try {
  CLI::App app("Estimates the wait of each job of a trace", "./dev backtest");
  int nodes = 0;
  std::string path;
  app.add_option("--nodes", nodes, "How many the cluster has")
      ->required()
      ->check(CLI::Range(1, INT_MAX));
  app.add_option("FILE", path, "CSV with the columns submit, wait, run, limit and nodes")
      ->required();
  CLI11_PARSE(app, argc, argv);
  const absl::Status status = slurmlens::backtest::Run(path, nodes);
  if (!status.ok()) fmt::print(stderr, "backtest: {}\n", slurmlens::MessageOf(status));
  return status.ok() ? EX_OK : EX_DATAERR;
} catch (const std::exception& error) {
  std::fprintf(stderr, "backtest: %s\n", error.what());
  return EX_SOFTWARE;
}
