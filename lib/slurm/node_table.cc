#include "slurm/node_table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/values.h"

namespace slurmlens::slurm {

absl::Status SetNodeState(const std::vector<std::string_view>& words, Node& node) {
  if (words.empty() || Trim(words[0]).empty()) {
    return Invalid("node {} has no state, as happens before Slurm 21.08", Quoted(node.name));
  }
  node.state = ToUpper(words[0]);
  for (size_t i = 1; i < words.size(); ++i) node.flags.push_back(ToUpper(words[i]));
  // Up to 23.02 a draining node reads "allocated" however few of its CPUs are.
  if (node.state == "ALLOCATED" && Contains(node.flags, "DRAIN") && node.allocated_cpus > 0 &&
      node.allocated_cpus < node.cpus) {
    node.state = "MIXED";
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
  if (table_.nodes.empty()) return absl::DataLossError("Slurm listed no nodes");
  if (!std::ranges::is_sorted(table_.nodes, NaturalLess, &Node::name)) {
    std::ranges::sort(table_.nodes, NaturalLess, &Node::name);
  }
  // sinfo's order of a node's rows differs from run to run.
  for (Node& node : table_.nodes) std::ranges::sort(node.partitions, NaturalLess);
  table_.skipped = std::move(skipped);
  return std::move(table_);
}

}  // namespace slurmlens::slurm
