#include "slurm/text/table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/text/wrappers.h"

namespace slurmlens::slurm {
namespace {

constexpr char kFieldMark = '\x1f';
constexpr char kRecordMark = '\x1e';
constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
// Above the longest task list, which Slurm prints twice, of an array of four million.
constexpr size_t kMaxRecordBytes = 64 << 20;

// Whether this is the header that `squeue` prints without our format, and not a wrapper's line.
bool IsOwnHeader(std::string_view line) {
  constexpr std::string_view kTitles[] = {"JOBID", "PARTITION", "NAME", "USER",    "ST",
                                          "STATE", "TIME",      "QOS",  "ACCOUNT", "NODES"};
  const std::vector<std::string_view> words = Split(line, " \t\r|,;");
  const size_t titles =
      std::ranges::count_if(words, [&](std::string_view word) { return Contains(kTitles, word); });
  return Contains(words, "JOBID") && line == ToUpper(line) &&
         (words[0] == "JOBID" || 2 * titles >= words.size());
}

// Looks at the whole lines before the first mark.
bool HasOwnHeader(std::string_view text) {
  const std::string_view lines = text.substr(0, text.rfind('\n', text.find(kFieldMark)) + 1);
  return std::ranges::any_of(Split(lines, "\n"), IsOwnHeader);
}

}  // namespace

void RecordCount::Add(const absl::Status& outcome) {
  if (outcome.ok()) {
    ++read_;
  } else if (skipped_.count++ == 0) {
    skipped_.first_error = fmt::format("{} (record {})", MessageOf(outcome), total());
  }
}

absl::StatusOr<Skipped> RecordCount::Finish() const {
  if (skipped_.count <= read_) return skipped_;
  return absl::DataLossError(fmt::format("{} of {} records are unreadable; the first: {}",
                                         skipped_.count, total(), skipped_.first_error));
}

absl::Status CutOff(std::string_view output) {
  if (output.empty()) return absl::DataLossError("there is no output");
  return absl::DataLossError(
      fmt::format("the output is cut off on line {}", std::ranges::count(output, '\n') + 1));
}

std::string Separator(uint64_t random) {
  std::string separator(1, kFieldMark);
  for (int i = 0; i < 10; ++i, random /= kAlphabet.size())
    separator += kAlphabet[random % kAlphabet.size()];
  return separator;
}

std::string TableFormat(std::span<const std::string_view> fields, std::string_view separator) {
  return fmt::format("{}:{}{}", Join(fields, fmt::format(":{},", separator)), separator,
                     kRecordMark);
}

TableReader::TableReader(size_t min_columns, OnRecord on_record)
    : min_columns_(min_columns), on_record_(std::move(on_record)) {}

void TableReader::Feed(std::string_view text) {
  if (!failure_.ok()) return;
  unread_ += text;
  // Without a record mark among the new bytes, or just before them, no record can have ended.
  const size_t recent = unread_.size() - std::min(unread_.size(), text.size() + 2);
  std::string_view rest = unread_;
  if (columns_ > 0 ? rest.find(kRecordMark, recent) != rest.npos
                   : Contains(text, '\n') && ReadHeader(rest)) {
    while (ReadRecord(rest)) {
    }
  }
  unread_.erase(0, unread_.size() - rest.size());
  if (unread_.size() > kMaxRecordBytes)
    failure_ = absl::DataLossError(fmt::format("record {} has no end", count_.total() + 1));
}

bool TableReader::ReadHeader(std::string_view& rest) {
  // A wrapper's lines, or "CLUSTER: name", may come first. They hold no mark.
  const size_t start = rest.find(kFieldMark);
  const size_t end = rest.find(kRecordMark, start);
  const size_t line_end = rest.find('\n', end);
  if (line_end == rest.npos) return false;
  // In Slurm's own format the first mark is in a user's text, which could imitate our header.
  if (HasOwnHeader(rest)) {
    failure_ = VariableWasLost("SQUEUE_FORMAT2");
    return false;
  }
  // Column titles are upper case, so the separator ends where the second title starts.
  separator_ = rest.substr(start, rest.find_first_not_of(kAlphabet, start + 1) - start);
  const auto columns = static_cast<size_t>(std::ranges::count(rest.substr(0, end), kFieldMark));
  if (columns < min_columns_) {
    failure_ = absl::DataLossError(
        fmt::format("the output has {} columns where {} are needed", columns, min_columns_));
    return false;
  }
  columns_ = columns;
  rest.remove_prefix(line_end + 1);
  return true;
}

bool TableReader::ReadRecord(std::string_view& rest) {
  fields_.clear();
  for (size_t start = 0;;) {
    const size_t end = rest.find(separator_, start);
    if (end == rest.npos) return false;
    fields_.push_back(rest.substr(start, end - start));
    start = end + separator_.size();
    std::string_view after = rest.substr(start);
    if (!after.starts_with(kRecordMark)) continue;
    // A user's field may begin with the record mark and a newline, so under a random separator
    // only the last column's mark ends the record.
    if (!ConsumePrefix(after, "\x1e\n") && !ConsumePrefix(after, "\x1e\r\n")) continue;
    if (fields_.size() < columns_ && separator_.size() > 1) continue;
    count_.Add(fields_.size() == columns_
                   ? on_record_(fields_)
                   : Invalid("a record has {} fields, not {}", fields_.size(), columns_));
    rest = after;
    return true;
  }
}

absl::StatusOr<Skipped> TableReader::Finish() {
  if (!unread_.empty() && unread_.back() == kRecordMark) Feed("\n");
  RETURN_IF_ERROR(failure_);
  if (columns_ == 0) {
    if (HasOwnHeader(unread_)) return VariableWasLost("SQUEUE_FORMAT2");
    return absl::DataLossError(unread_.empty() ? "there is no output"
                                               : "the output is not a table: " + Quoted(unread_));
  }
  if (Contains(unread_, kFieldMark) || EndsInsideWord(unread_)) {
    return absl::DataLossError(
        fmt::format("the output is cut off in record {}", count_.total() + 1));
  }
  return count_.Finish();
}

}  // namespace slurmlens::slurm
