#pragma once

#include <memory>
#include <string_view>

#include "api/call_state.h"
#include "api/visibility.h"
#include "collect/lookups.h"
#include "usage/analysis.h"

namespace slurmlens::api {

class Rankings;

enum class Transport : uint8_t { kHttp, kGrpc };

// What outlasts a snapshot.
struct Services {
  Rankings& rankings;
  collect::JobLookups& jobs;
  collect::GroupLookups& groups;
};

// All that a method may use to answer one call.
struct Context {
  Context(std::shared_ptr<const usage::Analysis> data, const Policy& policy, const Caller& caller,
          Transport transport, const Services& services, CallState& call_state);

  // Each fails if the data is not being served, or this caller may not ask for it.
  absl::StatusOr<const usage::Cluster*> Nodes() const;
  absl::StatusOr<const usage::Queue*> Jobs() const;

  // The partition of a filter on nodes: null for an empty name, NOT_FOUND for an unknown one.
  absl::StatusOr<const usage::PartitionUsage*> NodePartition(std::string_view name) const;
  // Checks the partition of a filter on jobs, as far as partitions are known and may be shown.
  absl::Status CheckJobPartition(std::string_view name) const;

  const Snapshot& snapshot() const { return data->snapshot; }

  std::shared_ptr<const usage::Analysis> data;
  Caller caller;
  Visibility visibility;
  Transport transport;
  Services services;
  CallState& call_state;
};

// A source's last error, without any of Slurm's output that the caller may not see.
std::string ErrorOf(const Context& context, SourceId id);

// Why a source's data is not being served.
absl::Status NotServed(const Context& context, SourceId id);

// OK when nodes and jobs are being served and every source has been tried once.
absl::Status Readiness(const Context& context);

}  // namespace slurmlens::api
