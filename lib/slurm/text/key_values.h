#pragma once

// The multi-line output of `scontrol show`, which quotes nothing.

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "model/skipped.h"

namespace slurmlens::slurm {

// One record's "Key=value" words. They point into the input.
class KeyValues {
 public:
  // Adds a line's words. One without "=" goes on with the value before it, as in
  // "AllowGroups=domain users". A key that is already there keeps its first value.
  void AddLine(std::string_view line);
  // Adds a line that is one key and its free text.
  void AddText(std::string_view line);
  // Empty if the key is missing.
  std::string_view operator[](std::string_view key) const;
  // The values of a key that repeats.
  std::vector<std::string_view> All(std::string_view key) const;
  const std::vector<std::pair<std::string_view, std::string_view>>& pairs() const { return pairs_; }

 private:
  std::vector<std::pair<std::string_view, std::string_view>> pairs_;
};

// Calls `on_record` for each record that starts with `first_key` at the start of a line, and
// skips those that get an error. A record ends with its first line of free text, such as Reason=.
// Fails if the output is cut off or mostly unreadable, or has no record without saying so.
// `late_key` is near the end of each record, and shows a cut that a wrapper's line follows.
absl::StatusOr<Skipped> ReadRecords(std::string_view output, std::string_view first_key,
                                    std::string_view late_key,
                                    const std::function<absl::Status(const KeyValues&)>& on_record);

}  // namespace slurmlens::slurm
