#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "slurm/records/node_table.h"
#include "slurm/text/table.h"

namespace slurmlens::slurm {

// The --Format value for `sinfo --Node`.
std::string SinfoFormat(std::string_view separator);
// Its columns.
Fields SinfoFields();

// Reads that command's output, in pieces of any size.
class SinfoReader {
 public:
  explicit SinfoReader(const GpuGres& gpu_gres = {});
  SinfoReader(const SinfoReader&) = delete;

  void Feed(std::string_view text) { table_.Feed(text); }
  absl::StatusOr<NodeTable> Finish() &&;

 private:
  absl::Status ReadRow(Fields row);

  NodeTableBuilder builder_;
  TableReader table_;
};

}  // namespace slurmlens::slurm
