#include "capture/recorder.h"

#include <set>

#include "base/mutex.h"
#include "base/text.h"
#include "collect/history/past_outages.h"
#include "collect/lookups/groups.h"
#include "collect/lookups/identity_commands.h"
#include "collect/lookups/lookup_commands.h"
#include "collect/refresh/collector.h"
#include "options/options.h"
#include "slurm/commands/sacct.h"
#include "slurm/rewrite/rewrite.h"

namespace slurmlens::capture {
namespace {

// Keeps the output of the commands that succeed, and the errors of the others.
class RecordingRunner final : public collect::CommandRunner {
 public:
  explicit RecordingRunner(collect::CommandRunner& runner) : runner_(runner) {}

  absl::Status Run(const collect::Command& command, const collect::OutputSink& sink) override {
    std::string output;
    absl::Status status = runner_.Run(command, [&](std::string_view bytes) {
      output += bytes;
      sink(bytes);
    });
    const MutexLock lock(mutex_);
    if (status.ok()) {
      outputs_[command.recording].push_back(std::move(output));
    } else {
      errors_[command.recording] = MessageOf(status);
    }
    return status;
  }

  void MoveTo(Recordings& recordings) {
    const MutexLock lock(mutex_);
    recordings.missing.merge(errors_);
    for (auto& [name, outputs] : outputs_) {
      // Each kind of hidden node is asked for by itself.
      absl::StatusOr<std::string> text = name == "sinfo-hidden.txt"
                                             ? slurm::MergeSinfoOutputs(outputs)
                                             : std::move(outputs.back());
      if (text.ok()) {
        recordings.files[name] = *std::move(text);
        recordings.missing.erase(name);
      } else {
        recordings.missing[name] = MessageOf(text.status());
      }
    }
  }

 private:
  collect::CommandRunner& runner_;
  Mutex mutex_;
  std::map<std::string, std::vector<std::string>> outputs_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, std::string> errors_ ABSL_GUARDED_BY(mutex_);
};

// A replay answers these sources from the recordings of lookups.
std::vector<collect::Source> SourcesToRecord(const Options& options) {
  collect::SourceSettings settings{.gpu_gres = options.sources.gpu_gres,
                                   .history = options.sources.history};
  for (const collect::Source& source : collect::SourcesOnRequest())
    settings.requested.insert(source.id);
  std::vector<collect::Source> sources = EnabledSources(settings);
  std::erase_if(sources, [](const collect::Source& source) { return source.follows_queue; });
  return sources;
}

void RecordLookups(const Options& options, const Snapshot& snapshot, RecordingRunner& runner) {
  std::vector<collect::Command> commands = {collect::StepsCommand(),
                                            collect::PlacementsCommand("")};
  if (!snapshot.layout.config || snapshot.layout.config->scheduling.priority.has_factors)
    commands.push_back(collect::PrioritiesCommand());
  if (!snapshot.layout.config || snapshot.layout.config->has_accounting) {
    const WallTime since = std::chrono::system_clock::now() - RecordedTime(options);
    collect::Command& sacct = commands.emplace_back(
        collect::SacctCommand(snapshot.commands_version ? snapshot.commands_version->release : 0));
    sacct.arguments.emplace_back("--allusers");
    sacct.arguments.push_back("--starttime=" + slurm::SacctTime(ToUnixTime(since)));
    sacct.environment = {"TZ=UTC"};
    commands.push_back(collect::NodeEventsCommand(ToUnixTime(since)));
  }
  for (const collect::Command& command : commands)
    runner.Run(command, [](std::string_view) {}).IgnoreError();
}

std::set<std::string> UsersOf(const Snapshot& snapshot) {
  std::set<std::string> users;
  if (snapshot.jobs) {
    for (const Job& job : snapshot.jobs->jobs) users.emplace(job.user.view());
  }
  if (snapshot.accounting.associations) {
    for (const auto& [user, associations] : snapshot.accounting.associations->of_users)
      users.insert(user);
  }
  return users;
}

// Those that partitions and reservations name.
std::vector<std::string> GroupsOf(const Layout& layout) {
  std::set<std::string> groups;
  const auto add = [&](const AccessList& list) {
    groups.insert(list.allow.begin(), list.allow.end());
    groups.insert(list.deny.begin(), list.deny.end());
  };
  if (layout.partitions) {
    for (const Partition& partition : *layout.partitions) {
      if (partition.rules) add(partition.rules->groups);
    }
  }
  if (layout.reservations) {
    for (const Reservation& reservation : *layout.reservations) add(reservation.groups);
  }
  return {groups.begin(), groups.end()};
}

absl::StatusOr<std::string> RecordGroupsOfUsers(const Snapshot& snapshot,
                                                collect::CommandRunner& runner) {
  std::string text;
  for (const std::string& user : UsersOf(snapshot)) {
    if (!collect::IsUserName(user)) continue;
    const auto gids = AskGroupsOfUser(runner, user);
    if (absl::IsNotFound(gids.status())) continue;
    RETURN_IF_ERROR(gids.status());
    text += fmt::format("{}: {}\n", user, Join(*gids, " "));
  }
  return text;
}

absl::StatusOr<std::string> RecordGids(const Layout& layout, collect::CommandRunner& runner) {
  const std::vector<std::string> groups = GroupsOf(layout);
  std::string text;
  if (groups.empty()) return text;
  ASSIGN_OR_RETURN(const std::vector<std::string> gids, AskGids(runner, groups));
  for (size_t i = 0; i < groups.size(); ++i) {
    if (!gids[i].empty()) text += fmt::format("{}:*:{}:\n", groups[i], gids[i]);
  }
  return text;
}

}  // namespace

Recordings RecordCluster(const Options& options) {
  const std::unique_ptr<collect::CommandRunner> runner = RunnerFor(options);
  RecordingRunner recorder(*runner);
  const Clock clock;
  collect::SnapshotStore store(clock, SourcesToRecord(options), options.timing, options.counting);
  RunEachSourceOnce(clock, recorder, store);
  Recordings recordings{.snapshot = store.Current()->snapshot};
  const auto add = [&](std::string_view name, absl::StatusOr<std::string> text) {
    (text.ok() ? recordings.files : recordings.missing)[std::string(name)] =
        text.ok() ? *std::move(text) : MessageOf(text.status());
  };
  if (recordings.snapshot.jobs) {
    RecordLookups(options, recordings.snapshot, recorder);
    add("groups.txt", RecordGroupsOfUsers(recordings.snapshot, *runner));
    add("getent-group.txt", RecordGids(recordings.snapshot.layout, *runner));
  }
  if (const collect::GpuUsageSettings& gpu_usage = options.sources.gpu_usage; gpu_usage.is_on()) {
    add(collect::kGpuUsageRecording,
        gpu_usage.prometheus.url.host.empty()
            ? runner->Capture({.recording = std::string(collect::kGpuUsageRecording)})
            : AskForGpuUsage(gpu_usage, *runner));
  }
  recorder.MoveTo(recordings);
  return recordings;
}

}  // namespace slurmlens::capture
