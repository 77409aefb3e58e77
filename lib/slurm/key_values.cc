#include "slurm/key_values.h"

#include <optional>

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/table.h"
#include "slurm/wrappers.h"

namespace slurmlens::slurm {
namespace {

// These can span lines that look like keys. No key that is read here follows one of them.
constexpr std::string_view kFreeTextKeys[] = {"Reason", "Comment", "Extra"};

// "No reservations in the system", "No licenses configured in Slurm."
bool SaysThereAreNone(std::string_view line) {
  line = Trim(line);
  return line.starts_with("No ") &&
         (line.ends_with(" in the system") || line.starts_with("No licenses "));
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

absl::StatusOr<Skipped> ReadRecords(
    std::string_view output, std::string_view first_key,
    const std::function<absl::Status(const KeyValues&)>& on_record) {
  RecordCount count;
  std::optional<KeyValues> record;
  bool in_free_text = false;
  bool in_record = false;
  for (const std::string_view line : Split(output, "\n")) {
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
  count.Add(on_record(*record));
  return count.Finish();
}

std::vector<std::string_view> ConfigValues(std::string_view output, std::string_view key) {
  std::vector<std::string_view> values;
  for (const std::string_view line : Split(output, "\n")) {
    const auto [name, value] = Cut(line, '=');
    if (Trim(name) == key) values.push_back(Trim(value));
  }
  return values;
}

}  // namespace slurmlens::slurm
