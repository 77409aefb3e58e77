#pragma once

#include "options/options.h"

namespace slurmlens {

// Reads the tokens and certificates that `options` names, and checks that no API address is open
// to other hosts by mistake. Each error names its setting.
absl::Status LoadSecrets(Options& options);

// Fails for a token file without tokens. At the start that is a mistake; at a reload it revokes
// them.
absl::Status CheckHasTokens(const Options& options);

// A user's name or number.
absl::StatusOr<uint32_t> UidOf(const std::string& user);

}  // namespace slurmlens
