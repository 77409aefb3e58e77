// The job's own reservation begins later. With FLEX that does not matter.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

Rejections CheckReservationHasBegun(const Facts& facts) {
  const ReservedNodes* own = facts.submission().reservation;
  if (own == nullptr || own->start <= facts.context.now || own->reservation->is_flexible) return {};
  return facts.NotNow(kReservationNotBegunRule, {}, own->start);
}

std::string DescribeReservationsBeginning(const Rejection& rejection, const Listener&) {
  return fmt::format("Reservation {} begins at {}.", rejection.reservation->name,
                     MarkTime(rejection.holds_until));
}

}  // namespace

const Rule kReservationNotBegunRule{.name = "ReservationNotBegun",
                                    .subject = Subject::kTime,
                                    .before_search = CheckReservationHasBegun,
                                    .describe = DescribeReservationsBeginning};

}  // namespace slurmlens::fit
