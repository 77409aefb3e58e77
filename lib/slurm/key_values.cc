#include "slurm/key_values.h"

#include <optional>

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/table.h"

namespace slurmlens::slurm {
namespace {

// These can span lines that look like keys. No key that is read here follows one of them.
constexpr std::string_view kFreeTextKeys[] = {"Reason", "Comment", "Extra"};

}  // namespace

void KeyValues::AddLine(std::string_view line) {
  for (const std::string_view word : Split(Trim(line), " ")) pairs_.push_back(Cut(word, '='));
}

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
  for (const std::string_view line : Split(output, "\n")) {
    const std::string_view key = Cut(line, '=').first;
    if (key == first_key) {
      if (record) count.Add(on_record(*record));
      record.emplace();
      in_free_text = false;
    }
    in_free_text = in_free_text || Contains(kFreeTextKeys, Trim(key));
    if (record && !in_free_text && Trim(key) != "OS") record->AddLine(line);
  }
  if (!record) {
    // "No reservations in the system", "No licenses configured in Slurm."
    if (Trim(output).starts_with("No ")) return Skipped{};
    return absl::DataLossError(fmt::format("there is no {} in {}", first_key, Quoted(output)));
  }
  if (!output.ends_with('\n')) return CutOff(output);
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
