#pragma once

// How much of one limited thing each client holds. Connections, calls, unread replies and the
// memory of waiting calls are all limited by this one rule:
//
// A client may take more while it is within its own limit. The last eighth of the total is kept for
// clients that hold little. So when anything runs short, those who hold much are the ones refused.

#include <cstdint>
#include <memory>

#include <absl/container/flat_hash_map.h>

#include "base/mutex.h"

namespace slurmlens::serve {

// Thread-safe. Its permits may outlive it.
class Quota {
  struct State;

 public:
  struct Limits {
    size_t per_client;
    size_t total;
  };

  enum class Verdict : uint8_t { kEnough, kClientIsFull, kRestIsKept, kAllIsTaken };

  // Counts an amount for as long as it lives.
  class Permit {
   public:
    Permit() = default;
    Permit(Permit&& other) noexcept { *this = std::move(other); }
    Permit& operator=(Permit&& other) noexcept;
    ~Permit() { Resize(0); }

    size_t amount() const { return amount_; }
    void Resize(size_t amount);

   private:
    friend Quota;

    std::shared_ptr<State> state_;
    uint64_t client_ = 0;
    size_t amount_ = 0;
  };

  // Whether the client may take more. The amount is not known yet, and may overshoot the limit.
  Verdict Check(uint64_t client, Limits limits) const;
  Permit Take(uint64_t client, size_t amount = 1);
  size_t total() const;

 private:
  struct State {
    Mutex mutex;
    absl::flat_hash_map<uint64_t, size_t> held ABSL_GUARDED_BY(mutex);
    size_t total ABSL_GUARDED_BY(mutex) = 0;
  };

  const std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace slurmlens::serve
