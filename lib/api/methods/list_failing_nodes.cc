#include <cmath>

#include "api/messages/freshness.h"
#include "api/messages/history_gaps.h"
#include "api/messages/outages.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/period.h"
#include "call/ledger_reads.h"
#include "ledger/failure_search.h"

namespace slurmlens::api {
namespace {

struct SearchWork {
  explicit SearchWork(UnixTime since) : search(since) {}

  bool Step(const Context& context, store::Connection& connection) {
    return search.Step(connection, [&](const store::LedgerGroup& group) {
      return context.SeesInHistory(RunOfGroup(group, arena));
    });
  }
  size_t bytes() const { return search.bytes(); }

  ledger::FailureSearch search;
  CompactArena arena;
};

void FillFailingNode(const FailingNode& node, v1::FailingNode& out) {
  const auto rounded = [](double value) { return std::round(1e4 * value) / 1e4; };
  out.set_name(node.name);
  out.set_failed_runs(node.failed_runs);
  out.set_runs(node.runs);
  out.set_users(node.users);
  out.set_lost_gpu_hours(rounded(node.lost_gpu_seconds / 3600));
  out.mutable_since()->set_seconds(node.since);
  out.set_expected_failures(rounded(node.expected_failures));
  out.set_evidence(rounded(node.evidence));
  out.set_message(fmt::format(
      "{} of its last {} failed, of {}. On other nodes about {:.1f} would have.", node.failed_runs,
      Plural(node.runs, "run"), Plural(node.users, "user"), node.expected_failures));
}

}  // namespace

Outcome<v1::ListFailingNodesResponse> ListFailingNodes(const Context& context,
                                                       const v1::ListFailingNodesRequest& request) {
  RETURN_IF_ERROR(context.Nodes().status());
  RETURN_IF_ERROR(context.Jobs().status());
  // With `since`, its counts would tell when private jobs failed.
  RETURN_IF_ERROR(context.Check(context.visibility.jobs, "jobs"));
  const History& history = context.history();
  RETURN_IF_ERROR(CheckHasRuns(history));
  const UnixTime since = request.has_since()
                             ? UnixTimeOf(request.since())
                             : history.now - std::min(history.now, ledger::kDefaultFailureSeconds);
  ASSIGN_OR_RETURN(const std::shared_ptr<SearchWork> work, ResumeOr<SearchWork>(context, [&] {
                     return std::make_shared<SearchWork>(since);
                   }));
  RETURN_IF_ERROR(ReadInSteps(context, work));

  v1::ListFailingNodesResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  WarnOfGaps(context, *response.mutable_snapshot());
  response.mutable_covered_since()->set_seconds(context.HistoryWholeSince());
  const auto name = [](const FailingNode& node) { return std::string_view(node.name); };
  const auto add = [&](const FailingNode& node) -> auto& {
    v1::FailingNode& out = *response.add_nodes();
    FillFailingNode(node, out);
    AddOutages(context, node.name, since, *out.mutable_outages());
    return out;
  };
  RETURN_IF_ERROR(FillNamedPage(context, 'f', ListOrder::kRanked, request, work->search.Finish(),
                                name, add, response));
  return response;
}

}  // namespace slurmlens::api
