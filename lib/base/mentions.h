#pragma once

// Sentences that say where they name a time, a job, a node, a partition or a user, so that clients
// need not read their English. While a sentence is put together, each such name stands between two
// bytes that UTF-8 never has. So no user's text can imitate them, and ReadMentions must take them
// out before the text leaves the program.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace slurmlens {

struct Mention {
  enum class Kind : uint8_t { kTime, kJob, kNode, kPartition, kUser };
  static constexpr std::array<std::string_view, 5> kKindNames = {"time", "job", "node", "partition",
                                                                 "user"};

  Kind kind = Kind::kTime;
  uint32_t start = 0;  // In characters, as is the next.
  uint32_t length = 0;
  int64_t time = 0;  // Of kTime, in seconds since 1970.
};

std::string MarkTime(int64_t seconds);
std::string MarkJob(std::string_view id);
std::string MarkNode(std::string_view name);
std::string MarkPartition(std::string_view name);
std::string MarkUser(std::string_view name);

struct Sentences {
  std::string text;  // With times in UTC, as RFC 3339.
  std::vector<Mention> mentions;
};

Sentences ReadMentions(std::string_view marked);

}  // namespace slurmlens
