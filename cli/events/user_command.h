#pragma once

#include <string>

#include "base/status.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

// Runs `command` with /bin/sh, and waits for it. The event is on its standard input as JSON, and in
// variables. Fails with ABORTED unless it exits with 0.
absl::Status RunForEvent(const std::string& command, const v1::Event& event);

}  // namespace slurmlens::cli
