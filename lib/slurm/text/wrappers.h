#pragma once

// At some sites Slurm's commands are scripts, which print lines of their own or run the real
// command on another machine.

#include <string_view>

#include "base/status.h"

namespace slurmlens::slurm {

inline constexpr std::string_view kCureForLostVariables =
    "a wrapper must pass on the variables SQUEUE_FORMAT2, SLURM_TIME_FORMAT and SLURM_BITSTR_LEN "
    "(ssh needs SendEnv and AcceptEnv), or --slurm-bin must name the real commands";

// Whether output stops in the middle of a name or a number. That is a record cut off in its first
// field, where anything else after the last whole record is a wrapper's.
bool EndsInsideWord(std::string_view output);

// Whether this is a time in Slurm's own format, "2026-01-31T12:00:00", and not a number.
bool IsCalendarTime(std::string_view text);

// The error for a command that did not get `variable`. It quotes no output, so anyone may read it.
absl::Status VariableWasLost(std::string_view variable);

}  // namespace slurmlens::slurm
