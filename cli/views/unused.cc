#include <unistd.h>

#include "base/text.h"
#include "base/utf8.h"
#include "gpu_usage_words.h"
#include "views/views.h"
#include "wire/json.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

void AppendUnusedByJob(const v1::ListUnusedGpusResponse& reply, const Style& style, Lines& lines) {
  Table table({{"JOBID"},
               {"USER", Column::kElastic},
               {"PARTITION", Column::kElastic},
               {"NAME", Column::kElastic},
               {"UNUSED", Column::kNumber},
               {"GPUS", Column::kNumber},
               {"BUSY", Column::kNumber},
               {"TIME", Column::kNumber},
               {"WHERE", Column::kNote}});
  for (const v1::Job& job : reply.jobs()) {
    const v1::GpuUsage& usage = job.gpu_usage();
    table.Add({job.id(), job.user(), Join(job.partitions(), ","), job.name(),
               Count(usage.unused_gpus(), Color::kRed),
               Count(usage.measured_gpus() + usage.unmeasured_gpus()), Percent(usage.busy_ratio()),
               job.has_run_seconds() ? FormatSeconds(job.run_seconds()) : "-",
               usage.unused_by_node().empty() ? Hostlist(job.nodes()) : UnusedIndices(usage)});
  }
  table.AppendTo(lines, style);
  lines.emplace_back();
}

void AppendUnusedByUser(const v1::ListUnusedGpusResponse& reply, const Style& style, Lines& lines) {
  Table table({{"USER", Column::kElastic},
               {"UNUSED", Column::kNumber},
               {"MEASURED", Column::kNumber},
               {"JOBS", Column::kNumber}});
  for (const v1::UserUnusedGpus& user : reply.users()) {
    table.Add({user.name(), Count(user.unused_gpus(), Color::kRed), Count(user.measured_gpus()),
               Count(user.jobs())});
  }
  table.AppendTo(lines, style);
  lines.emplace_back();
}

}  // namespace

absl::StatusOr<Screen> UnusedView(Client& client, const Arguments& arguments, const Style& style) {
  v1::ListUnusedGpusRequest request;
  request.set_user(arguments.me ? std::to_string(getuid()) : ToText(arguments.user));
  request.set_account(ToText(arguments.account));
  request.set_partition(ToText(arguments.partition));
  ASSIGN_OR_RETURN(const auto reply, client.List<v1::ListUnusedGpusResponse>(request));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  Screen screen;
  if (!reply.jobs().empty()) {
    AppendUnusedByJob(reply, style, screen.lines);
    AppendUnusedByUser(reply, style, screen.lines);
  }
  screen.lines.emplace_back(
      reply.measured_gpus() == 0
          ? "No held GPU was measured."
          : fmt::format("Unused: {} of {}, below {:g}% for {}", reply.unused_gpus(),
                        Plural(reply.measured_gpus(), "measured GPU"), 100 * reply.unused_below(),
                        FormatSeconds(reply.window_seconds())));
  if (reply.unmeasured_gpus() > 0) {
    screen.lines.emplace_back(fmt::format("Unmeasured: {}; `slurmlens job ID` says why",
                                          Plural(reply.unmeasured_gpus(), "held GPU")));
  }
  return screen;
}

}  // namespace slurmlens::cli
