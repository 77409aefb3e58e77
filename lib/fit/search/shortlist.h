#pragma once

// Picks the few accounts and QOS that decide a job's answer in one partition. An account and a QOS
// matter through their limits and their rank. So a limit that stops one pair rules out all that
// have it, and of the rest only the default and the highest in rank are worth trying.

#include <span>
#include <vector>

#include "fit/search/search.h"

namespace slurmlens::fit {

class Shortlist {
 public:
  using Ways = std::span<const usage::SubmitOptions* const>;

  // The arguments must outlive it.
  Shortlist(Search& search, const Request& request) : search_(search), request_(request) {}

  // Some of `ways`, in their order. All calls must have the ways of one SubmitWays.
  std::vector<const usage::SubmitOptions*> Of(const PartitionPolicy& partition,
                                              const ReservedNodes* reservation, Ways ways);

 private:
  struct KnownQos {
    const Qos* qos = nullptr;
    uint32_t priority = 0;
    size_t group = 0;  // Equal for those that differ only in their limits and priority.
  };
  enum class Result : uint8_t { kSettled, kRuledOut, kNoRoom };
  class Round;

  void Learn(const usage::SubmitOptions& way);

  Search& search_;
  const Request& request_;
  // By their numbers in the ways.
  std::vector<std::optional<KnownQos>> qos_;
  std::vector<std::optional<uint32_t>> account_priorities_;
  std::vector<std::pair<const Qos*, std::optional<uint64_t>>> groups_;
};

}  // namespace slurmlens::fit
