#pragma once

// The options of `sbatch`, and what each means for a fit.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

struct SbatchOption {
  enum Value : uint8_t { kRequired, kOptional, kNone };

  std::string_view name;
  char letter = 0;
  Value value = kRequired;
  // Returns false for a value that is not `expected`. Null for one that the fit does not judge.
  bool (*read)(std::string_view text, v1::FindCapacityRequest& request) = nullptr;
  std::string_view expected;
  bool is_harmless = false;  // It has no bearing on whether a job starts.

  // One of the three ways to ask for memory, which exclude each other.
  bool is_memory() const { return name == "mem" || name.starts_with("mem-per-"); }
};

// One use of an option.
struct GivenOption {
  const SbatchOption* option;
  std::string value;
  std::string where;  // "train.sh, line 3" or "SBATCH_QOS". Empty on the command line.
  bool is_variable = false;

  std::string AsFlag() const;
  // Whether `sbatch` takes the value too. It has no "1.5T", "200GiB" or "2h".
  bool IsSpelledForSbatch() const;
};

std::span<const SbatchOption> SbatchOptions();

// By its whole name. Null if there is none.
const SbatchOption* FindSbatchOption(std::string_view name);

// Those that SBATCH_PARTITION and the like set.
std::vector<GivenOption> OptionsOfEnvironment();

// Of options in the order of script, environment and command line, those that `sbatch` goes by.
std::vector<GivenOption> InForce(std::span<const GivenOption> options);

// Adds those that it cannot judge to `unjudged`. Fails with INVALID_ARGUMENT on a bad value.
absl::Status Apply(std::span<const GivenOption> options, v1::FindCapacityRequest& request,
                   std::vector<GivenOption>& unjudged);

}  // namespace slurmlens::cli
