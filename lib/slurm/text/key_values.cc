#include "slurm/text/key_values.h"

#include <optional>

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/text/table.h"
#include "slurm/text/wrappers.h"

namespace slurmlens::slurm {
namespace {

// These can span lines that look like keys. No key that is read here follows one of them.
constexpr std::string_view kFreeTextKeys[] = {"Reason", "Comment", "Extra"};

// "No reservations in the system", "No licenses configured in Slurm."
bool SaysThereAreNone(std::string_view line) {
  line = Trim(line);
  return line.find("No ") != line.npos &&
         (line.ends_with(" in the system") || line.find("No licenses configured") != line.npos);
}

// Starts at the first record, even if a banner without a newline stands before it.
std::string_view FromFirstRecord(std::string_view output, std::string_view first_key) {
  const std::string start = fmt::format("{}=", first_key);
  for (size_t at = output.find(start); at != output.npos; at = output.find(start, at + 1)) {
    const std::string_view next_line = Cut(Cut(output.substr(at), '\n').second, '\n').first;
    if (next_line.starts_with("   ") && Contains(Cut(Trim(next_line), ' ').first, '='))
      return output.substr(at);
    if (at == 0 || output[at - 1] == '\n') break;
  }
  return output;
}

// Whether the last record lacks both its blank line and the key that an earlier one has. A wrapper
// may drop the blank line alone.
bool LastRecordIsShort(std::string_view output, std::string_view first_key,
                       std::string_view late_key) {
  const size_t last = output.rfind(fmt::format("\n{}=", first_key));
  if (last == output.npos || output.find(late_key) > last) return false;
  if (output.find(late_key, last) != output.npos) return false;
  // Up to its first line that is not indented.
  size_t end = output.find('\n', last + 1);
  while (end != output.npos && output.substr(end).starts_with("\n "))
    end = output.find('\n', end + 1);
  return end == output.npos ||
         !(output.substr(end).starts_with("\n\n") || output.substr(end).starts_with("\n\r\n"));
}

}  // namespace

void KeyValues::AddLine(std::string_view line) {
  const size_t known = pairs_.size();
  for (const std::string_view word : Split(Trim(line), " ")) {
    if (Contains(word, '=')) {
      const size_t equals = word.find('=');
      pairs_.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    } else if (pairs_.size() > known) {
      std::string_view& value = pairs_.back().second;
      value = {value.begin(), word.end()};
    }
  }
}

void KeyValues::AddText(std::string_view line) { pairs_.push_back(Cut(Trim(line), '=')); }

std::string_view KeyValues::operator[](std::string_view key) const {
  for (const auto& [name, value] : pairs_) {
    if (name == key) return value;
  }
  return {};
}

std::vector<std::string_view> KeyValues::All(std::string_view key) const {
  std::vector<std::string_view> values;
  for (const auto& [name, value] : pairs_) {
    if (name == key) values.push_back(value);
  }
  return values;
}

absl::StatusOr<Skipped> ReadRecords(
    std::string_view output, std::string_view first_key, std::string_view late_key,
    const std::function<absl::Status(const KeyValues&)>& on_record) {
  RecordCount count;
  std::optional<KeyValues> record;
  bool in_free_text = false;
  bool in_record = false;
  for (const std::string_view line : Split(FromFirstRecord(output, first_key), "\n")) {
    const std::string_view key = Cut(line, '=').first;
    if (key == first_key) {
      if (record) count.Add(on_record(*record));
      record.emplace();
      in_free_text = false;
    }
    // Slurm indents a record's later lines, so any other line is a wrapper's.
    in_record = record && (key == first_key || line.starts_with(' '));
    if (!in_record || in_free_text || Trim(key) == "OS") continue;
    in_free_text = Contains(kFreeTextKeys, Trim(key));
    in_free_text ? record->AddText(line) : record->AddLine(line);
  }
  if (!record) {
    if (std::ranges::any_of(Split(output, "\n"), SaysThereAreNone)) return Skipped{};
    return absl::DataLossError(fmt::format("there is no {} in {}", first_key, Quoted(output)));
  }
  if (!output.ends_with('\n') && (in_record || EndsInsideWord(output))) return CutOff(output);
  if (LastRecordIsShort(output, first_key, late_key)) return CutOff(output);
  count.Add(on_record(*record));
  return count.Finish();
}

}  // namespace slurmlens::slurm
