#pragma once

// Values as short text, so that an expectation fits on a line and a failure is readable.

#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "model/jobs/job.h"
#include "usage/counting/counts.h"

namespace slurmlens::test {

// "allocated=3 unavailable=5": the states that are not 0, in the order of usage::State.
inline std::string Spell(const usage::Counts& counts) {
  std::vector<std::string> words;
  for (size_t i = 0; i < counts.by_state.size(); ++i) {
    if (counts.by_state[i] == 0) continue;
    words.push_back(fmt::format("{}={}", usage::kStateNames[i], counts.by_state[i]));
  }
  return Join(words, " ");
}

// "a100: idle=4; v100: allocated=2".
inline std::string Spell(const std::vector<usage::ModelCounts>& models) {
  std::vector<std::string> words;
  words.reserve(models.size());
  for (const usage::ModelCounts& entry : models) {
    words.push_back(entry.model + ": " + Spell(entry.gpus));
  }
  return Join(words, "; ");
}

// "v100=1 2080ti=2".
inline std::string Spell(std::span<const TypedGpus> types) {
  std::vector<std::string> words;
  for (const TypedGpus& gpus : types) words.push_back(fmt::format("{}={}", gpus.type, gpus.count));
  return Join(words, " ");
}

}  // namespace slurmlens::test
