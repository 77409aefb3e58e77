#pragma once

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace slurmlens::test {

// The folders of fixtures/ that each hold one release's view of the same cluster.
inline constexpr std::string_view kReleases[] = {"21.08",           "22.05", "23.02", "23.11",
                                                 "24.05",           "24.11", "25.05", "25.11",
                                                 "25.11-untracked", "26.05"};

// The bytes of fixtures/`release`/`file`. Throws, and so fails the test, if there is none.
inline std::string ReadFixture(std::string_view release, std::string_view file) {
  const std::string path = std::string(FIXTURES_DIR "/").append(release).append("/").append(file);
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return bytes.str();
}

}  // namespace slurmlens::test
