#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/skipped.h"

namespace slurmlens::slurm {

// Counts the records of one output, and decides whether enough of them were readable.
class RecordCount {
 public:
  void Add(const absl::Status& outcome);
  // Fails if most records were unreadable. An error has the record's number.
  absl::StatusOr<Skipped> Finish() const;
  uint64_t total() const { return read_ + skipped_.count; }

 private:
  uint64_t read_ = 0;
  Skipped skipped_;
};

// The error for output that lacks its final newline.
absl::Status CutOff(std::string_view output);

// The field separator for a run: byte 0x1f, then lower-case letters and digits drawn from
// `random`. Users' text can hold any fixed separator, but not one that they cannot guess.
std::string Separator(uint64_t random);

// The --Format value that makes `sinfo` or `squeue` print `fields` for a TableReader.
std::string TableFormat(std::span<const std::string_view> fields, std::string_view separator);

using Fields = std::span<const std::string_view>;

// Splits the output of a TableFormat into records as it arrives. Each field ends with the
// separator, and each record with byte 0x1e and a newline. The separator and the number of
// columns are taken from Slurm's own header, the first record. A wrapper's lines before and after
// the table are passed over.
class TableReader {
 public:
  // Fields are valid only during the call. A record that gets an error is skipped.
  using OnRecord = std::function<absl::Status(Fields)>;

  TableReader(size_t min_columns, OnRecord on_record);

  void Feed(std::string_view text);
  // Fails if there was no header, or the output was cut off or mostly unreadable.
  absl::StatusOr<Skipped> Finish();

 private:
  bool ReadHeader(std::string_view& rest);
  bool ReadRecord(std::string_view& rest);

  const size_t min_columns_;
  const OnRecord on_record_;
  std::string unread_;
  std::string separator_;
  size_t columns_ = 0;
  std::vector<std::string_view> fields_;
  RecordCount count_;
  absl::Status failure_;
};

}  // namespace slurmlens::slurm
