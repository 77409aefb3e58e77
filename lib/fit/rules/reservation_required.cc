// The partition or the QOS takes only jobs that name a reservation.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

Rejections CheckHasReservation(const Facts& facts) {
  const Qos* qos = facts.submission().charge.qos;
  const bool is_needed = facts.partition().rules->requires_reservation ||
                         (qos != nullptr && qos->requires_reservation);
  return is_needed && facts.submission().reservation == nullptr
             ? facts.Never(kReservationRequiredRule)
             : Rejections();
}

std::string DescribeLackOfReservation(const Rejection& rejection, const Listener&) {
  return fmt::format("A job in {} with that QOS needs a reservation.", PlaceOf(rejection));
}

}  // namespace

const Rule kReservationRequiredRule{.name = "ReservationRequired",
                                    .subject = Subject::kPlace,
                                    .before_search = CheckHasReservation,
                                    .describe = DescribeLackOfReservation};

}  // namespace slurmlens::fit
