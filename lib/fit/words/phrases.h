#pragma once

// Pieces of sentences, with the marks of base/mentions.h.

#include "base/mentions.h"
#include "fit/rules/rule.h"

namespace slurmlens::fit {

// "a, b and c". There must be one.
std::string ListInWords(std::vector<std::string> items);

// "2 a100 GPUs"
std::string GpusInWords(uint64_t count, std::string_view model);

// "partition gpu" or "reservation paper".
std::string PlaceOf(const Rejection& rejection);

// What `most` has of each thing that it has too little of: "2 GPUs", "8 CPUs".
std::vector<std::string> Shortfalls(const NodeResources& need, const NodeResources& most,
                                    const GpuKind* gpus);

// `text`, and a sentence on the rejection's longest time limit if it has one.
std::string WithLongestTime(std::string text, const Rejection& rejection);

}  // namespace slurmlens::fit
