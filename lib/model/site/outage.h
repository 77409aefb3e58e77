#pragma once

#include <optional>
#include <string>

#include "base/units.h"

namespace slurmlens {

// A time in which a node was down or drained.
struct Outage {
  std::string node;
  UnixTime start_time = 0;
  std::optional<UnixTime> end_time;
  bool is_down = false;
  std::string reason;
  bool from_accounting = false;
};

}  // namespace slurmlens
