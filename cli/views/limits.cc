#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"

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

}  // namespace

absl::StatusOr<Screen> LimitsView(Client& client, const Arguments& arguments, const Style& style) {
  v1::ListLimitsRequest request;
  request.set_account(arguments.account);
  const auto list = [&](const v1::ListLimitsRequest& asked) {
    return client.List<v1::ListLimitsResponse>(asked);
  };
  ASSIGN_OR_RETURN(const auto reply, arguments.all
                                         ? list(request)
                                         : AsUser(client, arguments, request, list,
                                                  "these limits are everyone's, not yours"));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  if (reply.limits().empty()) return Screen{{"No limit was found."}};
  Table table({{"SET_BY", Column::kElastic},
               {"RULE"},
               {"RESOURCE", Column::kElastic},
               {"USED", Column::kNumber},
               {"LIMIT", Column::kNumber}});
  for (const v1::Limit& limit : reply.limits()) {
    const bool is_full = limit.has_used() && limit.used() >= limit.limit();
    table.Add({{SetBy(limit), Color::kCyan},
               limit.rule(),
               limit.resource(),
               {limit.has_used() ? InWords(limit, limit.used()) : "-",
                is_full ? Color::kRed : Color::kPlain},
               InWords(limit, limit.limit())});
  }
  Screen screen;
  table.AppendTo(screen.lines, style);
  return screen;
}

}  // namespace slurmlens::cli
