#pragma once

// A job's measured use of its GPUs, as people read it.

#include <string>

#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

// "93%", "<1%", or "0%" only for none at all.
std::string Percent(double ratio);
// "a1:0,2 a2:1", or "-" where the indices are not known.
std::string UnusedIndices(const v1::GpuUsage& usage);
// Each is empty if there is nothing to say.
std::string DescribeUse(const v1::GpuUsage& usage);
std::string DescribeUnused(const v1::GpuUsage& usage);
std::string DescribeUnmeasured(const v1::GpuUsage& usage);

}  // namespace slurmlens::cli
