#include <unistd.h>

#include "commands/commands.h"

namespace slurmlens::cli {
namespace {

Lines UnusedByJob(const v1::ListUnusedGpusResponse& reply, const Style& style) {
  Table table({Fixed("JOBID"), Elastic("USER"), Elastic("PARTITION"), Elastic("NAME"),
               Number("UNUSED"), Number("GPUS"), Number("BUSY"), Number("TIME"),
               Number("UNUSED_FOR"), Note("WHERE")});
  for (const v1::Job& job : reply.jobs()) {
    const v1::GpuUsage& usage = job.gpu_usage();
    table.Add({job.id(), job.user(), Join(job.partitions(), ","), job.name(),
               Count(usage.unused_gpus(), Color::kRed),
               Count(usage.measured_gpus() + usage.unmeasured_gpus()), Percent(usage.busy_ratio()),
               job.has_run_seconds() ? FormatSeconds(job.run_seconds()) : "-",
               FormatSeconds(usage.measured_at().seconds() - usage.unused_since().seconds()),
               usage.unused_by_node().empty() ? Hostlist(job.nodes()) : UnusedIndices(usage)});
  }
  return table.Draw(style);
}

Lines UnmeasuredByJob(const v1::ListUnusedGpusResponse& reply, const Style& style) {
  Table table({Fixed("JOBID"), Elastic("USER"), Elastic("NAME"), Number("UNMEASURED"),
               Elastic("NODES"), Note("WHY")});
  for (const v1::Job& job : reply.jobs()) {
    table.Add({job.id(), job.user(), job.name(), Count(job.gpu_usage().unmeasured_gpus()),
               Hostlist(job.nodes()), job.gpu_usage().unmeasured_explanation()});
  }
  return table.Draw(style);
}

Lines UnusedByUser(const v1::ListUnusedGpusResponse& reply, const Style& style) {
  Table table({Elastic("USER"), Number("UNUSED"), Number("MEASURED"), Number("JOBS")});
  for (const v1::UserUnusedGpus& user : reply.users()) {
    table.Add({user.name(), Count(user.unused_gpus(), Color::kRed), Count(user.measured_gpus()),
               Count(user.jobs())});
  }
  return table.Draw(style);
}

class UnusedView : public View {
  Flags flags() override {
    return {{"-p,--partition", "NAME", "Only this partition", &partition_},
            {"-u,--user", "NAME", "Only this user's jobs", &user_},
            {"--me", "", "Only your jobs", &me_, FlagRules{.excludes = "--user"}},
            {"-A,--account", "NAME", "Only this account's jobs", &account_},
            {"--unmeasured", "", "The jobs that cannot be judged, and why", &unmeasured_}};
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    v1::ListUnusedGpusRequest request;
    request.set_user(me_ ? std::to_string(getuid()) : ToText(user_));
    request.set_account(ToText(account_));
    request.set_partition(ToText(partition_));
    request.set_unmeasured(unmeasured_);
    request.set_fields(FieldsIfShown("id,user,partitions,name,run_seconds,nodes,gpu_usage"));
    ASSIGN_OR_RETURN(const auto reply, client.Call<v1::ListUnusedGpusResponse>(request));
    if (output.json) return Screen::OfJson(reply);
    if (unmeasured_) return Screen::OfTable(UnmeasuredByJob(reply, style));
    Screen screen;
    if (!reply.jobs().empty()) {
      screen.lines = UnusedByJob(reply, style);
      AppendParagraph(screen.lines, UnusedByUser(reply, style));
      screen.lines.emplace_back();
    }
    screen.lines.emplace_back(
        reply.measured_gpus() == 0
            ? "No held GPU was measured."
            : fmt::format("Unused: {} of {}, below {:g}% for {}", reply.unused_gpus(),
                          Plural(reply.measured_gpus(), "measured GPU"), 100 * reply.unused_below(),
                          FormatSeconds(reply.window_seconds())));
    if (reply.unmeasured_gpus() > 0) {
      screen.lines.emplace_back(fmt::format("Unmeasured: {}; --unmeasured says whose, and why",
                                            Plural(reply.unmeasured_gpus(), "held GPU")));
    }
    return screen;
  }

  std::string partition_, user_, account_;
  bool me_ = false;
  bool unmeasured_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeUnused() { return std::make_unique<UnusedView>(); }

}  // namespace slurmlens::cli
