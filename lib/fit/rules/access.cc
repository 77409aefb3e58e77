// The user may not submit that way. Such ways are never tried, so this rule has no check: a request
// that is left with none is rejected by it.

#include "base/utf8.h"
#include "fit/rules/rule_list.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

std::string DescribeAccess(const Rejection& rejection, const Listener& listener) {
  std::vector<std::string> named;
  if (const Request* request = listener.request) {
    if (!request->account.empty()) named.push_back("account " + Quoted(request->account));
    if (!request->qos.empty()) named.push_back("QOS " + Quoted(request->qos));
    if (!request->reservation.empty())
      named.push_back("reservation " + Quoted(request->reservation));
  }
  const std::string with = named.empty() ? "" : " with " + ListInWords(named);
  if (rejection.charge.partition == nullptr)
    return fmt::format("No partition is open to this user{}.", with);
  return fmt::format("Partition {} is closed to this user{}.",
                     MarkPartition(rejection.charge.partition->name()), with);
}

}  // namespace

const Rule kAccessRule{.name = "Access", .subject = Subject::kPlace, .describe = DescribeAccess};

}  // namespace slurmlens::fit
