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

// Whether the command found no slurm.conf, or one that it cannot use.
inline bool MeansNoConfiguration(std::string_view error) {
  return Mentions(error, "Unable to process configuration file") ||
         Mentions(error, "Could not establish a configuration source") ||
         Mentions(error, "s_p_parse_file: ");
}

// Whether this host's munged does not answer.
inline bool MeansNoMunge(std::string_view error) {
  return Mentions(error, "Munge encode failed") || Mentions(error, "If munged is up");
}

// Whether the other side refused a credential, or hung up on it.
inline bool MeansRefusedCredential(std::string_view error) {
  return Mentions(error, "Protocol authentication error") ||
         Mentions(error, "Munge decode failed") ||
         Mentions(error, "Invalid authentication credential") ||
         Mentions(error, "Zero Bytes were transmitted or received");
}

// Whether the commands' release is too far from the daemons'.
inline bool MeansOtherRelease(std::string_view error) {
  return Mentions(error, "Incompatible versions of client and server code") ||
         Mentions(error, "Protocol version has changed");
}

// From `sacct` or `sacctmgr`, when slurmdbd is configured but does not answer.
inline bool MeansNoSlurmdbd(std::string_view error) {
  return Mentions(error, "persistent connection") || Mentions(error, "Sending PersistInit msg");
}

// From `sacct` or `sacctmgr`.
inline bool MeansNoAccounting(std::string_view error) {
  return Mentions(error, "storage is disabled") ||
         Mentions(error, "not running a supported accounting_storage");
}

// From `sacct`, when the range is longer than slurmdbd's MaxQueryTimeRange.
inline bool MeansRangeTooLong(std::string_view error) {
  return Mentions(error, "Too wide of a date range");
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
