#pragma once

// How a call reads the ledger.

#include "call/history_reads.h"
#include "ledger/report.h"

namespace slurmlens {

// A run with nothing but what its group has.
JobRun RunOfGroup(const store::LedgerGroup& group, CompactArena& arena);

// What a method has worked out so far, which lasts from one of its runs to the next.
template <typename Work, typename Make>
Outcome<std::shared_ptr<Work>> ResumeOr(const Context& context, Make make) {
  if (const auto* resumed = context.Resumed<std::shared_ptr<Work>>()) return *resumed;
  return make();
}

// Calls `work->Step(context, connection)` until that returns false. Returns NotYet when it has
// taken long, and then keeps `work` for ResumeOr.
template <typename Work>
Outcome<> ReadInSteps(const Context& context, const std::shared_ptr<Work>& work) {
  const Tick deadline = std::chrono::steady_clock::now() + kMaxReadTime;
  for (bool has_more = true; std::exchange(has_more, false);) {
    RETURN_IF_ERROR(ReadHistory(context, [&](store::Connection& connection) {
      has_more = work->Step(context, connection);
    }));
    if (!has_more || std::chrono::steady_clock::now() < deadline) continue;
    context.call_state().memory = work;
    context.call_state().memory_bytes = work->bytes();
    return context.call_state().RetryBy(Tick::min());
  }
  return absl::OkStatus();
}

}  // namespace slurmlens
