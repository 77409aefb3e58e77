#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::api {

// One form for all spellings that differ only by case, in any script, or by how accents are
// encoded.
std::string FoldCase(std::string_view text);

// The words of a request's `q`, each folded.
absl::StatusOr<std::vector<std::string>> SearchWords(std::string_view text);

}  // namespace slurmlens::api
