#include "collect/history/job_use.h"

#include "system/clock.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kMaxTimeForUse = std::chrono::seconds(2);
constexpr Duration kPauseForSteps = std::chrono::seconds(2);
// For so long a run's steps may take to end and to reach an accounting that answers.
constexpr uint32_t kMaxSecondsForSteps = 600;

}  // namespace

absl::StatusOr<bool> UseReader::ReadBatch(Recorder& recorder, const EndedJobs& accounting) {
  CompactArena arena;
  store::Runs runs;
  // The recorder tells of a database that fails.
  const absl::Status read = recorder.Current()->database->Read([&](store::Connection& connection) {
    runs = store::RunsThatWantUse(connection, batch_, arena);
  });
  if (!read.ok() || runs.empty()) return false;
  const UnixTime now = ToUnixTime(Clock().Now().wall);
  const absl::StatusOr<EndedJobs::Answer> answer = accounting.StepsOf(runs);
  if (!answer.ok()) {
    answers_since_.reset();
    batch_ = std::max<size_t>(runs.size() / 4, 1);
    return answer.status();
  }
  batch_ =
      std::clamp<size_t>(answer->is_too_long ? runs.size() / 4 : 2 * batch_, 1, kMaxRunsInBatch);
  if (answer->is_too_long && runs.size() > 1) return true;

  if (!answers_since_) answers_since_ = now;
  UnixTime given_up_before =
      now < *answers_since_ + kMaxSecondsForSteps ? 0 : now - kMaxSecondsForSteps;
  if (answer->is_too_long) given_up_before = UINT32_MAX;
  size_t done = 0;
  const absl::Status written = recorder.Apply([&](store::Connection& connection, History&) {
    done = history::AddUse(connection, runs, answer->jobs, answer->steps, given_up_before);
  });
  if (done == 0) next_ = Clock().Now().tick + kPauseForSteps;
  return written.ok() && 2 * done > runs.size();
}

absl::Status UseReader::Read(Recorder& recorder, const EndedJobs& accounting) {
  const Tick started = Clock().Now().tick;
  for (bool has_more = started >= next_;
       has_more && Clock().Now().tick < started + kMaxTimeForUse;) {
    ASSIGN_OR_RETURN(has_more, ReadBatch(recorder, accounting));
  }
  return absl::OkStatus();
}

}  // namespace slurmlens::collect
