#pragma once

// What Slurm's commands say on standard error.

#include <string_view>

namespace slurmlens::slurm {

inline bool Mentions(std::string_view error, std::string_view words) {
  return error.find(words) != error.npos;
}

// Whether a line of `program`'s means that it failed. Old releases then exit with 0 all the same.
inline bool MeansFailure(std::string_view program, std::string_view error) {
  // `squeue` reads partitions only to sort by them. Under PrivateData=partitions it cannot, says
  // so, and prints the whole queue.
  if (program == "squeue" && Mentions(error, "slurm_load_partitions")) return false;
  return Mentions(error, "slurm_load_") || Mentions(error, "Unable to contact slurm");
}

// Whether the controller is stopped or hung. A fault of MUNGE has other words.
inline bool MeansNoController(std::string_view error) {
  return !Mentions(error, "Munge ") &&
         (Mentions(error, "Unable to contact slurm controller") ||
          Mentions(error, "Socket timed out on send/recv") || Mentions(error, "in standby mode"));
}

// From `sacct` or `sacctmgr`.
inline bool MeansNoAccounting(std::string_view error) {
  return Mentions(error, "storage is disabled") ||
         Mentions(error, "not running a supported accounting_storage");
}

// Whether a line is likelier to be Slurm's than a wrapper's.
inline bool LooksLikeError(std::string_view line) {
  return Mentions(line, "error: ") || MeansFailure("", line) || MeansNoAccounting(line);
}

// Asked for one unknown job, the controller's commands fail. Asked for several, they do not.
inline bool MeansUnknownJob(std::string_view error) {
  return Mentions(error, "Invalid job id specified");
}

}  // namespace slurmlens::slurm
