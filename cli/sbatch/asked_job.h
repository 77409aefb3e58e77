#pragma once

// What a batch script, the environment and the command line ask for together.

#include <string>
#include <vector>

#include "sbatch/options.h"

namespace slurmlens::cli {

// What the command line has.
struct SbatchArguments {
  std::string script;  // A path, "-" for standard input, or empty.
  std::string partition;
  std::vector<GivenOption> options;
};

struct AskedJob {
  v1::FindCapacityRequest request;
  std::vector<std::string> unjudged;  // Phrases, for the reply's `unchecked`.
  std::vector<std::string> notices;
  // The script's and the environment's options, which `sbatch` reads beside any offered flags.
  std::vector<GivenOption> standing;
  std::vector<GivenOption> in_force;   // Of those and the command line's.
  std::vector<std::string> passed_on;  // Words that each offered command ends with.
};

// Fails with INVALID_ARGUMENT on a script that cannot be read, or a bad value.
absl::StatusOr<AskedJob> ReadAskedJob(const SbatchArguments& arguments);

// The daemon's error starts with a field of the request. This puts the option that set it there.
absl::Status NameOption(const AskedJob& job, const absl::Status& error);

// Changes an offer's flags and command so that they ask for it even beside the standing options.
// Returns a notice for each of those that no flag can override.
std::vector<std::string> CompleteCommand(const AskedJob& job, v1::PartitionFit& fit);

}  // namespace slurmlens::cli
