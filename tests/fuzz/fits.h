#pragma once

// What must hold for the answers about limits, fits and waiting jobs, on any snapshot.

#include <string_view>

#include "model/snapshot.h"

namespace slurmlens::fuzz {

// fixtures/limits, with its accounting.
Snapshot SiteWithLimits();

void CheckFits(const Snapshot& snapshot);
void CheckAdvice(const Snapshot& snapshot);

// Asks for a job with this `--constraint`.
void CheckConstraint(std::string_view constraint);

}  // namespace slurmlens::fuzz
