#include "daemon.h"

#include <unistd.h>

#include "collect/associations_source.h"
#include "collect/cache_reader.h"
#include "collect/cache_writer.h"
#include "collect/log.h"
#include "collect/replay_runner.h"
#include "collect/slurm_sources.h"

namespace slurmlens {
namespace {

std::unique_ptr<collect::CommandRunner> RunnerFor(const Options& options) {
  if (!options.replay.empty()) return std::make_unique<collect::ReplayRunner>(options.replay);
  return std::make_unique<collect::ProcessRunner>(options.commands);
}

serve::Settings SettingsOf(const Options& options) {
  // A recording is taken to hold all jobs, whoever replays it.
  const uint32_t uid = options.replay.empty() ? geteuid() : 0;
  return {.policy = {.open = options.privacy_open, .daemon_uid = uid},
          .node_series = !options.no_node_metrics};
}

}  // namespace

Daemon::Daemon(const Options& options)
    : options_(options),
      store_(clock_, options.timing, options.counting),
      runner_(RunnerFor(options)),
      lookups_(clock_, *runner_, [this] { Wake(); }),
      groups_(clock_, *runner_, [this] { Wake(); }),
      dispatcher_(SettingsOf(options), lookups_, groups_),
      http_(loop_, dispatcher_),
      grpc_(loop_, dispatcher_) {}

Daemon::~Daemon() {
  stop_reading_ = true;
  runner_->Stop();
  loop_.Stop();
  const std::lock_guard lock(wake_mutex_);
  stopping_ = true;
}

void Daemon::Wake() {
  const std::lock_guard lock(wake_mutex_);
  if (!stopping_) dispatcher_.Wake();
}

void Daemon::UseCacheFiles(std::map<SourceId, collect::Source>& sources) {
  if (const std::string& folder = options_.read_cache; !folder.empty()) {
    sources[SourceId::kNodes] =
        collect::CachedNodesSource(folder, sources[SourceId::kNodes], stop_reading_);
    sources[SourceId::kJobs] =
        collect::CachedJobsSource(folder, sources[SourceId::kJobs], stop_reading_);
    sources[SourceId::kLayout] = collect::AbsentWithoutCommand(sources[SourceId::kLayout]);
  }
  if (!options_.write_cache.empty()) {
    sources[SourceId::kCache] = collect::CacheWriterSource(options_.write_cache, *runner_);
  }
}

absl::Status Daemon::Start() {
  std::vector<std::string> lines;
  for (const auto& [kind, addresses] : {std::pair{"http", &options_.http},
                                        {"grpc", &options_.grpc},
                                        {"metrics", &options_.metrics}}) {
    for (const net::Address& address : *addresses) {
      ASSIGN_OR_RETURN(auto listener, net::Listener::Open(address));
      lines.push_back(fmt::format("listening for {} on {}", kind, listener->address().ToString()));
      if (addresses == &options_.grpc) {
        grpc_.Serve(std::move(listener));
      } else {
        http_.Serve(std::move(listener), addresses == &options_.http ? http::Scope::kEverything
                                                                     : http::Scope::kMetricsOnly);
      }
    }
  }
  store_.Subscribe([this](const std::shared_ptr<const usage::Analysis>& data) {
    grpc_.SetReady(dispatcher_.Readiness({}, data).ok());
    dispatcher_.Publish(data);
  });
  std::map<SourceId, collect::Source> sources{
      {SourceId::kNodes, collect::NodesSource(*runner_)},
      {SourceId::kJobs, collect::JobsSource(*runner_)},
      {SourceId::kAssociations, collect::AssociationsSource(*runner_)},
      {SourceId::kLayout, collect::LayoutSource(*runner_)}};
  UseCacheFiles(sources);
  collector_.emplace(clock_, store_, sources);
  loop_.Start();
  for (const std::string& line : lines) LogInfo(line);
  return absl::OkStatus();
}

}  // namespace slurmlens
