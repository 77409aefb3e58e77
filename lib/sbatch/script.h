#pragma once

// A batch script's #SBATCH lines, read as `sbatch` reads them.

#include <string>
#include <vector>

#include "sbatch/options.h"

namespace slurmlens::sbatch {

struct BatchScript {
  std::vector<GivenOption> options;
  std::vector<terms::Unjudged> unjudged;  // What is not an option that the table has.
  std::vector<std::string> notices;       // What `sbatch` passes over in silence.
  std::vector<std::string> refusals;      // Why it would refuse the file as it is saved.
};

// `name` is for messages. Fails with INVALID_ARGUMENT, and names the line, where `sbatch` would.
absl::StatusOr<BatchScript> ParseBatchScript(std::string_view name, std::string_view bytes);

// The options of a command line, quoted as in an #SBATCH line.
absl::StatusOr<BatchScript> ParseCommandLine(std::string_view text);
std::string QuoteForDirective(std::string_view word);

// Valid text that reads as the script does, with none of its commands or plain comments.
absl::StatusOr<std::string> HeadOf(std::string_view name, std::string_view bytes);

}  // namespace slurmlens::sbatch
