#include "base/text.h"
#include "base/utf8.h"
#include "slurm/commands/statistics.h"
#include "slurm/text/table.h"
#include "slurm/text/wrappers.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

using Statistics = SchedulerStatistics;

constexpr std::pair<std::string_view, Figure Statistics::*> kSdiagFigures[] = {
    {"Server thread count", &Statistics::threads},
    {"Agent queue size", &Statistics::agent_queue},
    {"DBD Agent queue size", &Statistics::dbd_queue},
    {"Jobs submitted", &Statistics::submitted},
    {"Jobs started", &Statistics::started},
    {"Jobs completed", &Statistics::completed},
    {"Jobs canceled", &Statistics::cancelled},
    {"Jobs failed", &Statistics::failed},
    {"Cycles per minute", &Statistics::cycles_per_minute},
    {"Total backfilled jobs (since last slurm start)", &Statistics::backfilled_since_start},
    {"Total backfilled jobs (since last stats cycle start)", &Statistics::backfilled_since_reset},
    {"Total backfilled heterogeneous job components", &Statistics::backfilled_components}};

// Both schedulers print these, so the section tells whose they are.
constexpr std::pair<std::string_view, Figure SchedulerCycles::*> kCycleFigures[] = {
    {"Last cycle", &SchedulerCycles::last_micros},
    {"Mean cycle", &SchedulerCycles::mean_micros},
    {"Max cycle", &SchedulerCycles::max_micros},
    {"Total cycles", &SchedulerCycles::cycles},
    {"Last queue length", &SchedulerCycles::queue_length},
    {"Mean depth cycle", &SchedulerCycles::mean_depth},
    {"Depth Mean", &SchedulerCycles::mean_depth}};

// Reads "REQUEST_PING ( 1008) count:2 ave_time:169 total_time:339". Releases append to it.
std::optional<RpcCount> ReadRpcCount(std::string_view line) {
  const auto number = [line](std::string_view key) -> Figure {
    const size_t at = line.find(key);
    return at == line.npos
               ? Figure()
               : ParseNumber<uint64_t>(Trim(Cut(line.substr(at + key.size()), ' ').first));
  };
  const Figure count = number(" count:");
  const Figure micros = number("total_time:");
  if (!count || !micros) return std::nullopt;
  const size_t bracket = std::min(line.rfind('(', line.find(" count:")), line.size());
  const std::string_view id = Trim(Cut(Cut(line.substr(bracket), '(').second, ')').first);
  return RpcCount{NameOrUid(Trim(line.substr(0, bracket)), ParseNumber<uint32_t>(id)), *count,
                  *micros};
}

// Two uids can have one name, and a series must have one value.
void MergeSameNames(std::vector<RpcCount>& rpcs) {
  std::ranges::sort(rpcs, {}, &RpcCount::name);
  std::vector<RpcCount> merged;
  for (const RpcCount& rpc : rpcs) {
    if (merged.empty() || merged.back().name != rpc.name) merged.push_back({rpc.name});
    merged.back().count += rpc.count;
    merged.back().micros += rpc.micros;
  }
  rpcs = std::move(merged);
}

}  // namespace

absl::StatusOr<SchedulerStatistics> ParseSdiag(std::string_view output) {
  Statistics read;
  std::string_view section;
  bool past_figures = false;
  bool in_rpcs = false;
  for (const std::string_view line : Split(output, "\r\n")) {
    if (!line.starts_with('\t') && !line.starts_with(' ')) section = line;
    past_figures = past_figures || section.starts_with("Remote Procedure Call");
    in_rpcs = section.starts_with("Remote Procedure Call") && section != line;
    if (in_rpcs) {
      if (auto rpc = ReadRpcCount(line)) {
        (section.ends_with("by user") ? read.rpcs_by_user : read.rpcs_by_type)
            .push_back(*std::move(rpc));
      } else if (line.starts_with('\t') && read.skipped.count++ == 0) {
        read.skipped.first_error = "bad line " + Quoted(line);
      }
    }
    if (past_figures) continue;
    const std::string_view key = Trim(Cut(line, ':').first);
    const Figure value = ParseNumber<uint64_t>(Trim(Cut(line, ':').second));
    for (const auto& [name, figure] : kSdiagFigures) {
      if (name == key) read.*figure = value;
    }
    for (const auto& [name, figure] : kCycleFigures) {
      if (name == key && section.starts_with("Main schedule statistics")) read.main.*figure = value;
      if (name == key && section.starts_with("Backfilling stats")) read.backfill.*figure = value;
    }
  }
  if (!read.threads) return absl::DataLossError("there are no statistics in " + Quoted(output));
  const bool ends_in_own_line = in_rpcs || section.starts_with("Remote") ||
                                section.starts_with("Pending R") || EndsInsideWord(output);
  if ((!output.ends_with('\n') && ends_in_own_line) ||
      output.find("statistics by user") == output.npos)
    return CutOff(output);
  MergeSameNames(read.rpcs_by_type);
  MergeSameNames(read.rpcs_by_user);
  return read;
}

}  // namespace slurmlens::slurm
