#pragma once

#include <string>
#include <string_view>

namespace slurmlens::cli {

// "PD" for PENDING, as `squeue` has it. A state without a code stays as it is.
std::string CodeOfState(std::string_view state);
// The other way round, in any case.
std::string StateOfCode(std::string_view code);

}  // namespace slurmlens::cli
