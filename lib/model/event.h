#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/jobs/job_run.h"

namespace slurmlens {

// The database stores these numbers, so a new kind goes last.
enum class EventKind : uint8_t {
  kJobSubmitted,
  kJobStarted,
  kJobRequeued,
  kJobEnded,
  kJobNearLimit,
  kJobNeverStarts,
  kJobGpusUnused,
  kNodeDown,
  kNodeDrained,
  kNodeResumed,
  kGap,
  kJobRequeuedUnseen  // The run that ended is not known, so the event has the one after it.
};

// The name of each kind, in that order.
inline constexpr std::string_view kEventKindNames[] = {"job_submitted",
                                                       "job_started",
                                                       "job_requeued",
                                                       "job_ended",
                                                       "job_near_limit",
                                                       "job_never_starts",
                                                       "job_gpus_unused",
                                                       "node_down",
                                                       "node_drained",
                                                       "node_resumed",
                                                       "gap",
                                                       "job_requeued"};

inline std::string_view NameOf(EventKind kind) {
  return kEventKindNames[static_cast<size_t>(kind)];
}
constexpr uint32_t BitOf(EventKind kind) { return 1U << static_cast<int>(kind); }

struct Event {
  int64_t position = 0;  // Ascends in the order in which events were recorded.
  UnixTime time = 0;
  EventKind kind = EventKind::kGap;
  std::optional<JobRun> run;  // As it is known now.
  std::string node;
  std::string detail;  // What the run does not tell, such as a node's reason.
};

}  // namespace slurmlens
