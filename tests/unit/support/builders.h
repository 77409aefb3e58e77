#pragma once

// Model values, made by the real parsers. A row that they cannot read fails the test.

#include <memory>
#include <stdexcept>
#include <vector>

#include "model/snapshot.h"
#include "slurm/commands/scontrol.h"
#include "support/fixtures.h"
#include "support/slurm_output.h"
#include "support/status.h"

namespace slurmlens::test {

template <typename Table>
std::shared_ptr<const Table> WholeTable(absl::StatusOr<Table> result) {
  auto table = std::make_shared<const Table>(Must(std::move(result)));
  if (table->skipped.count > 0) throw std::runtime_error(table->skipped.first_error);
  return table;
}

template <typename T>
std::shared_ptr<const T> WholePart(absl::StatusOr<slurm::Parsed<T>> result) {
  return std::make_shared<const T>(WholeTable(std::move(result))->value);
}

inline std::shared_ptr<const NodeTable> NodesWith(const std::vector<SinfoRow>& rows) {
  return WholeTable(ReadSinfo(SinfoOutput(rows)));
}

inline Node NodeWith(const SinfoRow& row) { return NodesWith({row})->nodes[0]; }

inline std::shared_ptr<const JobTable> JobsWith(const std::vector<SqueueRow>& rows) {
  return WholeTable(ReadSqueue(SqueueOutput(rows)));
}

// A snapshot whose sources have each just succeeded. The layout is empty unless given.
inline Snapshot SnapshotOf(std::shared_ptr<const NodeTable> nodes,
                           std::shared_ptr<const JobTable> jobs, Layout layout = {}) {
  Snapshot snapshot{
      .nodes = std::move(nodes), .jobs = std::move(jobs), .layout = std::move(layout)};
  snapshot.sources.fill(
      {.enabled = true, .collected = Moment(), .freshness = Freshness::kFresh, .runs = 1});
  return snapshot;
}

inline Snapshot SnapshotWith(const std::vector<SinfoRow>& nodes,
                             const std::vector<SqueueRow>& jobs = {}) {
  return SnapshotOf(NodesWith(nodes), JobsWith(jobs));
}

// All that one of kReleases printed.
inline Snapshot FixtureSnapshot(std::string_view release) {
  const auto read = [release](std::string_view file) { return ReadFixture(release, file); };
  return SnapshotOf(
      WholeTable(ReadSinfo(read("sinfo.txt"))), WholeTable(ReadSqueue(read("squeue.txt"))),
      {.config = WholePart(slurm::ParseConfig(read("scontrol-config.txt"))),
       .nodes = WholePart(slurm::ParseNodeLayout(read("scontrol-nodes.txt"), {})),
       .partitions = WholePart(slurm::ParsePartitions(read("scontrol-partitions.txt"))),
       .reservations = WholePart(slurm::ParseReservations(read("scontrol-reservations.txt")))});
}

}  // namespace slurmlens::test
