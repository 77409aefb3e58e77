#pragma once

#include <string>

namespace slurmlens {

struct SlurmVersion {
  std::string text;  // "22.05.8"
  int release = 0;   // 2205
};

}  // namespace slurmlens
