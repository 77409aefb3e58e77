#pragma once

// The parts of the layout, from `scontrol show`.

#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/site/layout.h"

namespace slurmlens::slurm {

template <typename T>
struct Parsed {
  T value;
  Skipped skipped;
};

absl::StatusOr<Parsed<ControllerConfig>> ParseConfig(std::string_view output);
absl::StatusOr<Parsed<NodeLayout>> ParseNodeLayout(std::string_view output,
                                                   const GpuGres& gpu_gres);
absl::StatusOr<Parsed<std::vector<Partition>>> ParsePartitions(std::string_view output);
absl::StatusOr<Parsed<std::vector<Reservation>>> ParseReservations(std::string_view output);
absl::StatusOr<Topology> ParseTopology(std::string_view output);

// A partition's Allow or Deny list, in which "ALL" and no value both mean an empty list.
std::vector<std::string> ParseAccessList(std::string_view text);

}  // namespace slurmlens::slurm
