#pragma once

// A batch script's #SBATCH lines, read as `sbatch` reads them.

#include <string>
#include <vector>

#include "sbatch/options.h"

namespace slurmlens::cli {

struct BatchScript {
  std::vector<GivenOption> options;
  std::vector<std::string> unjudged;  // Phrases for what is not an option that the table has.
  std::vector<std::string> notices;   // What `sbatch` would refuse, or pass over in silence.
};

// `name` is for messages. Fails with INVALID_ARGUMENT, and names the line, where `sbatch` would.
absl::StatusOr<BatchScript> ParseBatchScript(std::string_view name, std::string_view bytes);

// "-" is standard input.
absl::StatusOr<BatchScript> ReadBatchScript(const std::string& path);

}  // namespace slurmlens::cli
