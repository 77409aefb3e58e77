#pragma once

#include <map>

#include "ledger/evidence.h"
#include "ledger/report.h"

namespace slurmlens::ledger {

inline constexpr uint32_t kDefaultFailureSeconds = 7 * 86400;

// Finds the nodes that kill jobs, in two passes over the ledger. The first keeps the latest runs of
// the nodes that could have enough evidence. The second counts how their users' and batches' runs
// fared elsewhere.
class FailureSearch {
 public:
  // Of the runs that ended from then on.
  explicit FailureSearch(UnixTime since);

  // Runs within Database::Read, for some milliseconds. Returns false once it is done.
  bool Step(store::Connection& connection, const SelectGroup& selects);
  std::vector<FailingNode> Finish();

  int64_t runs() const { return all_.runs; }
  size_t bytes() const {
    return nodes_.size() * (sizeof(Node) + 8 * sizeof(WeighedRun));
  }  // Roughly.

 private:
  struct Node {
    Suspect suspect;
    double most_evidence = 0;
    // Only of the users and batches of its runs.
    absl::flat_hash_map<uint32_t, Tally> by_user, by_batch;
  };

  void Read(const Scan::Part& part, const SelectGroup& selects);
  void Keep(const WeighedRun& run, bool has_failed, Node& node);
  void Count(const WeighedRun& run, Node& node);
  // Returns whether there is any.
  bool ChooseSuspects();

  const UnixTime since_;
  std::optional<Scan> scan_;
  bool is_second_pass_ = false;
  ByLedgerId<std::optional<uint32_t>> user_of_group_;
  ByLedgerId<Node*> node_of_id_;
  absl::flat_hash_map<std::string, uint32_t> user_ids_;
  std::map<std::string, Node> nodes_;
  Tally all_;
  int64_t node_failures_ = 0;
  std::vector<Tally> by_user_;
  absl::flat_hash_map<uint32_t, Tally> by_batch_;
  absl::flat_hash_map<uint32_t, UnixTime> last_good_starts_;  // By batch.
};

}  // namespace slurmlens::ledger
