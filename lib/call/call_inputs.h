#pragma once

// What a result was made from, beside its snapshot, visibility and request. A Context fills this in
// as it is used. Another call may have the result if it would have read the same.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "base/units.h"

namespace slurmlens {

struct Caller {
  std::optional<uint32_t> uid;  // Known on a unix socket.
  bool admin = false;           // Sees all that the daemon sees.
  uint64_t client = 0;          // Calls with the same value share one turn at what is limited.
  std::string forwarded_user;   // Only through a trusted proxy.
  bool may_send_token = false;
};

class Context;

// What has been learnt of the caller's uid.
struct CallerFacts {
  bool HoldFor(const Caller& caller) const {
    return (!has_uid || has_uid == caller.uid.has_value()) && (!uid || uid == caller.uid) &&
           !(caller.uid && other_uids.contains(*caller.uid));
  }
  void Add(const CallerFacts& other) {
    if (other.has_uid) has_uid = other.has_uid;
    if (other.uid) uid = other.uid;
    other_uids.insert(other.other_uids.begin(), other.other_uids.end());
  }

  std::optional<bool> has_uid;
  std::optional<uint32_t> uid;
  absl::flat_hash_set<uint32_t> other_uids;  // It is none of these.
};

struct CallInputs {
  void Add(const CallInputs& other) {
    caller.Add(other.caller);
    is_repeatable = is_repeatable && other.is_repeatable;
    uses_limits = uses_limits || other.uses_limits;
    valid_until = std::min(valid_until, other.valid_until);
    checks.insert(checks.end(), other.checks.begin(), other.checks.end());
  }

  CallerFacts caller;
  bool is_repeatable = true;  // No other call reads the same exact time or state of a call.
  bool uses_limits = false;
  Tick valid_until = Tick::max();
  // Each reads something again, and returns whether it is as it was.
  std::vector<std::function<bool(const Context&)>> checks;
};

}  // namespace slurmlens
