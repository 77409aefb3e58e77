#include "collect/history/causes.h"

#include <set>

#include "history/job_runs.h"
#include "system/clock.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kMaxRunsAsked = 1000;

}  // namespace

absl::Status LookUpCauses(Recorder& recorder, const EndedJobs& accounting, bool only_if_awaited) {
  const std::shared_ptr<const History> history = recorder.Current();
  if (!history->queue) return absl::OkStatus();
  CompactArena arena;
  store::Runs wanting;
  // The recorder tells of a database that fails.
  const absl::Status read = history->database->Read([&](store::Connection& connection) {
    wanting = store::RunsThatWantLookup(connection, kMaxRunsAsked, arena);
  });
  if (only_if_awaited) std::erase_if(wanting, std::not_fn(&JobRun::holds_events));
  if (!read.ok()) return absl::OkStatus();

  // A signal is on a step, and one job can have a hundred thousand of those.
  for (const bool with_steps : {false, true}) {
    std::set<uint32_t> ids;
    for (const JobRun& run : wanting) {
      if (with_steps == (run.from_accounting && history::LacksEndCause(run)))
        ids.insert(run.raw_id);
    }
    if (ids.empty()) continue;
    const std::vector<uint32_t> raw_ids(ids.begin(), ids.end());
    const UnixTime now = ToUnixTime(Clock().Now().wall);
    ASSIGN_OR_RETURN(const EndedJobs::Answer answer, accounting.Of(raw_ids, with_steps));
    recorder
        .Apply([&](store::Connection& connection, History& next) {
          history::AddLookedUp(connection, next, raw_ids, answer.jobs, now);
        })
        .IgnoreError();
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::collect
