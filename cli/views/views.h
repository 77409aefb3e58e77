#pragma once

#include <string>

#include "client.h"
#include "table.h"

namespace slurmlens::cli {

struct Screen {
  Lines lines;
  std::string json;  // In place of the lines, for --json.
  ExitCode exit_code = kSuccess;
  size_t header_lines = 0;  // So many lines stay in sight while --watch scrolls.
};

using View = absl::StatusOr<Screen> (*)(Client&, const Arguments&, const Style&);

absl::StatusOr<Screen> NodesView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> NamedNodesView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> HistoryView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> JobStatusView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> GpusView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> JobsView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> JobView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> FitView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> LimitsView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> ReservationsView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> PartitionsView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> UnusedView(Client&, const Arguments&, const Style&);
absl::StatusOr<Screen> StatusView(Client&, const Arguments&, const Style&);

// The nodes that take jobs now and that the user may submit to, with those partitions alone. With
// --all also the others; one that is closed to the user has no partitions.
absl::StatusOr<v1::ListNodesResponse> ListUsableNodes(Client& client, const Arguments& arguments);

// A table of jobs, as the queue or as the members of one.
void AppendJobs(const google::protobuf::RepeatedPtrField<v1::Job>& jobs, const Style& style,
                Lines& lines);
Color ColorOfPhase(std::string_view phase);

// Calls `call(request)` for --user, or else for the caller. Where the daemon cannot tell what the
// caller may use, it asks for anyone and says so.
template <typename Request, typename Call>
auto AsUser(Client& client, const Arguments& arguments, Request request, Call call,
            std::string_view consequence = "your access to partitions was not checked") {
  request.set_user(arguments.user.empty() ? OwnName() : arguments.user);
  auto reply = call(request);
  if (reply.ok() || !arguments.user.empty() || absl::IsUnavailable(reply.status())) return reply;
  request.clear_user();
  auto anyones = call(request);
  if (anyones.ok()) client.Note(std::string(consequence) + ": " + MessageOf(reply.status()));
  return anyones;
}

}  // namespace slurmlens::cli
