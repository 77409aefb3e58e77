#pragma once

#include <vector>

#include "base/status.h"
#include "squeue/fields.h"
#include "terminal/styled_text.h"

namespace slurmlens::cli {

// A value of `squeue --format`, such as "%.10i %j".
class SqueueFormat {
 public:
  // That of `squeue --start`.
  static constexpr std::string_view kOfStarts = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
  // That of `squeue --long`.
  static constexpr std::string_view kLong = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R";

  // Each fails with INVALID_ARGUMENT, and names a field that it does not have.
  static absl::StatusOr<SqueueFormat> Parse(std::string_view format);
  // A value of `--Format`, such as "JobID:.10|,Name".
  static absl::StatusOr<SqueueFormat> ParseNames(std::string_view format);

  // The fields of a job that it shows, as a request names them.
  std::string Needs() const;

  Text Header() const { return Line(nullptr); }
  Text Line(const v1::Job& job) const { return Line(&job); }

 private:
  struct Item {
    const SqueueField* field = nullptr;
    size_t width = 0;
    bool aligns_right = false;
    Text suffix;
  };

  // Removes "." and a width from the start of `text`.
  static absl::Status TakeWidth(std::string_view& text, Item& item);
  Text Line(const v1::Job* job) const;

  Text prefix_ = Text::Verbatim("");
  std::vector<Item> items_;
};

// The daemon's `order` for a value of `squeue --sort`, such as "P,-p". Its words pass as they are.
absl::StatusOr<std::string> OrderOfSqueueSort(std::string_view sort);

}  // namespace slurmlens::cli
