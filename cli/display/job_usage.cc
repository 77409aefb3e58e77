#include "display/job_usage.h"

#include "base/shell.h"
#include "base/text.h"
#include "base/units.h"
#include "terminal/table.h"

namespace slurmlens::cli {
namespace {

Lines SpreadTable(const v1::TaskSpread& spread, const Style& style) {
  Table table({Fixed("FINISHED TASKS"), Number("COUNT"), Number("LEAST"), Number("MEDIAN"),
               Number("MOST")});
  const auto add = [&](std::string_view name, const v1::Spread& one, auto format) {
    if (one.tasks() > 0)
      table.Add(
          {name, Count(one.tasks()), format(one.min()), format(one.median()), format(one.max())});
  };
  const auto bytes = [](double value) { return FormatBytes(static_cast<uint64_t>(value)); };
  add("Run time", spread.run_seconds(),
      [](double value) { return FormatSeconds(static_cast<uint64_t>(value)); });
  add("CPU use", spread.cpu_ratio(), Percent);
  add("Peak memory", spread.peak_memory_bytes(), bytes);
  add("GPU use", spread.gpu_busy_ratio(), Percent);
  add("Peak GPU memory", spread.gpu_peak_memory_bytes(), bytes);
  return table.Draw(style);
}

void AddFindings(const v1::Job& job, const std::string& start, Facts& facts) {
  std::vector<std::string> flags;
  for (const v1::Finding& finding : job.findings()) {
    facts.AddWrapped("Finding", start + finding.message());
    for (const std::string& flag : finding.sbatch_flags()) {
      if (!Contains(flags, ShellWord(flag))) flags.push_back(ShellWord(flag));
    }
  }
  if (!flags.empty()) facts.Add("Next time", start + Join(flags, " "), Color::kGreen);
}

}  // namespace

void AppendUsage(const v1::Job& job, const Style& style, Lines& lines) {
  if (job.has_spread()) return AppendParagraph(lines, SpreadTable(job.spread(), style));
  const v1::JobUsage& usage = job.usage();
  Lines used;
  Facts facts(used, style);
  if (usage.has_cpu_ratio())
    facts.Add("CPU used",
              fmt::format("{} of {}", Percent(usage.cpu_ratio()), Plural(job.cpus(), "CPU")));
  if (usage.has_peak_memory_bytes()) {
    facts.Add("Memory used", FormatBytes(usage.peak_memory_bytes()) + " at its peak" +
                                 (usage.has_memory_ratio()
                                      ? fmt::format(", {} of {}", Percent(usage.memory_ratio()),
                                                    FormatBytes(job.memory_bytes()))
                                      : ""));
  }
  if (usage.has_gpu_busy_ratio())
    facts.Add("GPU used", Percent(usage.gpu_busy_ratio()) + " busy over its run");
  if (usage.has_gpu_peak_memory_bytes())
    facts.Add("GPU memory used",
              FormatBytes(usage.gpu_peak_memory_bytes()) + " at its peak on one GPU");
  if (usage.has_time_ratio()) {
    facts.Add("Time used",
              fmt::format("{}, {} of {}", FormatSeconds(job.run_seconds()),
                          Percent(usage.time_ratio()), FormatSeconds(job.time_limit_seconds())));
  }
  if (!used.empty()) AppendParagraph(lines, used);
}

void AppendFindings(const v1::Job& job, const Style& style, Lines& lines) {
  Lines found;
  Facts facts(found, style);
  AddFindings(job, "", facts);
  for (const v1::Job& member : job.members()) AddFindings(member, member.id() + ": ", facts);
  if (!found.empty()) AppendParagraph(lines, found);
}

}  // namespace slurmlens::cli
