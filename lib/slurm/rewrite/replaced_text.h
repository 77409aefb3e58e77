#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace slurmlens {

// The text in Slurm's output that may tell who is doing what.
enum class TextKind : uint8_t {
  kUser,
  kAccount,
  kGroup,
  kId,  // A uid or a gid.
  kJobName,
  kPath,  // Also a command.
  kComment,
  kNodeReason,
  kReservation,
  kLabel,     // A user, an account, a group or any other word.
  kSentence,  // Text that may quote users, accounts and groups.
  kCount
};

// Gives what is written in place of a text, which is never empty.
using ReplaceText = std::function<std::string(TextKind, std::string_view)>;

}  // namespace slurmlens
