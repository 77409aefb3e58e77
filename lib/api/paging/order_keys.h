#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/status.h"
#include "base/text.h"
#include "base/utf8.h"

namespace slurmlens::api {

// Reads an `order` such as "partition,-priority" as rows of `known`, each with whether it descends.
template <typename Key>
absl::StatusOr<std::vector<std::pair<const Key*, bool>>> ParseOrderKeys(
    std::string_view text, std::span<const Key> known) {
  std::vector<std::pair<const Key*, bool>> keys;
  for (const std::string_view item : Split(text, ",")) {
    std::string_view name = Trim(item);  // A query makes a space of "+".
    const bool descends = ConsumePrefix(name, "-");
    ConsumePrefix(name, "+");
    const auto key = std::ranges::find(known, ToLower(name), &Key::name);
    if (key == known.end()) {
      std::vector<std::string_view> names;
      for (const Key& one : known) names.push_back(one.name);
      return Invalid("order: {} is none of {}; a - before one reverses it", Quoted(name),
                     Join(names, ", "));
    }
    if (std::ranges::count(keys, &*key, &std::pair<const Key*, bool>::first) == 0)
      keys.emplace_back(&*key, descends);
  }
  return keys;
}

}  // namespace slurmlens::api
