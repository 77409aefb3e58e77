#pragma once

// What Slurm's commands say on standard error.

#include <string_view>

namespace slurmlens::slurm {

inline bool Mentions(std::string_view error, std::string_view words) {
  return error.find(words) != error.npos;
}

// Old releases say this and exit with 0.
inline bool MeansControllerIsDown(std::string_view error) {
  return Mentions(error, "slurm_load_") || Mentions(error, "Unable to contact");
}

// From `sacct` or `sacctmgr`.
inline bool MeansNoAccounting(std::string_view error) {
  return Mentions(error, "storage is disabled") ||
         Mentions(error, "not running a supported accounting_storage");
}

// Asked for one unknown job, the controller's commands fail. Asked for several, they do not.
inline bool MeansUnknownJob(std::string_view error) {
  return Mentions(error, "Invalid job id specified");
}

}  // namespace slurmlens::slurm
