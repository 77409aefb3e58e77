#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace slurmlens::api {

// One form for all spellings that differ only by case, in any script, or by how accents are
// encoded.
std::string FoldCase(std::string_view text);

// The words of a request's `q`, each folded. Spaces beside a comma do not end a word.
absl::StatusOr<std::vector<std::string>> SearchWords(std::string_view text);

// The items of a word with commas, of which one must match.
using SearchChoices = std::vector<std::string>;
inline constexpr size_t kMaxSearchChoices = 64;

}  // namespace slurmlens::api
