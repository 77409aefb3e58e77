#pragma once

// A history in memory, to which a test gives readings of the queue and of accounting.

#include <map>

#include <gmock/gmock.h>

#include "history/updates.h"
#include "slurm/commands/sacct.h"
#include "store/database.h"
#include "store/events.h"
#include "support/builders.h"

namespace slurmlens::history {

using test::SqueueRow;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

inline SqueueRow Ended(const std::string& id, UnixTime end, const std::string& state = "COMPLETED",
                       const std::string& raw_id = "") {
  return {.id = id,
          .raw_id = raw_id,
          .state = state,
          .nodes = "n1",
          .start = "1030",
          .end = std::to_string(end),
          .exit_code = state == "FAILED" ? "137:0" : "0:0"};
}

class HistoryTest : public testing::Test {
 protected:
  using Strings = std::vector<std::string>;

  void Write(const store::Database::Work& work) {
    ASSERT_EQ(database->Write(work), absl::OkStatus());
  }

  QueueReading ReadingOf(UnixTime now, const std::vector<SqueueRow>& rows) const {
    return {.jobs = test::JobsWith(rows), .began = now, .has_accounting = has_accounting};
  }

  // The controller lists finished jobs for 300 s.
  void Read(UnixTime now, const std::vector<SqueueRow>& rows) {
    QueueReading reading = ReadingOf(now, rows);
    reading.whole_seconds = 300;
    reading.period = std::chrono::hours(1);
    reading.is_overtaken = std::exchange(has_polled_, false);
    history.limits = limits;
    Write([&](store::Connection& connection) {
      AddQueue(connection, history, reading);
      ReleaseEvents(connection, history, now, has_accounting);
    });
  }

  void Poll(UnixTime now, const std::vector<SqueueRow>& rows) {
    has_polled_ = true;
    Write(
        [&](store::Connection& connection) { AddPoll(connection, history, ReadingOf(now, rows)); });
  }

  // All but the database is forgotten.
  void Restart() {
    history = {};
    Write([&](store::Connection& connection) {
      static_cast<Coverage&>(history) = store::ReadCoverage(connection);
    });
  }

  // Each row is "ID|RAW ID|STATE|EXIT CODE|SUBMIT|END", and then perhaps "|START|NODES".
  JobTable Parse(const Strings& rows) const {
    std::string output =
        "JobID|JobIDRaw|State|ExitCode|Submit|End|Start|NodeList|JobName|Partition|UID\n";
    for (const std::string& row : rows)
      output += row + (std::ranges::count(row, '|') > 5 ? "" : "|" + start + "|n1") +
                "|train|main|6001\n";
    return test::Must(slurm::ParseSacct(
                          output, {.release = 2205, .asked_for_steps = false, .each_run = true}))
        .jobs;
  }

  void Account(TimeRange range, const Strings& rows) {
    Write([&](store::Connection& connection) {
      AddAccounted(connection, history, {range, range.to, history.now, Parse(rows)});
      ReleaseEvents(connection, history, history.now, has_accounting);
    });
  }

  // Answers about the runs that want a lookup, and returns their raw ids.
  std::vector<uint32_t> LookUp(const Strings& rows) {
    std::vector<uint32_t> raw_ids;
    Write([&](store::Connection& connection) {
      for (const JobRun& run : store::RunsThatWantLookup(connection, 100, arena))
        raw_ids.push_back(run.raw_id);
      AddLookedUp(connection, history, raw_ids, Parse(rows), history.now);
    });
    return raw_ids;
  }

  store::Runs Select(store::RunSelection selection) {
    selection.shows_others = [](const JobRun&) { return true; };
    store::Runs runs;
    Write([&](store::Connection& connection) {
      for (std::optional<int64_t> before;;) {
        const store::RunWindow window(connection, selection, before);
        window.Visit(/*in_order=*/true, [&](const JobRun& run) {
          runs.push_back(store::CopyOf(run, arena));
          return true;
        });
        if (window.is_last()) break;
        before = window.from();
      }
    });
    return runs;
  }

  // The finished jobs.
  Strings Listed() {
    Strings jobs;
    for (const JobRun& job : Select({.kind = store::RunSelection::kEndsOfJobs}))
      jobs.push_back(fmt::format("{} {}", ToString(job.id), job.state));
    return jobs;
  }

  Strings ListedRuns(std::optional<UnixTime> at = std::nullopt) {
    Strings runs;
    for (const JobRun& run : Select({.with_running = true, .running_at = at}))
      runs.push_back(fmt::format("{}#{} {}", ToString(run.id), run.number, run.state));
    return runs;
  }

  JobRun LastEnded(uint32_t raw_id) { return Select({.numbers = {raw_id}}).at(0); }

  // Since the last call.
  Strings NewEvents() {
    Strings events;
    Write([&](store::Connection& connection) {
      const store::EventBatch batch = store::ReadEvents(connection, position_);
      position_ = batch.through;
      for (const Event& event : batch.events) {
        std::string& text = events.emplace_back(NameOf(event.kind));
        if (!event.run) continue;
        text += " " + ToString(event.run->id);
        if (IsRemainder(*event.run)) text += fmt::format("_[{}]", event.run->task_list);
        if (event.kind == EventKind::kJobEnded || event.kind == EventKind::kJobRequeued)
          text += fmt::format(" {}", event.run->state);
      }
    });
    return events;
  }

  std::map<std::string, uint64_t> Counted() const {
    std::map<std::string, uint64_t> by_state;
    for (const auto& [labels, count] : history.counts->outcomes) by_state[labels.second] += count;
    return by_state;
  }

  const std::shared_ptr<store::Database> database = test::Must(store::Database::Open(""));
  HistoryLimits limits{.max_age = std::chrono::seconds(5000)};
  History history;
  bool has_accounting = true;
  std::string start = "1030";  // Of the rows of accounting.
  CompactArena arena;

 private:
  int64_t position_ = 0;
  bool has_polled_ = false;
};

}  // namespace slurmlens::history
