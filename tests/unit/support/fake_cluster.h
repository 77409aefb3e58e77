#pragma once

// The real sources and store, on a Slurm and a clock that the test controls.

#include <map>
#include <set>

#include "collect/lookups/polled_job.h"
#include "collect/process/replay_runner.h"
#include "collect/refresh/snapshot_store.h"
#include "collect/sources/source_table.h"
#include "support/builders.h"

namespace slurmlens::test {

// Slurm 25.11, except for the recordings in `answers`.
class FakeSlurm : public collect::CommandRunner {
 public:
  absl::Status Run(const collect::Command& command, const collect::OutputSink& sink) override {
    asked.push_back(command.recording);
    command_lines.insert(Join(command.environment, " ") + Join(command.arguments, " "));
    const auto answer = answers.find(command.recording);
    if (answer == answers.end())
      return collect::ReplayRunner(FIXTURES_DIR "/25.11").Run(command, sink);
    if (answer->second.ok()) sink(*answer->second);
    return answer->second.status();
  }

  void Fail(const std::string& recording) { answers[recording] = Unavailable("no controller"); }
  void SetPrivateData(std::string_view words) {
    answers["scontrol-config.txt"] = fmt::format(
        "PrivateData = {}\nAccountingStorageType = accounting_storage/slurmdbd\n", words);
  }

  std::map<std::string, absl::StatusOr<std::string>> answers;
  std::vector<std::string> asked;
  std::set<std::string> command_lines;
};

struct FakeClock : Clock {
  Moment Now() const override { return now; }
  void Pass(Duration time) { now = {now.tick + time, now.wall + time}; }

  Moment now = Clock().Now();
};

// With the default timing and every source that reads Slurm. Sources run only when told to.
struct FakeCluster {
  explicit FakeCluster(usage::CountingRules rules = {}, const std::string& read_cache = "")
      : store(clock,
              collect::EnabledSources(
                  {{SourceId::kScheduler, SourceId::kFairShare, SourceId::kLicenses}, read_cache}),
              {}, std::move(rules)) {}

  void Refresh(SourceId id, collect::RunKind kind = collect::RunKind::kWhole) {
    const collect::Source& source = *std::ranges::find(store.sources(), id, &collect::Source::id);
    store.Record(source, RunSource(source, kind, clock, slurm, snapshot()));
  }
  void RefreshAll() {
    for (const collect::Source& source : store.sources()) Refresh(source.id);
  }
  void Pass(Duration time) {
    clock.Pass(time);
    store.Age();
  }

  Snapshot snapshot() const { return store.Current()->snapshot; }
  SourceHealth health(SourceId id) const { return snapshot().health(id); }

  FakeSlurm slurm;
  FakeClock clock;
  collect::SnapshotStore store;
};

// Looks a job up the moment that it is wanted, unless `slow` is set.
class FakeJobLookups : public collect::JobLookups {
 public:
  explicit FakeJobLookups(collect::CommandRunner& slurm) : slurm_(slurm) {}

  std::shared_ptr<const collect::LookupResult> Find(const collect::LookupKey& key) override {
    if (slow) return nullptr;
    auto result = std::make_shared<collect::LookupResult>(RunLookup(slurm_, {key}));
    result->observed = Clock().Now();
    return result;
  }
  absl::Status Ask(uint64_t, const collect::LookupKey&, collect::LookupSize, Tick) override {
    return absl::OkStatus();
  }
  std::shared_ptr<collect::PolledJob> Poll(const JobId& id) override {
    return std::make_shared<collect::PolledJob>(id);
  }
  std::shared_ptr<const void> PollUser(uint32_t) override { return nullptr; }

  std::atomic<bool> slow = false;

 private:
  collect::CommandRunner& slurm_;
};

// Each user has a group of their own name, and every uid is ana's.
struct FakeGroups : collect::GroupLookups {
  Outcome<std::vector<std::string>> Find(const std::string& user) override {
    if (throws) throw std::runtime_error("a secret");
    if (slow) return NotYet();
    return other_group.empty() ? std::vector{user} : std::vector{user, other_group};
  }
  Outcome<std::vector<std::string>> FindGids(const std::vector<std::string>& groups) override {
    return std::vector<std::string>(groups.size());
  }
  Outcome<std::vector<std::string>> FindName(uint32_t) override { return Find("ana"); }
  Outcome<uint32_t> FindUid(const std::string&) override { return uint32_t{6001}; }

  std::atomic<bool> slow = false;
  std::atomic<bool> throws = false;
  std::string other_group;  // Everyone is in it.
};

}  // namespace slurmlens::test
