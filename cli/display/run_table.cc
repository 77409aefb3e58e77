#include "display/run_table.h"

#include "display/words.h"
#include "terminal/table.h"

namespace slurmlens::cli {
namespace {

constexpr size_t kWidthForSeconds = 140;

Color ColorOfRun(const v1::Run& run) {
  if (run.state() == "COMPLETED") return Color::kGreen;
  if (run.requeued() || run.state() == "CANCELLED") return Color::kYellow;
  return run.has_end_time() ? Color::kRed : Color::kPlain;
}

}  // namespace

Lines RunTable(const google::protobuf::RepeatedPtrField<v1::Run>& runs, RunsOf whose,
               const Style& style) {
  const ptrdiff_t left_out = whose == RunsOf::kOneJob ? 3 : 0;
  const std::vector<Column> columns = {
      Fixed("JOBID"),   Elastic("USER"), Elastic("NAME"), Number("RUN"),    Fixed("STATE"),
      Fixed("STARTED"), Fixed("ENDED"),  Number("GPUS"),  Elastic("NODES"), Note("CAUSE")};
  Table table({columns.begin() + left_out, columns.end()});
  const auto time = [&](const google::protobuf::Timestamp& when) {
    return when.seconds() == 0
               ? Text("-", Color::kDim)
               : Text(FormatLocalTime(when.seconds(),
                                      style.width < kWidthForSeconds ? "%m-%d %H:%M" : "%FT%T"));
  };
  for (const v1::Run& run : runs) {
    const std::vector<Text> row = {run.job_id(),
                                   run.user(),
                                   run.name(),
                                   std::to_string(run.number()),
                                   {run.state(), ColorOfRun(run)},
                                   time(run.start_time()),
                                   time(run.end_time()),
                                   run.has_gpus() ? Count(run.gpus()) : "-",
                                   Hostlist(run.nodes()),
                                   run.end_cause()};
    table.Add({row.begin() + left_out, row.end()});
  }
  return table.Draw(style);
}

}  // namespace slurmlens::cli
