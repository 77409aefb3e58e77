#include "collect/history/past_outages.h"

#include "slurm/commands/node_events.h"
#include "slurm/commands/sacct.h"
#include "store/outages.h"

namespace slurmlens::collect {
namespace {

// Power saving has a row for each time that a node sleeps.
constexpr size_t kMaxEventBytes = 8 * kMiB;
// The controller may send slurmdbd an event late.
constexpr uint32_t kSecondsAskedAgain = 3600;

class OutageReader {
 public:
  explicit OutageReader(std::shared_ptr<Recorder> recorder) : recorder_(std::move(recorder)) {}

  Reading operator()(CommandRunner& runner, const Snapshot& current) {
    const std::shared_ptr<const History> history = recorder_->Current();
    if (const SourceHealth& layout = current.health(SourceId::kLayout); layout.absent)
      return {.status = layout.status, .absent = true};
    const Tick now = Clock().Now().tick;
    if (history->queue && now >= next_) {
      next_ = now + current.health(SourceId::kLayout).period;
      status_ = Read(runner, *history);
    }
    return {.status = status_, .absent = absl::IsNotFound(status_)};
  }

 private:
  absl::Status Read(CommandRunner& runner, const History& history) {
    since_ = std::clamp(since_, std::min(history.kept_since, history.now), history.now);
    const absl::StatusOr<std::string> output =
        runner.Capture(NodeEventsCommand(since_), kMaxEventBytes);
    if (absl::IsResourceExhausted(output.status()) || absl::IsDeadlineExceeded(output.status()))
      since_ = history.now - (history.now - since_) / 4;
    RETURN_IF_ERROR(output.status());
    ASSIGN_OR_RETURN(const std::vector<Outage> outages, slurm::ParseNodeEvents(*output));
    // The recorder tells of a database that fails.
    const absl::Status written = recorder_->Apply([&](store::Connection& connection, History&) {
      for (const Outage& outage : outages) store::AddPastOutage(connection, outage);
    });
    if (written.ok()) since_ = history.now - std::min(history.now, kSecondsAskedAgain);
    return absl::OkStatus();
  }

  std::shared_ptr<Recorder> recorder_;
  UnixTime since_ = 0;
  Tick next_;
  absl::Status status_;
};

}  // namespace

Command NodeEventsCommand(UnixTime since) {
  return {"sacctmgr",
          {"--parsable2", "show", "event", "Event=Node", "Start=" + slurm::SacctTime(since),
           slurm::kNodeEventsFormat},
          "sacctmgr-events.txt",
          {"TZ=UTC"}};
}

SourceCommand PastOutagesCommand(std::shared_ptr<Recorder> recorder) {
  return {
      .name = "sacctmgr show event", .read = OutageReader(std::move(recorder)), .optional = true};
}

}  // namespace slurmlens::collect
