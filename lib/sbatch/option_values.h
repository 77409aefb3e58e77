#pragma once

// How each option's value is read.

#include "sbatch/options.h"

namespace slurmlens::sbatch {

// Sets `read` and `expected`, unless any value will do and it has no field.
void SetValueReader(Option& option);

// Whether `sbatch` takes a value that has been read. It has no "1.5T", "200GiB" or "2h".
bool IsSpelledForSbatch(const GivenOption& given);

}  // namespace slurmlens::sbatch
