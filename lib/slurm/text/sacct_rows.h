#pragma once

#include <string_view>
#include <vector>

#include "slurm/text/table.h"

namespace slurmlens::slurm {

// The fields of `sacct --parsable2`. They point into its output.
struct SacctRows {
  std::vector<std::string_view> titles;
  std::vector<std::string_view> fields;

  size_t size() const { return fields.size() / titles.size(); }
  Fields operator[](size_t row) const {
    return Fields(fields).subspan(row * titles.size(), titles.size());
  }
  // titles.size() if there is no such column.
  size_t IndexOf(std::string_view title) const {
    return std::ranges::find(titles, title) - titles.begin();
  }
};

// Takes the delimiter and the columns from the header. What follows the last row's line is a
// wrapper's. Stored recordings may have users' text last in place of UID, and that runs to the end.
absl::StatusOr<SacctRows> SplitSacct(std::string_view output);

}  // namespace slurmlens::slurm
