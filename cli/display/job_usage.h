#pragma once

#include "display/facts.h"

namespace slurmlens::cli {

// What a job used, or how an array's tasks differ.
void AppendUsage(const v1::Job& job, const Style& style, Lines& lines);
// Also those of a heterogeneous job's components.
void AppendFindings(const v1::Job& job, const Style& style, Lines& lines);

}  // namespace slurmlens::cli
