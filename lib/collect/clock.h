#pragma once

#include "base/units.h"

namespace slurmlens::collect {

// The system's clocks, unless a test overrides them. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Moment Now() const {
    return {std::chrono::steady_clock::now(), std::chrono::system_clock::now()};
  }
};

}  // namespace slurmlens::collect
