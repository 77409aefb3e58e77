#include "filters/node_filters.h"

#include <map>

namespace slurmlens::cli {

Flags NodeFilters::FlagsWith(const Flags& others) {
  Flags flags = {{"-p,--partition", "NAME", "Only this partition", &partition},
                 UserFlag(user),
                 {"--gpu-model", "MODEL", "Only this model of GPU", &gpu_model}};
  flags.insert(flags.end(), others.begin(), others.end());
  return flags;
}

absl::StatusOr<v1::ListNodesResponse> NodeFilters::ListUsable(Client& client,
                                                              v1::ListNodesRequest request,
                                                              bool with_unusable) const {
  request.set_partition(partition);
  request.set_gpu_model(gpu_model);
  if (!with_unusable) request.set_available(true);
  ASSIGN_OR_RETURN(auto open,
                   AsUser<v1::ListNodesResponse>(client, user, request,
                                                 "your access to partitions was not checked"));
  if (!with_unusable) {
    if (open.nodes().empty())
      client.Note("no node that matches is usable; `slurmlens nodes --all` shows why");
    return open;
  }
  ASSIGN_OR_RETURN(auto all, client.Call<v1::ListNodesResponse>(request));
  std::map<std::string_view, const v1::Node*> by_name;
  for (const v1::Node& node : open.nodes()) by_name[node.name()] = &node;
  for (v1::Node& node : *all.mutable_nodes()) {
    const auto found = by_name.find(node.name());
    found == by_name.end() ? node.clear_partitions() : node.CopyFrom(*found->second);
  }
  return all;
}

}  // namespace slurmlens::cli
