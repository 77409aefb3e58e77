#include "commands/commands.h"
#include "filters/user.h"

namespace slurmlens::cli {
namespace {

std::string InWords(const v1::Limit& limit, uint64_t value) {
  if (limit.unit() == "bytes") return FormatBytes(value);
  if (limit.unit() == "seconds") return FormatSeconds(value);
  return std::to_string(value) + (limit.unit() == "minutes" ? " min" : "");
}

// "qos normal", "account nlp" or "ana in nlp".
std::string SetBy(const v1::Limit& limit) {
  const std::string where = limit.scope() == "partition" || limit.partitions().empty()
                                ? ""
                                : " (" + Join(limit.partitions(), ",") + ")";
  if (limit.scope() != "association") {
    return fmt::format("{} {}{}{}", limit.scope(), limit.name(),
                       limit.has_account() ? " for " + limit.account() : "", where);
  }
  return (limit.has_user() ? limit.user() + " in " : "account ") + limit.name() +
         (limit.has_qos() ? " with qos " + limit.qos() : "") + where;
}

class LimitsView : public View {
  Flags flags() override {
    return {UserFlag(user_),
            {"-A,--account", "NAME", "Only those for this account's jobs", &account_},
            {"-a,--all", "", "Those of every QOS, account and partition", &all_,
             FlagRules{.excludes = "--user"}}};
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    v1::ListLimitsRequest request;
    request.set_account(account_);
    using Reply = v1::ListLimitsResponse;
    ASSIGN_OR_RETURN(
        const Reply reply,
        all_ ? client.Call<Reply>(request)
             : AsUser<Reply>(client, user_, request, "these limits are everyone's, not yours"));
    if (output.json) return Screen::OfJson(reply);
    if (reply.limits().empty()) return Screen{{"No limit was found."}};
    Table table(
        {Elastic("SET_BY"), Fixed("RULE"), Elastic("RESOURCE"), Number("USED"), Number("LIMIT")});
    for (const v1::Limit& limit : reply.limits()) {
      const bool is_full = limit.has_used() && limit.used() >= limit.limit();
      table.Add({{SetBy(limit), Color::kCyan},
                 limit.rule(),
                 limit.resource(),
                 {limit.has_used() ? InWords(limit, limit.used()) : "-",
                  is_full ? Color::kRed : Color::kPlain},
                 InWords(limit, limit.limit())});
    }
    return Screen{table.Draw(style)};
  }

  std::string user_, account_;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeLimits() { return std::make_unique<LimitsView>(); }

}  // namespace slurmlens::cli
