#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/site/slurm_version.h"
#include "model/skipped.h"
#include "slurm/json/value.h"
#include "slurm/text/table.h"

namespace slurmlens::slurm {

// Splits a document of Slurm's --json into records as it arrives, and holds one at a time. Skips
// log lines around the document, and reads a bare Infinity as null.
class JsonStream {
 public:
  // A record that gets an error is skipped.
  using OnRecord = std::function<absl::Status(JsonValue)>;

  struct Summary {
    std::optional<SlurmVersion> slurm_version;
    Skipped skipped;
  };

  // The records are the items of the top-level list that has one of `keys`.
  JsonStream(std::vector<std::string_view> keys, OnRecord on_record);

  void Feed(std::string_view text);
  // Whether the document's first and last brace have been fed.
  bool has_begun() const { return !outline_.text.empty(); }
  bool has_ended() const { return has_begun() && depth_ == 0; }
  // Fails if the document is cut off, is not JSON, has no such list, is mostly unreadable or
  // carries errors, which Slurm reports with exit code 0.
  absl::StatusOr<Summary> Finish();

 private:
  struct Position {
    uint64_t line = 1;
    uint64_t column = 1;  // In bytes.

    bool operator==(const Position&) const = default;
    std::string ToString() const { return fmt::format("line {}, column {}", line, column); }
  };

  // Part of the document, without its white space.
  struct Excerpt {
    void Append(std::string_view more, Position from);
    // Calls `use` with its value, or fails with the position of the fault in the document.
    absl::Status Parse(const std::function<void(JsonValue)>& use) const;

    std::string text;
    std::vector<std::pair<size_t, Position>> runs;  // Where each unbroken run of `text` came from.
  };

  void ReadOutside(char c);
  size_t ReadString(std::string_view text);
  void ReadSymbol(char c);
  void Open(char c);
  void Close(char c);
  void EndRecord();
  void Put(std::string_view text);
  absl::Status CheckOutline(JsonValue outline, Summary& summary) const;

  const std::vector<std::string_view> keys_;
  const OnRecord on_record_;
  Excerpt outline_;  // The document without its records.
  Excerpt record_;
  Position position_;
  int depth_ = 0;
  int unused_depth_ = 0;  // Of the list whose content is being dropped, or 0.
  bool in_log_line_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_bare_word_ = false;
  bool in_list_ = false;
  bool has_list_ = false;
  RecordCount count_;
  absl::Status failure_;
};

}  // namespace slurmlens::slurm
