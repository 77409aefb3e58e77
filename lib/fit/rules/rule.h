#pragma once

// A rule says why Slurm would not start a job. Each is one file, with its name, its checks, what
// its rejections hold and its words. rule_list.cc gives their order. Rules change nothing.

#include <any>

#include "fit/limits/job_terms.h"
#include "fit/placement/start_finder.h"

namespace slurmlens::fit {

struct Rule;

// Why a job does not start now with one partition, account, QOS and reservation. Words are made
// from this alone.
struct Rejection {
  // Null if `details` is of another type.
  template <typename Details>
  const Details* As() const {
    return std::any_cast<Details>(&details);
  }

  const Rule* rule = nullptr;
  bool permanent = false;  // No state of the cluster would lift it.
  Charge charge;
  const GpuKind* gpus = nullptr;
  const Reservation* reservation = nullptr;  // The job's own.
  std::any details;                          // Of a type that the rule has for itself.
  // It holds until then whatever the nodes do. kNoEnd if that cannot be told.
  int64_t holds_until = 0;
  std::optional<int64_t> longest_seconds;  // The longest time limit that would not be rejected so.
  std::string_view unjudged_layout;  // What of the job Slurm may lay out so that it starts anyway.
};

using Rejections = std::vector<Rejection>;

// What is known of an attempt before anything idle is looked at.
struct Facts {
  // Each gives a list of one, with all that the attempt tells.
  Rejections Never(const Rule& rule, std::any details = {}) const;
  Rejections NotNow(const Rule& rule, std::any details = {}, int64_t holds_until = 0) const;

  const Submission& submission() const { return *attempt.submission; }
  const PartitionPolicy& partition() const { return submission().partition(); }
  const Shape& shape() const { return *hardware.shape; }

  const FitContext& context;
  const Request& request;
  const Attempt& attempt;
  const Hardware& hardware;
  const JobTerms& terms;
};

// What a search for nodes has found, where that is not enough.
struct Shortage {
  const StartFinder& finder;
  const Candidates& candidates;
};

struct Listener {
  bool is_owner = false;             // Then the job's user is "you".
  const Request* request = nullptr;  // May be null.
};

// What a rule is about, from that which tells a user the most.
enum class Subject : uint8_t { kLimit, kTurn, kSize, kTime, kPlace };

struct Rule {
  std::string_view name;  // For programs.
  Subject subject = Subject::kPlace;
  // Any may be null. The first check is made before the search for nodes, and then one of the next
  // two. A rule that has the third lets the search go on, unless its rejection is permanent.
  Rejections (*before_search)(const Facts&) = nullptr;
  Rejections (*without_nodes)(const Facts&, const Shortage&) = nullptr;
  Rejections (*on_chosen_nodes)(const Facts&, const Demand&) = nullptr;
  // Adds the details that only words need, and that take long to find.
  void (*complete)(const Facts&, const StartFinder&, Rejection&) = nullptr;
  // One or two sentences, with the marks of base/mentions.h.
  std::string (*describe)(const Rejection&, const Listener&) = nullptr;
};

}  // namespace slurmlens::fit
