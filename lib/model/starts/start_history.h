#pragma once

// How the daemon's answers about waiting jobs have fared.

#include <map>
#include <memory>
#include <string>

#include "model/starts/start_table.h"

namespace slurmlens {

// What the fit's rules said of a job, which Slurm then did not do. The database stores these
// numbers.
enum class WrongAnswer : uint8_t { kFits = 0, kNever = 1 };
inline constexpr std::array<std::string_view, 2> kWrongAnswerNames = {"fits", "never"};

inline std::string_view NameOf(WrongAnswer answer) {
  return kWrongAnswerNames[static_cast<size_t>(answer)];
}

struct Misjudged {
  uint64_t jobs = 0;
  std::string last_job;
  UnixTime last_time = 0;
};

// By the answer and Slurm's reason for the wait.
using Misjudgements = std::map<std::pair<WrongAnswer, std::string>, Misjudged>;

struct StartHistory {
  // An empty one if the partition has none.
  const StartTable& In(std::string_view partition) const {
    static const StartTable kEmpty;
    const auto found = by_partition.find(partition);
    return found != by_partition.end() ? *found->second : kEmpty;
  }

  std::map<std::string, std::shared_ptr<const StartTable>, std::less<>> by_partition;
  Misjudgements misjudgements;
};

}  // namespace slurmlens
