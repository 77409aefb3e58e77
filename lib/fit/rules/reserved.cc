// The nodes that have room are reserved before the job would end. No result tells when a
// reservation begins that the caller may not see.

#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct InTheWay {
  const Reservation* reservation;  // May be null.
};

Rejections CheckReserved(const Facts& facts, const Shortage& shortage) {
  const Candidates& found = shortage.candidates;
  if (!facts.hardware.Select(found.groups, found.with_gres)) return {};
  const Calendar& calendar = shortage.finder.calendar();
  NodeSet told = found.unreserved;
  const ReservedNodes* latest = nullptr;
  (found.with_gres - found.unreserved).ForEach([&](NodeId node) {
    const ReservedNodes* next = calendar.NextReservation(node).second;
    if (!facts.context.Shows(next)) return;
    told.Add(node);
    if (latest == nullptr || next->start > latest->start) latest = next;
  });
  const Reservation* other = latest != nullptr ? latest->reservation : nullptr;
  // The user's own reservation is tried by itself, and is not what is in the way.
  const bool is_own =
      other != nullptr && !other->maintenance && usage::MayUse(facts.context.submitter, *other);
  if (is_own || !facts.hardware.Select(found.groups, told)) return {};
  Rejections one = facts.NotNow(kReservedRule, InTheWay{other});
  one[0].longest_seconds = shortage.finder.LongestTime(told, [&](NodeId node) {
    const auto [start, next] = calendar.NextReservation(node);
    return facts.context.Shows(next) ? start : kNoEnd;
  });
  return one;
}

std::string DescribeReserved(const Rejection& rejection, const Listener&) {
  const Reservation* other = rejection.As<InTheWay>()->reservation;
  std::string text = fmt::format("The nodes of {} that have room are reserved", PlaceOf(rejection));
  if (other != nullptr) {
    text += fmt::format(" for {}, from {} to {}", other->name, MarkTime(other->start_time),
                        MarkTime(other->end_time));
    if (other->floats) text += ", which moves on with the clock";
    if (other->period_seconds > 0) text += ", which recurs";
  }
  return WithLongestTime(text + ".", rejection);
}

}  // namespace

const Rule kReservedRule{.name = "Reservation",
                         .subject = Subject::kTurn,
                         .without_nodes = CheckReserved,
                         .describe = DescribeReserved};

}  // namespace slurmlens::fit
