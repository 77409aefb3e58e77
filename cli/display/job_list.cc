#include "display/job_list.h"

#include "display/job_table.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

// A longer table in a pipe may widen its columns on the way.
constexpr size_t kLinesPerPrint = 10000;

}  // namespace

JobList::JobList(Options options, const Style& style)
    : options_(std::move(options)),
      style_(style),
      table_(EmptyJobTable(style)),
      has_titles_to_drop_(options_.no_header) {
  if (options_.no_header) return;
  if (options_.with_date)
    screen_.lines.emplace_back(FormatLocalTime(std::time(nullptr), "%a %b %d %H:%M:%S %Y"));
  screen_.header_lines = screen_.lines.size() + 1;
  if (options_.format) screen_.lines.push_back(options_.format->Header());
}

bool JobList::Add(const v1::Job& job) {
  options_.format ? screen_.lines.push_back(options_.format->Line(job))
                  : table_.Add(JobRow(job, style_));
  if (!options_.streams || ++count_ % kLinesPerPrint != 0) return true;
  TakeRows();
  return Print(Render(std::exchange(screen_.lines, {}), style_));
}

// All pages make one reply, which has the first's snapshot.
bool JobList::AddAsJson(const v1::ListJobsResponse& page) {
  constexpr std::string_view kStartOfJobs = R"("jobs":[)";
  if (end_of_json_.empty()) {
    v1::ListJobsResponse without_jobs;
    *without_jobs.mutable_snapshot() = page.snapshot();
    without_jobs.set_total_size(page.total_size());
    screen_.json = wire::ToJson(without_jobs);
    const size_t split = screen_.json.find(kStartOfJobs) + kStartOfJobs.size();
    end_of_json_ = screen_.json.substr(split);
    screen_.json.resize(split);
  }
  for (const v1::Job& job : page.jobs())
    screen_.json.append(count_++ > 0 ? "," : "") += wire::ToJson(job);
  return !options_.streams || Print(std::exchange(screen_.json, {}));
}

Screen JobList::Finish() && {
  screen_.json += end_of_json_;
  if (!options_.json) TakeRows();
  return std::move(screen_);
}

void JobList::TakeRows() {
  if (options_.format) return;
  Lines lines = table_.TakeLines(style_);
  const auto first = lines.begin() + (std::exchange(has_titles_to_drop_, false) ? 1 : 0);
  std::move(first, lines.end(), std::back_inserter(screen_.lines));
}

}  // namespace slurmlens::cli
