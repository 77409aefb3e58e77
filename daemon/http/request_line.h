#pragma once

#include <string_view>

#include "http/request.h"

namespace slurmlens::http {

// Sets the request's path and parameters from a target such as "/v1/jobs?user=jo%40x". False if it
// is malformed. Thread-safe.
bool ReadTarget(std::string_view target, Request& request);

}  // namespace slurmlens::http
