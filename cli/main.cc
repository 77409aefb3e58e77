#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "terminal.h"
#include "wait.h"
#include "watch.h"

namespace slurmlens::cli {
namespace {

ExitCode Fail(const absl::Status& error) {
  Complain(MessageOf(error));
  return ExitCodeOf(error);
}

ExitCode Run(Client& client, const Arguments& arguments) {
  if (arguments.command == "wait") return Wait(client, arguments);
  const std::map<std::string_view, View> views = {
      {"nodes", arguments.nodes.empty() ? NodesView : NamedNodesView},
      {"history", HistoryView},
      {"job-status", JobStatusView},
      {"gpus", GpusView},
      {"jobs", JobsView},
      {"job", JobView},
      {"fit", FitView},
      {"partitions", PartitionsView},
      {"status", StatusView},
      {"unused", UnusedView},
      {"limits", LimitsView},
      {"reservations", ReservationsView}};
  const View view = views.at(arguments.command);
  if (arguments.watch) return Watch(view, client, arguments);
  const Style style = CurrentStyle();
  const absl::StatusOr<Screen> screen = view(client, arguments, style);
  if (screen.ok())
    PrintPaged(arguments.json ? screen->json + "\n" : Render(screen->lines, style), style);
  Warn(client.TakeNotices());  // Warnings come last, so that a pager does not wipe them.
  return screen.ok() ? screen->exit_code : Fail(screen.status());
}

ExitCode Main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  const absl::StatusOr<Arguments> arguments = ParseArguments(argc, argv);
  if (!arguments.ok()) return Fail(arguments.status());
  if (!arguments->text_to_print.empty()) {
    Print(arguments->text_to_print);
    return kSuccess;
  }
  absl::StatusOr<Client> client = Client::For(*arguments);
  if (!client.ok()) return Fail(client.status());
  // All output has been flushed, and shutting gRPC down would take longer than the call did.
  _exit(Run(*client, *arguments));
}

}  // namespace
}  // namespace slurmlens::cli

int main(int argc, char** argv) {
  mallopt(M_MXFAST, 0);  // Merging those small blocks later takes a fifth of a long list's time.
  return slurmlens::cli::Main(argc, argv);
}
