#pragma once

#include "filters/user.h"

namespace slurmlens::cli {

// What `nodes` and `gpus` share.
struct NodeFilters {
  Flags FlagsWith(const Flags& others);

  // Of the nodes that `request` selects, those that take jobs now and that the user may submit to,
  // with those partitions alone. With `with_unusable` also the others; one that is closed to the
  // user has no partitions.
  absl::StatusOr<v1::ListNodesResponse> ListUsable(Client& client, v1::ListNodesRequest request,
                                                   bool with_unusable = false) const;

  std::string partition;
  std::string user;
  std::string gpu_model;
};

}  // namespace slurmlens::cli
