#include "api/requests/fit_request.h"
#include "base/hostlist.h"
#include "base/utf8.h"

namespace slurmlens::api {
namespace {

absl::StatusOr<std::vector<fit::NodeId>> ReadNodes(const fit::Inventory& inventory,
                                                   std::string_view field,
                                                   const std::string& hostlist) {
  const auto names = ExpandHostlist(hostlist);
  if (!names.ok()) return Annotate(field, names.status());
  std::vector<fit::NodeId> ids;
  for (const std::string& name : *names) {
    const std::optional<fit::NodeId> id = inventory.FindNode(name);
    if (!id) return absl::NotFoundError(fmt::format("{}: unknown node {}", field, Quoted(name)));
    ids.push_back(*id);
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

}  // namespace

absl::Status ResolveNames(const Context& context, const fit::FitContext& fit_context,
                          const v1::FindCapacityRequest& message, fit::Request& request) {
  const fit::Inventory& inventory = fit_context.inventory;
  ASSIGN_OR_RETURN(request.excluded_nodes, ReadNodes(inventory, "exclude", message.exclude()));
  ASSIGN_OR_RETURN(request.required_nodes, ReadNodes(inventory, "node_list", message.node_list()));
  for (const fit::NodeId node : request.required_nodes) {
    if (std::ranges::binary_search(request.excluded_nodes, node))
      return Invalid("exclude: {} is also in node_list", Quoted(inventory.nodes[node].node->name));
  }
  const uint64_t max_nodes = std::max(request.size.nodes, request.size.max_nodes);
  if (max_nodes > 0 && request.required_nodes.size() > max_nodes)
    return Invalid("node_list: it has more than the {} asked for", Plural(max_nodes, "node"));
  const auto& table = context.snapshot().accounting.qos;
  if (!request.qos.empty() && table && table->skipped.count == 0 &&
      table->Find(request.qos) == nullptr)
    return absl::NotFoundError(fmt::format("qos: unknown QOS {}", Quoted(message.qos())));
  if (request.reservation.empty()) return absl::OkStatus();
  if (!context.snapshot().layout.reservations)
    return Unavailable("reservation: the reservations have not been read");
  // One that is private is as unknown as one that does not exist.
  const fit::ReservedNodes* reserved = inventory.FindReservation(request.reservation);
  if (!fit_context.Shows(reserved) || reserved->end <= fit_context.now)
    return absl::NotFoundError(
        fmt::format("reservation: unknown reservation {}", Quoted(request.reservation)));
  return absl::OkStatus();
}

}  // namespace slurmlens::api
