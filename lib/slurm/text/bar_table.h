#pragma once

// The tables that `sacctmgr` and `sshare` print with --parsable2, and `sprio` with bars in its
// format.

#include <functional>
#include <string_view>

#include "slurm/text/table.h"

namespace slurmlens::slurm {

// Calls `on_row` with the header's titles and the fields of each later line. The header starts
// with `header`. A row that gets an error is skipped. A wrapper's lines before and after the table
// are passed over. Fails if the output is cut off or mostly unreadable.
absl::StatusOr<Skipped> ReadBarTable(
    std::string_view output, std::string_view header,
    const std::function<absl::Status(Fields titles, Fields row)>& on_row);

}  // namespace slurmlens::slurm
