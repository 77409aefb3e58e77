#include "fit/search/submissions.h"

#include "fit/search/shortlist.h"

namespace slurmlens::fit {
namespace {

using Ways = std::vector<const usage::SubmitOptions*>;

constexpr size_t kMaxReservationsTried = 8;
// A partition's ways are all tried if they are within either.
constexpr size_t kWaysTriedInAll = 1024;
constexpr size_t kWaysTriedInEach = 2;

bool IsOffered(const FitContext& context, const Request& request,
               const PartitionPolicy& partition) {
  if (partition.rules->refuses_root && context.submitter.user == "root") return false;
  if (!request.partitions.empty()) return Contains(request.partitions, partition.name());
  if (context.inventory.NodesOf(partition).empty()) return false;
  return !context.submitter.user.empty() ||
         (partition.partition->hidden != true && !partition.rules->root_only &&
          !partition.rules->requires_reservation);
}

// The one that is named, or else the first few that the user may use.
std::vector<const ReservedNodes*> ReservationsFor(const FitContext& context,
                                                  const Request& request) {
  std::vector<const ReservedNodes*> found;
  const std::vector<ReservedNodes>& all = context.inventory.reservations;
  if (request.reservation.empty() && context.submitter.user.empty()) return found;
  for (size_t i = 0; i < all.size() && found.size() < kMaxReservationsTried; ++i) {
    const Reservation& reservation = *all[i].reservation;
    if (all[i].end <= context.now || !context.disclosure.reservations[i]) continue;
    // A maintenance reservation is for those who maintain the nodes.
    if (request.reservation.empty()
            ? !reservation.maintenance && usage::MayUse(context.submitter, reservation)
            : reservation.name == request.reservation) {
      found.push_back(&all[i]);
    }
  }
  return found;
}

class Lister {
 public:
  Lister(Search& search, const Request& request)
      : context_(search.context()),
        request_(request),
        ways_(context_.submitter, request.qos),
        shortlist_(search, request) {}

  std::vector<Submission> List() && {
    std::vector<const PartitionPolicy*> partitions;
    for (const PartitionPolicy& partition : context_.policy.partitions()) {
      if (IsOffered(context_, request_, partition)) partitions.push_back(&partition);
    }
    const std::vector<const ReservedNodes*> reservations = ReservationsFor(context_, request_);
    for (const PartitionPolicy* partition : partitions) {
      const size_t most = std::max(kWaysTriedInAll / partitions.size(), kWaysTriedInEach);
      const Ways ways = WaysIn(*partition);
      if (request_.reservation.empty()) Add(*partition, nullptr, ways, most);
      for (const ReservedNodes* reservation : reservations)
        Add(*partition, reservation, Admitted(*reservation, *partition, ways), most);
    }
    return std::move(all_);
  }

 private:
  Ways WaysIn(const PartitionPolicy& partition) {
    Ways ways;
    if (context_.submitter.user.empty()) {
      for_anyone_ = usage::OptionsForAnyone(*partition.partition, context_.policy.config());
      ways = {&for_anyone_};
    } else {
      ways = ways_.In(*partition.partition);
    }
    if (request_.account.empty() && request_.qos.empty()) return ways;
    std::erase_if(ways, [&](const usage::SubmitOptions* way) {
      // Where the user's associations are unknown, only the partition's list can refuse a name.
      if (way->association == nullptr)
        return !request_.qos.empty() && !usage::Allows(partition.rules->qos, request_.qos);
      return (!request_.account.empty() && request_.account != way->account) ||
             (!request_.qos.empty() && request_.qos != way->qos);
    });
    return ways;
  }

  Ways Admitted(const ReservedNodes& reserved, const PartitionPolicy& partition, const Ways& ways) {
    const Reservation& reservation = *reserved.reservation;
    Ways admitted;
    if (!usage::Allows(reservation.partitions, partition.name()) ||
        (!reservation.allows_other_nodes &&
         !reserved.nodes.Overlaps(context_.inventory.NodesOf(partition))))
      return admitted;
    for (const usage::SubmitOptions* way : ways) {
      const auto [may_use, is_new] = may_use_.try_emplace({&reserved, way->association}, true);
      if (is_new && !context_.submitter.user.empty())
        may_use->second = usage::MayUse(context_.submitter, way->association, reservation);
      const std::string& qos = request_.qos.empty() ? way->qos : request_.qos;
      if (may_use->second && (qos.empty() || usage::Allows(reservation.qos, qos)))
        admitted.push_back(way);
    }
    return admitted;
  }

  void Add(const PartitionPolicy& partition, const ReservedNodes* reservation, const Ways& ways,
           size_t most) {
    for (const usage::SubmitOptions* way :
         ways.size() > most ? shortlist_.Of(partition, reservation, ways) : ways) {
      usage::SubmitOptions options = *way;
      if (!request_.account.empty()) options.account = request_.account;
      if (!request_.qos.empty()) options.qos = request_.qos;
      options.name_account |= !request_.account.empty();
      options.name_qos |= !request_.qos.empty();
      all_.push_back(SubmissionOf(context_, partition, std::move(options), reservation));
    }
  }

  const FitContext& context_;
  const Request& request_;
  usage::SubmitWays ways_;
  usage::SubmitOptions for_anyone_;
  Shortlist shortlist_;
  absl::flat_hash_map<std::pair<const ReservedNodes*, const Association*>, bool> may_use_;
  std::vector<Submission> all_;
};

}  // namespace

std::vector<Submission> SubmissionsFor(Search& search, const Request& request) {
  return Lister(search, request).List();
}

Request SentAnywhere(Request request) {
  request.partitions.clear();
  request.account.clear();
  request.qos.clear();
  request.reservation.clear();
  return request;
}

}  // namespace slurmlens::fit
