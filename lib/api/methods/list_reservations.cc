#include "api/messages/disclosure.h"
#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/access.h"

namespace slurmlens::api {
namespace {

void CopySigned(const AccessList& list, google::protobuf::RepeatedPtrField<std::string>& out) {
  out.Add(list.allow.begin(), list.allow.end());
  for (const std::string& name : list.deny) out.Add("-" + name);
}

void FillGpus(const fit::Inventory& inventory, const fit::ReservedNodes& reserved,
              v1::Reservation& out) {
  const Reservation& reservation = *reserved.reservation;
  uint32_t gpus = 0;
  if (reserved.parts.empty() || reservation.gpus)
    reserved.nodes.ForEach([&](fit::NodeId node) { gpus += inventory.nodes[node].total.gpus; });
  if (reservation.gpus || reserved.nodes.size() == reservation.nodes.size())
    out.set_gpus(reservation.gpus.value_or(gpus));
  for (const fit::GpuKind& kind : inventory.kinds) {
    if (gpus > 0 && !kind.is_any() && kind.nodes.Overlaps(reserved.nodes) &&
        !Contains(out.gpu_models(), kind.model))
      out.add_gpu_models()->assign(kind.model);
  }
  std::sort(out.mutable_gpu_models()->begin(), out.mutable_gpu_models()->end(), NaturalLess);
}

void FillUsable(const usage::Submitter& submitter, const Reservation& reservation,
                v1::Reservation& out) {
  const bool lacks_groups = !reservation.groups.allow.empty() && !submitter.groups;
  const bool lacks_accounts =
      (!reservation.accounts.allow.empty() || !reservation.accounts.deny.empty()) &&
      submitter.associations == nullptr;
  if (!submitter.user.empty() && !lacks_groups && !lacks_accounts)
    out.set_usable(usage::MayUse(submitter, reservation));
}

}  // namespace

Outcome<v1::ListReservationsResponse> ListReservations(const Context& context,
                                                       const v1::ListReservationsRequest& request) {
  if (!context.data->cluster) return NotServed(context, SourceId::kNodes);
  v1::ListReservationsResponse response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  const Access access = context.visibility.reservations;
  const bool shows_own = access == Access::kPrivate && context.HasUid();
  if (!shows_own) RETURN_IF_ERROR(context.Check(access, "reservations"));
  const bool means_caller = shows_own && request.user().empty();
  ASSIGN_OR_RETURN(const std::string user,
                   means_caller ? NameOfCaller(context) : Outcome(request.user()));
  ASSIGN_OR_RETURN(const Asker asker, AskerFor(context, user, snapshot));
  if (shows_own && !asker.is_caller) return context.Check(access, "reservations");
  if (!context.snapshot().layout.reservations)
    return Unavailable("the reservations have not been read; see the layout source in /v1/status");
  DescribeSnapshot(context, Needs::kLayout, snapshot);
  if (!context.visibility.has_all_reservations) {
    AddWarning("reservations_unknown",
               "Slurm shows the daemon's account only its own reservations (PrivateData); make "
               "that account an operator",
               snapshot);
  }

  const fit::Inventory& inventory = fit::Inventory::Of(*context.data);
  const std::vector<bool> shown =
      DisclosureFor(context, asker.submitter, asker.is_caller).reservations;
  std::vector<const fit::ReservedNodes*> listed;
  for (size_t i = 0; i < shown.size(); ++i) {
    if (shown[i]) listed.push_back(&inventory.reservations[i]);
  }
  const auto name = [](const fit::ReservedNodes* one) {
    return std::string_view(one->reservation->name);
  };
  std::ranges::sort(listed, NaturalLess, name);
  const auto add = [&](const fit::ReservedNodes* reserved) -> const v1::Reservation& {
    const Reservation& reservation = *reserved->reservation;
    v1::Reservation& out = *response.add_reservations();
    out.set_name(reservation.name);
    out.mutable_start_time()->set_seconds(reserved->start);
    if (reservation.end_time != UINT32_MAX) out.mutable_end_time()->set_seconds(reserved->end);
    out.set_active(reserved->start <= context.Now() && context.Now() < reserved->end);
    out.mutable_nodes()->Add(reservation.nodes.begin(), reservation.nodes.end());
    if (IsOpen(context.visibility.nodes)) FillGpus(inventory, *reserved, out);
    FillUsable(asker.submitter, reservation, out);
    CopySigned(reservation.users, *out.mutable_users());
    CopySigned(reservation.accounts, *out.mutable_accounts());
    CopySigned(reservation.groups, *out.mutable_groups());
    out.mutable_flags()->Add(reservation.flags.begin(), reservation.flags.end());
    return out;
  };
  RETURN_IF_ERROR(
      FillNamedPage(context, 'r', ListOrder::kByName, request, listed, name, add, response));
  return response;
}

}  // namespace slurmlens::api
