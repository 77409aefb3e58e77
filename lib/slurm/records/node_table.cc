#include "slurm/records/node_table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/values/gres.h"

namespace slurmlens::slurm {

absl::Status SetNodeState(const std::vector<std::string_view>& words, Node& node) {
  if (words.empty() || Trim(words[0]).empty())
    return Invalid("node {} has no state, as happens before Slurm 21.08", Quoted(node.name));
  node.state = ToUpper(words[0]);
  for (size_t i = 1; i < words.size(); ++i) node.flags.push_back(ToUpper(words[i]));
  // Up to 23.02 a draining node reads "allocated" however few of its CPUs are.
  if (node.state == "ALLOCATED" && Contains(node.flags, "DRAIN") && node.allocated_cpus > 0 &&
      node.allocated_cpus < node.cpus) {
    node.state = "MIXED";
  }
  return absl::OkStatus();
}

absl::Status NodeTableBuilder::ReadGpus(std::string_view total, std::string_view used, Node& node) {
  ASSIGN_OR_RETURN(node.gpus, ParseNodeGpus(total, used, gpu_gres_));
  if (!node.gpus.empty()) node.held_gpus = ParseHeldGpus(node.gpus, used, gpu_gres_);
  node.gpu_sockets = CountGpuSockets(total, gpu_gres_);
  node.other_gres = ParseOtherGres(total, used, gpu_gres_);
  if (node.gpus.empty() && table_.uncounted_gres.empty()) {
    if (const std::string_view name = NameLikeGpu(total); !gpu_gres_.Has(name))
      table_.uncounted_gres = name;
  }
  return absl::OkStatus();
}

void NodeTableBuilder::AddNode(Node node) {
  if (node.state == "FUTURE") return;
  const auto [position, is_new] = positions_.try_emplace(node.name, table_.nodes.size());
  if (is_new) {
    table_.nodes.push_back(std::move(node));
    return;
  }
  std::vector<std::string>& known = table_.nodes[position->second].partitions;
  for (std::string& partition : node.partitions) {
    if (!Contains(known, partition)) known.push_back(std::move(partition));
  }
}

void NodeTableBuilder::AddPartition(Partition partition) {
  if (std::ranges::find(table_.partitions, partition.name, &Partition::name) ==
      table_.partitions.end()) {
    table_.partitions.push_back(std::move(partition));
  }
}

absl::StatusOr<NodeTable> NodeTableBuilder::Build(Skipped skipped) && {
  if (table_.nodes.empty() && skipped.count > 0)
    return absl::DataLossError("no node is readable; the first: " + skipped.first_error);
  if (!std::ranges::is_sorted(table_.nodes, NaturalLess, &Node::name))
    std::ranges::sort(table_.nodes, NaturalLess, &Node::name);
  // sinfo's order of a node's rows differs from run to run.
  for (Node& node : table_.nodes) std::ranges::sort(node.partitions, NaturalLess);
  table_.skipped = std::move(skipped);
  return std::move(table_);
}

}  // namespace slurmlens::slurm
