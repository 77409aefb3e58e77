#pragma once

// Weighs the runs on some nodes, by a cumulative sum of log-likelihood ratios. A failure adds to a
// node's evidence by how unlikely it was elsewhere, a success takes some away, and the sum never
// goes below zero. So a node is judged by its latest runs, and clears itself once it is repaired.

#include <string>
#include <vector>

#include "model/jobs/failing_node.h"

namespace slurmlens::ledger {

struct Tally {
  void Add(bool has_failed) {
    ++runs;
    failures += has_failed ? 1 : 0;
  }
  Tally operator-(const Tally& part) const { return {runs - part.runs, failures - part.failures}; }

  int64_t runs = 0;  // That succeeded or failed.
  int64_t failures = 0;
};

struct WeighedRun {
  uint32_t id = 0;  // The same on each of its nodes.
  UnixTime start = 0;
  UnixTime end = 0;
  uint32_t user = 0;
  uint32_t batch = 0;
  uint32_t blamed_nodes = 0;  // 0 if it succeeded.
  bool is_node_failure = false;
  float gpu_seconds = 0;
  // On other nodes.
  Tally of_user;
  Tally of_batch;
  UnixTime last_good_start = 0;  // Of the runs of its batch that succeeded.
};

struct Suspect {
  std::string name;
  std::vector<WeighedRun> runs;  // The first ended first.
};

// No node is named for less.
inline constexpr double kLeastEvidence = 4.7;

// No weighing can give more than this after one more run.
double MostEvidenceAfter(double before, bool has_failed);

// The suspects with enough evidence, the strongest first. The rest is of the whole cluster.
std::vector<FailingNode> Weigh(const std::vector<Suspect>& suspects, Tally all,
                               int64_t node_failures, size_t nodes);

}  // namespace slurmlens::ledger
