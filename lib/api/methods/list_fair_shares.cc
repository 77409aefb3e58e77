#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/access.h"
#include "base/utf8.h"
#include "jobs/lookup_requests.h"

namespace slurmlens::api {
namespace {

// Slurm brings them up to date every five minutes, unless a site changes PriorityCalcPeriod.
constexpr Duration kSharesLifetime = std::chrono::minutes(1);
constexpr Duration kSharesTimeout = std::chrono::seconds(15);

// From their source where that is on, or else from a lookup.
Outcome<std::shared_ptr<const FairShares>> ReadShares(const Context& context, v1::Snapshot& out) {
  if (const SourceHealth& source = context.snapshot().health(SourceId::kFairShare);
      source.enabled) {
    if (!context.snapshot().fair_shares) return NotServed(context, SourceId::kFairShare);
    SetTime(source.collected->wall, *out.mutable_collected_at());
    out.set_stale(source.freshness != Freshness::kFresh);
    WarnOfSource(context, SourceId::kFairShare, context.visibility.shows_everything(), out);
    return context.snapshot().fair_shares;
  }
  const auto found = jobs::LookUpShared(context, collect::LookupKey::Kind::kFairShares,
                                        context.call_state().began, kSharesLifetime);
  if (found.pending()) RETURN_IF_ERROR(context.WaitFor(kSharesTimeout));
  if (found.pending()) return jobs::LookupTimedOut();
  ASSIGN_OR_RETURN(const jobs::LookupResultPtr result, found);
  if (!result->status.ok()) return jobs::LookupFailure(*result);
  SetTime(result->observed.wall, *out.mutable_collected_at());
  if (const uint64_t skipped = result->fair_shares.skipped.count; skipped > 0)
    AddWarning("skipped_records", Plural(skipped, "unreadable record") + " of sshare skipped", out);
  return std::shared_ptr<const FairShares>(result, &result->fair_shares);
}

std::string_view HidingWord(const PrivateData& words) {
  return words.usage ? "usage" : words.users ? "users" : words.accounts ? "accounts" : "jobs";
}

// Where use is private, Slurm shows users their own rows, and none of an account.
Outcome<std::string> UserToShow(const Context& context, const std::string& named) {
  const Visibility& visibility = context.visibility;
  ASSIGN_OR_RETURN(std::string user, NameOfUser(context, named));
  if (IsOpen(visibility.usage)) return user;
  ASSIGN_OR_RETURN(std::string caller, NameOfCaller(context));
  if (visibility.usage != Access::kPrivate || caller.empty() || (!user.empty() && user != caller))
    return context.Check(visibility.usage, HidingWord(visibility.in_force));
  return caller;
}

// Those that match, each after the accounts above it. A filter that is empty matches all.
std::vector<const FairShare*> SelectShares(const FairShares& shares, const std::string& user,
                                           const std::string& account) {
  std::vector<const FairShare*> selected;
  std::vector<const FairShare*> above;
  size_t listed = 0;  // How many of `above` are in `selected`.
  for (const FairShare& row : shares.rows) {
    while (!above.empty() && above.back()->depth >= row.depth) above.pop_back();
    listed = std::min(listed, above.size());
    above.push_back(&row);
    const auto is_account = [&](const FairShare* one) {
      return EqualsIgnoringCase(one->account, account);
    };
    if ((!user.empty() && !EqualsIgnoringCase(row.user, user)) ||
        (!account.empty() && std::ranges::none_of(above, is_account)))
      continue;
    while (listed < above.size()) selected.push_back(above[listed++]);
  }
  return selected;
}

void FillFairShare(const FairShare& row, v1::FairShare& out) {
  out.set_account(row.account);
  if (!row.user.empty()) out.set_user(row.user);
  if (!row.partition.empty()) out.set_partition(row.partition);
  out.set_depth(row.depth);
  if (row.raw_shares) out.set_shares(*row.raw_shares);
  if (row.shares && row.depth > 0) out.set_shares_ratio(*row.shares);
  if (row.usage) out.set_usage_ratio(*row.usage);
  if (row.raw_usage) out.set_usage_seconds(*row.raw_usage);
  if (row.factor) out.set_factor(*row.factor);
}

}  // namespace

Outcome<v1::ListFairSharesResponse> ListFairShares(const Context& context,
                                                   const v1::ListFairSharesRequest& request) {
  ASSIGN_OR_RETURN(const std::string user, UserToShow(context, request.user()));
  const ControllerConfig* config = context.snapshot().layout.config.get();
  if (config == nullptr) return NotServed(context, SourceId::kLayout);
  if (!config->has_accounting)
    return absl::FailedPreconditionError("this cluster has no accounting, and so no fair share");
  if (!context.visibility.has_all_usage) {
    return Unavailable(
        "Slurm shows the daemon's account only its own use (PrivateData=usage); make that account "
        "an "
        "operator");
  }
  v1::ListFairSharesResponse response;
  ASSIGN_OR_RETURN(const auto shares, ReadShares(context, *response.mutable_snapshot()));
  std::vector<const FairShare*> rows = SelectShares(*shares, user, request.account());
  if (!IsOpen(context.visibility.usage)) {
    std::erase_if(rows, [](const FairShare* row) { return row->user.empty(); });
    AddWarning("shares_private", "the shares and use of accounts are private on this cluster",
               *response.mutable_snapshot());
  } else if (rows.empty() && SelectShares(*shares, "", request.account()).empty()) {
    return absl::NotFoundError("account: unknown account " + Quoted(request.account()));
  } else if (rows.empty() && SelectShares(*shares, user, "").empty()) {
    return absl::NotFoundError(fmt::format("user: {} is in no account", Quoted(user)));
  }
  const auto name = [](const FairShare* row) {
    return fmt::format("{}|{}|{}", row->account, row->user, row->partition);
  };
  const auto add = [&](const FairShare* row) -> auto& {
    FillFairShare(*row, *response.add_shares());
    return *response.shares().rbegin();
  };
  RETURN_IF_ERROR(
      FillNamedPage(context, 's', ListOrder::kRanked, request, rows, name, add, response));
  return response;
}

}  // namespace slurmlens::api
