#include "api/messages/cluster.h"

#include <deque>

#include <absl/container/flat_hash_set.h>

#include "api/messages/freshness.h"
#include "api/messages/outages.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/access.h"
#include "api/requests/node_search.h"
#include "base/hostlist.h"
#include "base/shell.h"
#include "base/utf8.h"
#include "usage/counting/gpu_models.h"

namespace slurmlens::api {
namespace {

using usage::NodeUsage;
using usage::PartitionUsage;

bool Matches(const NodeUsage& node, const v1::ListNodesRequest& request, const Models& models) {
  if (request.has_available() && node.available() != request.available()) return false;
  const auto is_named = [&](const auto& entry) { return Contains(models, entry.model); };
  return IdleGpusOf(node, models) >= request.min_idle_gpus() &&
         (request.gpu_model().empty() || std::ranges::any_of(node.models, is_named));
}

void NoteIfClosed(const PartitionUsage* partition, v1::Node& out) {
  if (partition != nullptr && partition->closed())
    out.set_partition_state(partition->partition.state);
}

absl::StatusOr<absl::flat_hash_set<const NodeUsage*>> NodesNamed(const usage::Cluster& cluster,
                                                                 std::string_view hostlist) {
  absl::flat_hash_set<const NodeUsage*> nodes;
  if (hostlist.empty()) return nodes;
  const auto names = ExpandHostlist(hostlist);
  if (!names.ok()) return Annotate("names", names.status());
  std::vector<std::string_view> unknown;
  for (const std::string& name : *names) {
    const NodeUsage* node = cluster.FindNode(name);
    node == nullptr ? unknown.push_back(name) : void(nodes.insert(node));
  }
  if (nodes.empty() || !unknown.empty())
    return absl::NotFoundError("unknown node " + Quoted(CompressHosts(unknown)));
  return nodes;
}

// The partitions that a `user` filter keeps.
class UserFilter {
 public:
  static Outcome<UserFilter> For(const Context& context, const std::string& user,
                                 v1::Snapshot& snapshot) {
    UserFilter filter;
    if (user.empty()) return filter;
    ASSIGN_OR_RETURN(const std::vector<const PartitionUsage*> eligible_partitions,
                     EligiblePartitionsOf(context, user, snapshot));
    filter.kept_.emplace();
    for (const PartitionUsage* eligible : eligible_partitions)
      filter.kept_->emplace(eligible->partition.name);
    ASSIGN_OR_RETURN(filter.own_reservations_, OwnReservedNodes(context, user));
    return filter;
  }

  // The user's own reservation that holds the node now, or nothing.
  std::string_view ReservationOf(const Node& node) const {
    const auto found = own_reservations_.find(node.name);
    return found == own_reservations_.end() ? std::string_view() : found->second;
  }

  bool Keeps(std::string_view partition) const { return !kept_ || kept_->contains(partition); }

  // Whether the user can reach the node through `partition`, or through any if that is empty.
  bool Keeps(const Node& node, std::string_view partition) const {
    if (!kept_ || !partition.empty()) return Keeps(partition);
    return std::ranges::any_of(node.partitions, [&](const auto& name) { return Keeps(name); });
  }

  void Trim(v1::Node& node) const {
    auto& names = *node.mutable_partitions();
    const auto dropped = [&](const std::string& name) { return !Keeps(name); };
    names.erase(std::remove_if(names.begin(), names.end(), dropped), names.end());
  }

 private:
  std::optional<absl::flat_hash_set<std::string_view>> kept_;
  ReservedNodeNames own_reservations_;
};

}  // namespace

Outcome<v1::ListNodesResponse> ListNodes(const Context& context,
                                         const v1::ListNodesRequest& request) {
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.Nodes());
  ASSIGN_OR_RETURN(const PartitionUsage* partition, context.NodePartition(request.partition()));
  v1::ListNodesResponse response;
  DescribeSnapshot(context, Needs::kNodes, *response.mutable_snapshot());
  ASSIGN_OR_RETURN(const UserFilter filter,
                   UserFilter::For(context, request.user(), *response.mutable_snapshot()));
  const Models models = cluster->ModelsNamed(request.gpu_model());
  ASSIGN_OR_RETURN(const auto named, NodesNamed(*cluster, request.names()));
  ASSIGN_OR_RETURN(const NodeQuery query, NodeQuery::Parse(request.q(), *cluster));
  ASSIGN_OR_RETURN(const NodeStateFilter states, NodeStateFilter::Of(request));
  std::vector<const NodeUsage*> nodes;
  std::deque<NodeUsage> counted;  // Storage for those that the partition or the user counts.
  const auto consider = [&](const NodeUsage& own) {
    if ((!named.empty() && !named.contains(&own)) ||
        !filter.Keeps(*own.node, request.partition()) || !query.Matches(own))
      return;
    const NodeUsage& for_user = filter.ReservationOf(*own.node).empty()
                                    ? own
                                    : counted.emplace_back(cluster->AsUnreserved(own));
    const NodeUsage& node =
        partition != nullptr ? counted.emplace_back(partition->AsCounted(for_user)) : for_user;
    if (Matches(node, request, models) && states.Matches(node)) nodes.push_back(&node);
  };
  if (partition != nullptr) {
    for (const NodeUsage* node : partition->nodes) consider(*node);
  } else {
    std::ranges::for_each(cluster->nodes(), consider);
  }
  const auto name = [](const NodeUsage* node) -> std::string_view { return node->node->name; };
  ASSIGN_OR_RETURN(const wire::FieldMask mask,
                   wire::FieldMask::Parse(*v1::Node::descriptor(), request.fields()));
  const auto add = [&](const NodeUsage* node) -> auto& {
    v1::Node& out = *response.add_nodes();
    Fill(context, *node, out, mask);
    filter.Trim(out);
    if (const std::string_view own = filter.ReservationOf(*node->node); !own.empty())
      out.mutable_own_reservation()->assign(own);
    NoteIfClosed(partition, out);
    if (!named.empty() && mask.Has(v1::Node::kOutagesFieldNumber))
      AddOutages(context, out.name(), 0, *out.mutable_outages());
    if (!models.empty()) out.set_idle_gpus_of_model(IdleGpusOf(*node, models));
    return out;
  };
  RETURN_IF_ERROR(SortNodes(request.order(), models, nodes));
  const bool is_sorted = !request.order().empty();
  RETURN_IF_ERROR(FillNamedPage(context, is_sorted ? 'N' : 'n',
                                is_sorted ? ListOrder::kRanked : ListOrder::kByName, request, nodes,
                                name, add, response));
  return response;
}

absl::StatusOr<v1::GetNodeResponse> GetNode(const Context& context,
                                            const v1::GetNodeRequest& request) {
  if (request.name().empty()) return Invalid("name is required");
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.Nodes());
  const NodeUsage* node = cluster->FindNode(request.name());
  if (node == nullptr) return absl::NotFoundError("unknown node " + Quoted(request.name()));
  ASSIGN_OR_RETURN(const PartitionUsage* partition, context.NodePartition(request.partition()));
  if (!Contains(node->node->partitions, request.partition())) partition = nullptr;
  v1::GetNodeResponse response;
  DescribeSnapshot(context, Needs::kNodes, *response.mutable_snapshot());
  Fill(context, partition != nullptr ? partition->AsCounted(*node) : *node,
       *response.mutable_node());
  NoteIfClosed(partition, *response.mutable_node());
  AddOutages(context, request.name(), 0, *response.mutable_node()->mutable_outages());
  return response;
}

Outcome<v1::ListPartitionsResponse> ListPartitions(const Context& context,
                                                   const v1::ListPartitionsRequest& request) {
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.NodesAndPartitions());
  v1::ListPartitionsResponse response;
  DescribeSnapshot(context, Needs::kNodes, *response.mutable_snapshot());
  ASSIGN_OR_RETURN(const UserFilter filter,
                   UserFilter::For(context, request.user(), *response.mutable_snapshot()));
  std::vector<const PartitionUsage*> partitions;
  for (const PartitionUsage& partition : cluster->partitions()) {
    if (filter.Keeps(partition.partition.name)) partitions.push_back(&partition);
  }
  const auto name = [](const PartitionUsage* p) -> std::string_view { return p->partition.name; };
  const auto add = [&](const PartitionUsage* partition) -> auto& {
    Fill(context, *partition, *response.add_partitions());
    return *response.partitions().rbegin();
  };
  RETURN_IF_ERROR(
      FillNamedPage(context, 'p', ListOrder::kByName, request, partitions, name, add, response));
  return response;
}

absl::StatusOr<v1::ListGpuModelsResponse> ListGpuModels(const Context& context,
                                                        const v1::ListGpuModelsRequest& request) {
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.Nodes());
  ASSIGN_OR_RETURN(const PartitionUsage* partition, context.NodePartition(request.partition()));
  v1::ListGpuModelsResponse response;
  DescribeSnapshot(context, Needs::kNodes, *response.mutable_snapshot());
  std::vector<usage::ModelOffer> offers = OfferModels(*cluster, partition, request.min_per_node());
  const std::vector<std::string_view> models = cluster->ModelsNamed(request.gpu_model());
  std::erase_if(offers, [&](const usage::ModelOffer& offer) {
    return !request.gpu_model().empty() && !Contains(models, offer.model);
  });
  usage::Counts sum;
  for (const usage::ModelOffer& offer : offers) sum += offer.gpus;
  Fill(sum, *response.mutable_gpus());
  response.set_usable_gpus(sum.usable());
  if (sum.usable() > 0)
    response.set_utilization_ratio(static_cast<double>(sum[usage::State::kAllocated]) /
                                   static_cast<double>(sum.usable()));
  const auto name = [](const usage::ModelOffer& offer) { return offer.model; };
  const auto add = [&](const usage::ModelOffer& offer) -> auto& {
    v1::GpuModel& model = *response.add_models();
    model.set_model(std::string(offer.model));
    Fill(offer.gpus, *model.mutable_gpus());
    model.mutable_requestable()->Add(offer.requestable.begin(), offer.requestable.end());
    model.set_max_idle_on_node(offer.max_idle_on_node);
    model.set_idle_in_groups(offer.idle_in_groups);
    return model;
  };
  RETURN_IF_ERROR(
      FillNamedPage(context, 'm', ListOrder::kByName, request, offers, name, add, response));
  return response;
}

}  // namespace slurmlens::api
