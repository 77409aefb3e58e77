#pragma once

// What a batch script, the variables, the command line and a request's own fields ask for together.
// Each overrides those before it.

#include <string>
#include <vector>

#include "sbatch/options.h"

namespace slurmlens::sbatch {

struct Cluster {
  std::string_view name;  // Empty if it is unknown.
  int release = 0;        // Such as 2205, or 0.
};

struct AskedJob {
  v1::FindCapacityRequest request;  // With fields in place of the first three.
  std::vector<terms::Unjudged> unjudged;
  std::vector<std::string> notices;
  std::vector<std::string> refusals;  // As in BatchScript.
  // The script's and the variables' options, which `sbatch` reads beside any offered flags.
  std::vector<GivenOption> standing;
  std::vector<GivenOption> in_force;   // Of those and the command line's.
  std::vector<std::string> passed_on;  // Flags that each offered command ends with.
  std::string script_path;             // As it follows them. May be empty.
  bool keeps_way_of_memory = false;    // `sbatch` would refuse --mem beside the script.
  bool has_mincpus = false;            // Among `standing`.
  // The fields `gpus` and `gpu_model` each override their own part of --gres, and leave the other.
  bool amends_gres = false;
};

// Fails with INVALID_ARGUMENT where `sbatch` would refuse an option, or send the job elsewhere.
absl::StatusOr<AskedJob> ReadAskedJob(const v1::FindCapacityRequest& message,
                                      const Cluster& cluster);

// An error about the request starts with one of its fields. This puts the option that set it there.
absl::Status NameOption(const AskedJob& job, const absl::Status& error);

}  // namespace slurmlens::sbatch
