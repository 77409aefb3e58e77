#pragma once

#include <cstdlib>
#include <ctime>

namespace slurmlens::test {

// Central European time, spelled out so that it needs no time zone files. It holds for the rest of
// the program, so each test that reads local times calls this.
inline void UseCentralEuropeanTime() {
  setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
  tzset();
}

}  // namespace slurmlens::test
