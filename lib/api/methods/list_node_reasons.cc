#include <map>
#include <set>

#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "base/shell.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::api {
namespace {

using NodesWithReason = std::pair<std::string_view, std::vector<const usage::NodeUsage*>>;

void FillReason(const NodesWithReason& group, v1::NodeReason& out) {
  const auto& [reason, nodes] = group;
  std::vector<std::string_view> names;
  std::set<std::string> users, outages;
  for (const usage::NodeUsage* usage : nodes) {
    const Node& node = *usage->node;
    names.emplace_back(node.name);
    outages.emplace(usage::OutageOf(node));
    if (!node.reason_user.empty()) users.insert(node.reason_user);
    if (node.reason_time && (!out.has_since() || *node.reason_time < out.since().seconds()))
      out.mutable_since()->set_seconds(*node.reason_time);
    out.set_gpus(out.gpus() + usage->gpus.total());
  }
  out.mutable_reason()->assign(reason);
  out.mutable_reason_class()->assign(usage::OutageClassOf(reason));
  out.set_nodes(CompressHosts(names));
  out.set_node_count(nodes.size());
  out.mutable_users()->Add(users.begin(), users.end());
  out.mutable_outages()->Add(outages.begin(), outages.end());
}

}  // namespace

absl::StatusOr<v1::ListNodeReasonsResponse> ListNodeReasons(
    const Context& context, const v1::ListNodeReasonsRequest& request) {
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.Nodes());
  ASSIGN_OR_RETURN(const usage::PartitionUsage* partition,
                   context.NodePartition(request.partition()));
  v1::ListNodeReasonsResponse response;
  DescribeSnapshot(context, Needs::kNodes, *response.mutable_snapshot());
  std::map<std::string_view, std::vector<const usage::NodeUsage*>> by_reason;
  const auto count = [&](const usage::NodeUsage& node, std::string_view status) {
    response.set_node_count(response.node_count() + 1);
    ++(*response.mutable_nodes_by_status())[std::string(status)];
    if (usage::OutageOf(*node.node).empty()) return;
    response.set_nodes_in_outage(response.nodes_in_outage() + 1);
    by_reason[node.node->reason].push_back(&node);
  };
  if (partition != nullptr) {
    for (const usage::NodeUsage* node : partition->nodes)
      count(*node, StatusOf(partition->AsCounted(*node)));
  } else {
    for (const usage::NodeUsage& node : cluster->nodes()) count(node, StatusOf(node));
  }
  std::vector<NodesWithReason> reasons(by_reason.begin(), by_reason.end());
  std::ranges::stable_sort(reasons, std::greater(),
                           [](const NodesWithReason& group) { return group.second.size(); });
  const auto name = [](const NodesWithReason& group) { return group.first; };
  const auto add = [&](const NodesWithReason& group) -> auto& {
    FillReason(group, *response.add_reasons());
    return *response.reasons().rbegin();
  };
  RETURN_IF_ERROR(
      FillNamedPage(context, 'y', ListOrder::kRanked, request, reasons, name, add, response));
  return response;
}

}  // namespace slurmlens::api
