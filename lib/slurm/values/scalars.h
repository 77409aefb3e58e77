#pragma once

// Slurm's scalar values.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hostlist.h"
#include "base/status.h"
#include "base/units.h"
#include "model/site/slurm_version.h"

namespace slurmlens::slurm {

// `text`, or nothing if it is one of Slurm's many words for "no value". Not for a job's name,
// which may be "None".
std::string_view ValueOrEmpty(std::string_view text);

// A time printed under SLURM_TIME_FORMAT=%s. Words such as "Unknown", and 0, are no time.
std::optional<UnixTime> ParseTime(std::string_view text);

// A job state's own word: "CANCELLED by 6003" and "CANCELLED+" are CANCELLED.
std::string_view StateWord(std::string_view text);

struct ExitStatus {
  uint8_t code = 0;
  uint8_t signal = 0;        // Or the low bits of one of Slurm's own codes.
  bool is_own_code = false;  // Known to be such a code. Only a bare wait status shows it.

  bool operator==(const ExitStatus&) const = default;
};

// Reads "3:0", or the bare wait status that releases up to 22.05 print.
std::optional<ExitStatus> ParseExitStatus(std::string_view text);

// `name`, or the uid if the host that ran the command has no name for it. Slurm then prints
// "nobody".
std::string NameOrUid(std::string_view name, std::optional<uint32_t> uid);

// Finds the version in "slurm-wlm 22.05.8" or "21.08.8-2".
std::optional<SlurmVersion> ParseVersion(std::string_view text);

// The same for the output of `sinfo --version`, in which a wrapper may name other versions.
absl::StatusOr<SlurmVersion> ParseVersionOutput(std::string_view output);

// Fails for a release before 21.08, whose `sinfo` cannot print a node's whole state.
absl::Status CheckSupported(const SlurmVersion& version);

// CPU or device indices, such as "0,2-3" or "N/A".
inline absl::StatusOr<std::vector<uint32_t>> ExpandIndices(std::string_view list) {
  return ExpandRanges(ValueOrEmpty(list));
}

}  // namespace slurmlens::slurm
