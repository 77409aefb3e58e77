#include "commands/commands.h"
#include "display/starts.h"

namespace slurmlens::cli {
namespace {

Text HealthOf(const v1::Source& source) {
  if (source.withdrawn()) return {"withdrawn", Color::kRed};
  if (source.stale()) return {"stale", Color::kRed};
  if (source.up()) return {"up", Color::kGreen};
  if (source.runs() == 0) return {"starting", Color::kYellow};
  return source.failures() == 0 ? Text("absent", Color::kDim) : Text("down", Color::kRed);
}

// A daemon with stale data is still ready, which must not read as if all were well.
Text ReadinessOf(const v1::GetStatusResponse& reply) {
  if (reply.snapshot().stale()) return {reply.ready() ? "stale" : "stale, not ready", Color::kRed};
  return reply.ready() ? Text("ready", Color::kGreen) : Text("not ready", Color::kRed);
}

class StatusView : public View {
  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
    const v1::Snapshot& snapshot = reply.snapshot();
    Screen screen{.json = wire::ToJson(reply),
                  .exit_code = reply.ready() ? kSuccess : kNo,
                  .hides_age = true};
    screen.lines = {
        Text("Daemon   ", Color::kBold) +
            fmt::format("slurmlensd {} at {}, ", reply.version(), client.address()) +
            ReadinessOf(reply),
        Text("Cluster  ", Color::kBold) +
            fmt::format("{}, Slurm {}",
                        reply.has_cluster_name() ? reply.cluster_name() : "name unknown",
                        reply.has_slurm_version() ? reply.slurm_version() : "version unknown"),
        Text("Data     ", Color::kBold) +
            (snapshot.has_collected_at() ? "read " + Ago(snapshot.collected_at()) : "none yet") +
            Text(snapshot.stale() ? ", stale" : "", Color::kRed)};
    if (!reply.private_data().empty())
      screen.lines.push_back(Text("Private  ", Color::kBold) + Join(reply.private_data(), ", "));
    Table table({Fixed("SOURCE"), Fixed("STATE"), Number("LAST_READ"), Number("PERIOD"),
                 Number("RUNS"), Number("FAILURES")});
    for (const v1::Source& source : reply.sources()) {
      const double period = source.period_seconds();
      table.Add({source.name(), HealthOf(source),
                 source.has_last_success_time() ? Ago(source.last_success_time()) : "never",
                 period < 1 ? fmt::format("{:.1f}s", period)
                            : FormatSeconds(static_cast<uint64_t>(period)),
                 Count(source.runs()), Count(source.failures(), Color::kRed)});
    }
    AppendParagraph(screen.lines, table.Draw(style));
    for (const v1::Source& source : reply.sources()) {
      const auto say = [&](const std::string& error) {
        Append(screen.lines, Wrap({source.name() + ": ", Color::kBold}, error, 2, style));
      };
      if (source.has_error()) say(source.error());
      // The source's own error is that of the first command to fail.
      for (const v1::SourceCommand& command : source.commands()) {
        if (command.has_error() && !command.absent() && !source.error().ends_with(command.error()))
          say(command.name() + ": " + command.error());
      }
    }
    AppendScores(reply, style, screen.lines);
    return screen;
  }
};

}  // namespace

std::unique_ptr<Command> MakeStatus() { return std::make_unique<StatusView>(); }

}  // namespace slurmlens::cli
