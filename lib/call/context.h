#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "call/call_inputs.h"
#include "call/call_state.h"
#include "call/remembered_orders.h"
#include "collect/lookups/lookups.h"
#include "model/jobs/job_run.h"
#include "usage/access/visibility.h"
#include "usage/analysis/analysis.h"

namespace slurmlens {

using usage::Access;
using usage::Visibility;

enum class Transport : uint8_t { kHttp, kGrpc };

// For whom a result may hold: CallerFacts::has_uid and CallerFacts::uid.
using Audience = std::pair<std::optional<bool>, std::optional<uint32_t>>;

// What outlasts a snapshot.
struct Services {
  RememberedOrders& orders;
  collect::JobLookups& jobs;
  collect::GroupLookups& groups;
  const std::function<bool()>* refresh_limits = nullptr;  // As collect::Collector::RefreshLimits.
};

// All that a method may use to answer one call. What is public here is the same for all calls with
// one snapshot and visibility. The rest is read through functions that record it in CallInputs, so
// who may share a reply follows from how it was made.
class Context {
 public:
  // `call_state` and `inputs` must outlive it.
  Context(std::shared_ptr<const usage::Analysis> data, Caller caller, const Visibility& visibility,
          Transport transport, Services services, CallState& call_state, CallInputs& inputs);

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

  bool HasUid() const;
  std::optional<uint32_t> Uid() const;
  bool Owns(const Job& job) const;
  // Of a job in the queue.
  bool Sees(const Job& job) const {
    return IsOpen(visibility.jobs) || (SeesOwnJobsOnly() && Owns(job));
  }
  bool SeesLookedUp(const Job& job) const { return IsOpen(visibility.looked_up_jobs) || Owns(job); }
  // OK if the caller may see what accounting says of this job.
  absl::Status CheckAccounted(const Job& job) const;
  bool SeesOwnJobsOnly() const {
    return !IsOpen(visibility.jobs) && visibility.jobs != Access::kAwaitsController && HasUid();
  }

  // A record is as private as what it was read from.
  bool SeesInHistory(const JobRun& record) const {
    return Sees(record) && (record.is_public || SeesLookedUp(record)) &&
           (!record.from_accounting || IsOpen(visibility.accounted_jobs) || Owns(record));
  }
  // Whether accounting fills the gaps for every job that the caller sees in the queue.
  bool SeesAccountedHistory() const {
    return visibility.has_all_accounting &&
           (IsOpen(visibility.accounted_jobs) || SeesOwnJobsOnly());
  }
  // Whether it has taken in the snapshot's queue. A disk that is slow or full keeps it behind.
  bool HistoryIsCurrent() const { return history().queue && history().queue == snapshot().jobs; }
  // From when the history has every job that the caller would have seen in the queue.
  UnixTime HistoryWholeSince() const;

  const Snapshot& snapshot() const { return data->snapshot; }
  // Empty before the jobs have been read.
  const History& history() const;

  // The time in seconds since 1970, in whole steps from the reading of the jobs. The calls within
  // one step can share a result.
  int64_t TimeInSteps(Duration step) const;

  bool IsBefore(Tick time) const;

  // Whether the caller has gone, so that long work can stop. Such a result is never shared.
  bool IsAbandoned() const;

  // Has the limits read again if they are old. At a run's first use, returns whether a reading is
  // on its way.
  bool UseLimits() const;

  // As in collect::GroupLookups.
  Outcome<std::vector<std::string>> FindGroups(const std::string& user) const;
  Outcome<std::vector<std::string>> FindGids(const std::vector<std::string>& groups) const;
  Outcome<std::vector<std::string>> FindName(uint32_t uid) const;

  // Returns its id. Each caller who is given the result holds the order too.
  uint64_t RememberOrder(RememberedOrders::Order order) const;

  // A result that uses any of the next five is for this call alone.

  // NotYet until the call has lasted `time`, or its caller's deadline has come.
  Outcome<> WaitFor(Duration time) const;
  int64_t Now() const { return std::chrono::system_clock::to_time_t(call_state().now.wall); }
  const Caller& caller() const { return Unshared(caller_); }
  CallState& call_state() const { return Unshared(call_state_); }
  const Services& services() const { return Unshared(services_); }

  // What an earlier run of the method left in CallState::memory, or null.
  template <typename T>
  T* Resumed() const {
    return call_state_.memory.has_value() ? std::any_cast<T>(&call_state().memory) : nullptr;
  }

  // For caches. None of these records anything.
  CallInputs& inputs() const { return *inputs_; }
  Context RecordingIn(CallInputs& inputs) const;
  std::array<Audience, 3> Audiences() const;  // Those that the caller is in, the widest first.
  bool WouldLearn(const CallerFacts& facts) const { return facts.HoldFor(caller_); }
  bool WouldRead(const CallInputs& inputs) const;
  uint64_t client() const { return caller_.client; }  // For quotas. It must not shape a result.

  const std::shared_ptr<const usage::Analysis> data;
  const Visibility visibility;
  const Transport transport;

 private:
  template <typename T>
  T& Unshared(T& value) const {
    inputs_->is_repeatable = false;
    return value;
  }
  bool RefreshLimits() const;
  template <typename Find>
  Outcome<std::vector<std::string>> LookUpInSystem(Find find) const;

  const Caller caller_;
  const Services services_;
  CallState& call_state_;
  CallInputs* inputs_;
};

// The text of a command's error, without any of Slurm's output that the caller may not see.
std::string ErrorText(const Context& context, const absl::Status& error);

// Why a source's data is not being served.
absl::Status NotServed(const Context& context, SourceId id);

// OK when nodes and jobs are being served and every source has been tried once.
absl::Status Readiness(const Context& context);

}  // namespace slurmlens
