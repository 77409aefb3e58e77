// The nodes that would do lack its shards, MPS, other GRES or --tmp.

#include "base/utf8.h"
#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

struct LackedGres {
  std::vector<std::string> wanted;
};

LackedGres GresWanted(const Facts& facts) {
  LackedGres lacked;
  const bool spreads = facts.context.policy.scheduling().spreads_shards;
  for (const CountedItem& item : facts.request.other_gres) {
    lacked.wanted.push_back(fmt::format("{}:{}{}{}{}", Printable(item.name), Printable(item.type),
                                        item.type.empty() ? "" : ":", item.count,
                                        item.is_shared() && !spreads ? " on one GPU" : ""));
  }
  return lacked;
}

Rejections CheckGres(const Facts& facts) {
  const Hardware& hardware = facts.hardware;
  if (hardware.selection || hardware.capable == hardware.LargeEnough() ||
      hardware.WouldDoApart(hardware.groups, hardware.capable) ||
      !hardware.WouldDoApart(hardware.groups, hardware.LargeEnough()))
    return {};
  LackedGres lacked = GresWanted(facts);
  if (facts.request.tmp > 0)
    lacked.wanted.push_back(FormatBytes(facts.request.tmp * kMiB) + " of TmpDisk");
  return facts.Never(kGresRule, lacked);
}

Rejections CheckGresNow(const Facts& facts, const Shortage& shortage) {
  const Candidates& found = shortage.candidates;
  if (found.with_gres == found.with_room ||
      facts.hardware.WouldDoApart(found.groups, found.with_gres) ||
      !facts.hardware.WouldDoApart(found.groups, found.with_room))
    return {};
  return facts.NotNow(kGresRule, GresWanted(facts));
}

std::string DescribeGres(const Rejection& rejection, const Listener&) {
  return fmt::format("Too few nodes of {} that would do have {}{}.", PlaceOf(rejection),
                     ListInWords(rejection.As<LackedGres>()->wanted),
                     rejection.permanent ? "" : " idle");
}

}  // namespace

const Rule kGresRule{.name = "Gres",
                     .subject = Subject::kSize,
                     .before_search = CheckGres,
                     .without_nodes = CheckGresNow,
                     .describe = DescribeGres};

}  // namespace slurmlens::fit
