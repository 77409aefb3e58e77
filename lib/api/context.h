#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "api/call_state.h"
#include "collect/lookups.h"
#include "usage/analysis.h"
#include "usage/visibility.h"

namespace slurmlens::api {

using usage::Access;
using usage::Visibility;

class Rankings;
class RememberedOrders;

enum class Transport : uint8_t { kHttp, kGrpc };

struct Caller {
  std::optional<uint32_t> uid;  // Known on a unix socket.
  bool admin = false;           // Sees all that the daemon sees.
  uint64_t client = 0;          // Calls with the same value share one turn at what is limited.
  std::string forwarded_user;   // Only through a trusted proxy.
  bool may_send_token = false;
};

// What outlasts a snapshot.
struct Services {
  Rankings& rankings;
  RememberedOrders& orders;
  collect::JobLookups& jobs;
  collect::GroupLookups& groups;
};

// All that a method may use to answer one call.
struct Context {
  // Each fails if the data is not being served, or this caller may not ask for it.
  absl::StatusOr<const usage::Cluster*> Nodes() const;
  absl::StatusOr<const usage::Cluster*> NodesAndPartitions() const;
  absl::StatusOr<const usage::Queue*> Jobs() const;

  // The partition of a filter on nodes: null for an empty name, NOT_FOUND for an unknown one.
  absl::StatusOr<const usage::PartitionUsage*> NodePartition(std::string_view name) const;
  // Checks the partition of a filter on jobs, as far as partitions are known and may be shown.
  absl::Status CheckJobPartition(std::string_view name) const;

  // OK if `access` is open. Otherwise the cause and its cure; `word` is PrivateData's for the data.
  absl::Status Check(Access access, std::string_view word) const;

  bool Owns(const Job& job) const { return caller.uid && job.uid == caller.uid; }
  // Of a job in the queue.
  bool Sees(const Job& job) const {
    return IsOpen(visibility.jobs) || (SeesOwnJobsOnly() && Owns(job));
  }
  bool SeesLookedUp(const Job& job) const { return IsOpen(visibility.looked_up_jobs) || Owns(job); }
  // OK if the caller may see what accounting says of this job.
  absl::Status CheckAccounted(const Job& job) const;
  // If not, a request gets the same reply as from any caller with the same visibility.
  bool SeesOwnJobsOnly() const {
    return caller.uid && !IsOpen(visibility.jobs) && visibility.jobs != Access::kAwaitsController;
  }

  // A record is as private as what it was read from.
  bool SeesInHistory(const HistoryRecord& record) const {
    return Sees(record) && (record.from_cache || SeesLookedUp(record)) &&
           (!record.from_accounting || IsOpen(visibility.accounted_jobs) || Owns(record));
  }
  // Whether accounting fills the gaps for every job that the caller sees in the queue.
  bool SeesAccountedHistory() const {
    return visibility.has_all_accounting &&
           (IsOpen(visibility.accounted_jobs) || SeesOwnJobsOnly());
  }
  // From when the history has every job that the caller would have seen in the queue.
  UnixTime HistoryWholeSince() const {
    return SeesAccountedHistory() ? history().CoveredSince() : history().SeenSince();
  }

  const Snapshot& snapshot() const { return data->snapshot; }
  // Empty before the jobs have been read.
  const History& history() const;

  std::shared_ptr<const usage::Analysis> data;
  Caller caller;
  Visibility visibility;
  Transport transport;
  Services services;
  CallState& call_state;
};

// The text of a command's error, without any of Slurm's output that the caller may not see.
std::string ErrorText(const Context& context, const absl::Status& error);

// Why a source's data is not being served.
absl::Status NotServed(const Context& context, SourceId id);

// OK when nodes and jobs are being served and every source has been tried once.
absl::Status Readiness(const Context& context);

}  // namespace slurmlens::api
