#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/site/private_data.h"

namespace slurmlens::slurm {

struct PrivateDataWords {
  PrivateData hidden;
  std::vector<std::string> unknown;
};

// Reads a value of PrivateData, such as "jobs,Usage". Like Slurm, it takes `all` and singulars.
PrivateDataWords ReadPrivateDataWords(std::string_view value);

// The strictest of the PrivateData lines in `scontrol show config` or `sacctmgr show config`.
// Fails without one: a setting that could not be read is not "none".
absl::StatusOr<PrivateData> ParsePrivateData(std::string_view output);

}  // namespace slurmlens::slurm
