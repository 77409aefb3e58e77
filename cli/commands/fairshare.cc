#include "commands/commands.h"
#include "filters/user.h"

namespace slurmlens::cli {
namespace {

// The rows of one who sees no accounts are not indented.
Text AccountOf(const v1::FairShare& share, uint32_t least_depth) {
  return {std::string(share.depth() - std::min(share.depth(), least_depth), ' ') + share.account(),
          share.has_user() ? Color::kPlain : Color::kCyan};
}

class FairShareView : public View {
  Flags flags() override {
    return {{"-u,--user", "NAME", "This user's, not yours", &user_},
            {"-A,--account", "NAME", "This account's, and all below it", &account_},
            {"-a,--all", "", "Those of every account and user", &all_,
             FlagRules{.excludes = "--user"}}};
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    v1::ListFairSharesRequest request;
    request.set_account(account_);
    request.set_user(!user_.empty() || all_ || !account_.empty() ? user_
                                                                 : std::to_string(getuid()));
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::ListFairSharesResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    if (reply.shares().empty()) return Screen{{"No share was found."}};
    Table table({Elastic("ACCOUNT"), Elastic("USER"), Number("SHARES"), Number("SHARE"),
                 Number("USE"), Number("BILLED_HOURS"), Number("FACTOR")});
    for (const v1::FairShare& share : reply.shares()) {
      const bool is_over = share.has_shares_ratio() && share.usage_ratio() > share.shares_ratio();
      table.Add({AccountOf(share, reply.shares(0).has_user() ? UINT32_MAX : 0),
                 share.user() + (share.has_partition() ? " (" + share.partition() + ")" : ""),
                 share.has_shares() ? std::to_string(share.shares()) : "-",
                 share.has_shares_ratio() ? Percent(share.shares_ratio()) : "-",
                 {share.has_usage_ratio() ? Percent(share.usage_ratio()) : "-",
                  is_over ? Color::kYellow : Color::kPlain},
                 share.has_usage_seconds()
                     ? fmt::format("{:.1f}", static_cast<double>(share.usage_seconds()) / 3600)
                     : "-",
                 share.has_factor() ? fmt::format("{:.2f}", share.factor()) : "-"});
    }
    return Screen::OfTable(table.Draw(style));
  }

  std::string user_, account_;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeFairShare() { return std::make_unique<FairShareView>(); }

}  // namespace slurmlens::cli
