#pragma once

// A database in memory, into which a test puts runs.

#include <gmock/gmock.h>

#include "ledger/failure_search.h"
#include "store/database.h"
#include "store/runs.h"
#include "support/status.h"

namespace slurmlens::ledger {

struct RunRow {
  UnixTime start = 0;
  UnixTime end = 0;
  std::string user = "ana";
  std::string state = "COMPLETED";
  uint32_t gpus = 1;
  std::vector<std::string> nodes = {"n1"};
  std::string name = "train";
  uint32_t array = 0;
  uint32_t wait = 0;
  uint32_t number = 0;
  uint32_t suspended = 0;
  std::string failed_node;
  std::vector<TypedGpus> types;
  SampledUse sampled;
};

class Ledger {
 public:
  void Write(const store::Database::Work& work) {
    ASSERT_EQ(database_->Write(work), absl::OkStatus());
  }

  JobRun RunOf(const RunRow& row) {
    JobRun run;
    run.raw_id = ++last_id_;
    run.id = row.array != 0 ? JobId{row.array, JobId::Kind::kArrayTask, last_id_} : JobId{last_id_};
    run.name = Text(row.name);
    run.user = Text(row.user);
    run.account = Text("of " + row.user.substr(0, 1));
    run.partitions = arena_.Copy(std::vector<std::string_view>{row.gpus > 2 ? "large" : "small"});
    run.state = Text(row.state);
    run.phase = PhaseOf(row.state);
    run.gpus = row.gpus;
    std::vector<std::string_view> nodes;
    nodes.reserve(row.nodes.size());
    for (const std::string& node : row.nodes) nodes.push_back(Text(node));
    run.nodes = arena_.Copy(nodes);
    run.submit_time = run.eligible_time = row.start - row.wait;
    run.start_time = row.start;
    run.end_time = run.time = row.end;
    run.stage = RunStage::kEnded;
    run.number = row.number;
    run.sampled = row.sampled;
    arena_.Edit(run.resources).gpu_types = arena_.Copy(row.types);
    JobExtras& extras = arena_.Edit(run.extras);
    extras.failed_node = Text(row.failed_node);
    if (row.suspended > 0) extras.run_seconds = row.end - row.start - row.suspended;
    return run;
  }

  std::vector<JobRun> Add(const std::vector<RunRow>& rows) {
    std::vector<JobRun> runs;
    Write([&](store::Connection& connection) {
      for (const RunRow& row : rows)
        store::SaveRun(connection, runs.emplace_back(RunOf(row)), nullptr);
    });
    return runs;
  }

  void Pack(UnixTime now) {
    Write([&](store::Connection& connection) { UpdateLedger(connection, {.now = now}, data_); });
  }

  std::unique_ptr<Report> Sum(TimeRange period, GroupBy by) {
    auto report = std::make_unique<Report>(period, by);
    Scan scan(period, by == GroupBy::kNode);
    Write([&](store::Connection& connection) {
      while (scan.Step(connection, data_,
                       [&](const Scan::Part& part) { report->Add(part, SelectsAll); })) {
      }
    });
    return report;
  }

  std::vector<FailingNode> Failing(UnixTime since = 0) {
    FailureSearch search(since);
    Write([&](store::Connection& connection) {
      while (search.Step(connection, SelectsAll)) {
      }
    });
    return search.Finish();
  }

 private:
  static bool SelectsAll(const store::LedgerGroup& /*group*/) { return true; }
  CompactText Text(std::string_view text) { return arena_.Copy(text); }

  const std::shared_ptr<store::Database> database_ = test::Must(store::Database::Open(""));
  const usage::Analysis data_{};
  CompactArena arena_;
  uint32_t last_id_ = 0;
};

}  // namespace slurmlens::ledger
