#pragma once

#include "base/units.h"

namespace slurmlens {

// The system's clocks, unless a test overrides them. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Moment Now() const {
    return {std::chrono::steady_clock::now(), std::chrono::system_clock::now()};
  }
};

}  // namespace slurmlens
