#include "trace.h"

#include <array>
#include <cmath>

#include <boost/tokenizer.hpp>

#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::backtest {
namespace {

constexpr std::pair<std::string_view, int64_t TracedJob::*> kColumns[] = {
    {"submit", &TracedJob::submit},
    {"wait", &TracedJob::wait},
    {"run", &TracedJob::run},
    {"limit", &TracedJob::limit},
    {"nodes", &TracedJob::nodes}};

using Cells = std::vector<std::string>;
using Positions = std::array<size_t, std::size(kColumns)>;

// Spreadsheets use a semicolon where a comma is the decimal sign.
char SeparatorOf(std::string_view header) {
  return header.find(',') != header.npos ? ',' : Contains(header, ';') ? ';' : '\t';
}

Cells SplitCells(std::string_view line, char separator) {
  using Separator = boost::escaped_list_separator<char>;
  const std::string text(line);
  Cells cells;
  for (const std::string& cell :
       boost::tokenizer<Separator>(text, Separator("", std::string(1, separator), "\"")))
    cells.emplace_back(Trim(cell));
  return cells;
}

absl::StatusOr<Positions> ReadHeader(const Cells& titles) {
  Positions positions{};
  for (size_t i = 0; i < positions.size(); ++i) {
    const std::string_view name = kColumns[i].first;
    const auto is_it = [&](const std::string& title) { return EqualsIgnoringCase(title, name); };
    if (const auto count = std::ranges::count_if(titles, is_it); count != 1)
      return Invalid("the header has {} column {}", count == 0 ? "no" : "more than one", name);
    positions[i] = std::ranges::find_if(titles, is_it) - titles.begin();
  }
  return positions;
}

absl::StatusOr<TracedJob> ReadJob(const Cells& cells, const Positions& positions) {
  TracedJob job;
  for (size_t i = 0; i < positions.size(); ++i) {
    const auto& [name, member] = kColumns[i];
    const std::string cell = positions[i] < cells.size() ? cells[positions[i]] : "";
    const std::optional<double> value = ParseNumber<double>(cell);
    if (!value || !std::isfinite(*value) || *value < 0 || *value > UINT32_MAX)
      return Invalid("{}: {} is not a number from 0 to {}", name, Quoted(cell), UINT32_MAX);
    job.*member = std::llround(*value);
  }
  return job;
}

}  // namespace

absl::StatusOr<std::vector<TracedJob>> ParseTrace(std::string_view text) {
  std::optional<Positions> positions;
  char separator = ',';
  std::vector<TracedJob> jobs;
  for (const std::string_view line : Split(text, "\r\n")) {
    if (!positions) separator = SeparatorOf(line);
    const Cells cells = SplitCells(line, separator);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    if (!positions) {
      ASSIGN_OR_RETURN(positions, ReadHeader(cells));
      continue;
    }
    const absl::StatusOr<TracedJob> job = ReadJob(cells, *positions);
    if (!job.ok()) {
      return Annotate(fmt::format("line {}", std::count(text.begin(), line.begin(), '\n') + 1),
                      job.status());
    }
    jobs.push_back(*job);
  }
  if (!positions) return Invalid("it has no header");
  return jobs;
}

}  // namespace slurmlens::backtest
