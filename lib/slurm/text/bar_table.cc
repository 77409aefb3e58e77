#include "slurm/text/bar_table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/text/wrappers.h"

namespace slurmlens::slurm {
namespace {

std::vector<std::string_view> SplitAtBars(std::string_view line) {
  std::vector<std::string_view> fields;
  for (; Contains(line, '|'); line = Cut(line, '|').second) fields.push_back(Cut(line, '|').first);
  fields.push_back(line);
  return fields;
}

// A row has a name straight before its first bar. Prose, and a box around it, have a space or
// nothing there.
bool StartsLikeRow(std::string_view line) {
  const size_t bar = line.find('|');
  return bar != line.npos && bar > 0 && line[bar - 1] != ' ';
}

// "Try: sinfo|less"
bool IsSentence(std::string_view line, size_t columns) {
  return Contains(Trim(Cut(line, '|').first), ' ') && SplitAtBars(line).size() != columns;
}

}  // namespace

absl::StatusOr<Skipped> ReadBarTable(
    std::string_view output, std::string_view header,
    const std::function<absl::Status(Fields titles, Fields row)>& on_row) {
  const size_t start = output.find(header);
  if (start == output.npos)
    return output.empty() ? CutOff(output) : absl::DataLossError("the output has no header");
  std::vector<std::string_view> lines = Split(output.substr(start), "\r\n");
  if (!output.ends_with('\n') && (StartsLikeRow(lines.back()) || EndsInsideWord(output)))
    return CutOff(output);
  const std::vector<std::string_view> titles = SplitAtBars(lines[0]);
  while (!StartsLikeRow(lines.back()) || IsSentence(lines.back(), titles.size())) lines.pop_back();
  // A row that was cut off runs on into a wrapper's sentence.
  const std::vector<std::string_view> last = SplitAtBars(lines.back());
  if (last.size() < titles.size() && Contains(last.back(), ' ')) return CutOff(output);
  RecordCount count;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    const std::vector<std::string_view> row = SplitAtBars(line);
    const bool whole = row.size() == titles.size() && StartsLikeRow(line);
    count.Add(whole ? on_row(titles, row) : Invalid("cannot read the row {}", Quoted(line)));
  }
  return count.Finish();
}

}  // namespace slurmlens::slurm
