#include "slurm/text/sacct_rows.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/text/wrappers.h"

namespace slurmlens::slurm {
namespace {

// Every recorded output has these.
constexpr std::string_view kRequiredSacctColumns[] = {"JobName", "State", "NodeList", "Start",
                                                      "ExitCode"};

}  // namespace

// Users' fields can hold newlines, so a record is a count of delimiters. Its last field runs on
// into the next record's id, which holds none.
absl::StatusOr<SacctRows> SplitSacct(std::string_view output) {
  const size_t second = output.find("JobIDRaw");
  const size_t first = output.substr(0, second).rfind("JobID");
  const size_t header_end = output.find('\n', second);
  if (first == output.npos || header_end == output.npos || first + 5 == second)
    return absl::DataLossError("the output is not a table: " + Quoted(output));
  const std::string_view delimiter = output.substr(first + 5, second - first - 5);
  SacctRows rows;
  for (size_t start = first; start < header_end;) {
    const size_t end = std::min(output.find(delimiter, start), header_end);
    rows.titles.push_back(Trim(output.substr(start, end - start)));
    start = end + delimiter.size();
  }
  for (const std::string_view title : kRequiredSacctColumns) {
    if (!Contains(rows.titles, title))
      return absl::DataLossError(fmt::format("the output has no column {}", title));
  }
  const bool may_end_in_text = rows.titles.back() != "UID";
  std::string_view rest = output.substr(header_end + 1);
  while (rest.find(delimiter) != rest.npos) {
    for (size_t column = 1; column < rows.titles.size(); ++column) {
      const size_t end = rest.find(delimiter);
      if (end == rest.npos) return CutOff(output);
      rows.fields.push_back(rest.substr(0, end));
      rest.remove_prefix(end + delimiter.size());
    }
    const size_t next = rest.find(delimiter);
    const size_t end =
        next != rest.npos || may_end_in_text ? rest.substr(0, next).rfind('\n') : rest.find('\n');
    if (end == rest.npos) return CutOff(output);
    rows.fields.push_back(rest.substr(0, end > 0 && rest[end - 1] == '\r' ? end - 1 : end));
    rest.remove_prefix(end + 1);
  }
  if (EndsInsideWord(rest) || Contains(rest, '\x1f')) return CutOff(output);
  return rows;
}

}  // namespace slurmlens::slurm
