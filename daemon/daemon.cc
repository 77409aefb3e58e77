#include "daemon.h"

#include <future>

#include "base/version.h"
#include "collect/history/causes.h"
#include "options/options.h"
#include "options/secrets.h"
#include "system/log.h"

namespace slurmlens {
namespace {

constexpr Duration kLastRepliesTime = std::chrono::milliseconds(500);

// The settings that hold until a restart.
std::map<std::string_view, std::string> FixedSettings(const Options& options) {
  const auto spell = [](const std::vector<net::Address>& addresses) {
    std::string text;
    for (const net::Address& address : addresses) text += address.ToString() + " ";
    return text;
  };
  std::string sources;
  for (const SourceId id : options.sources.requested)
    sources += fmt::format("{} ", static_cast<int>(id));
  return {{"sources", sources},
          {"http", spell(options.http)},
          {"grpc", spell(options.grpc)},
          {"metrics", spell(options.metrics)},
          {"gpu-gres", Join(options.sources.gpu_gres.names(), ",")},
          {"history", std::to_string(options.sources.history.limits.max_age.count())},
          {"history-max-jobs", std::to_string(options.sources.history.limits.max_jobs)},
          {"state-dir", options.sources.history.state_dir},
          {"job-metrics", options.sources.job_metrics ? "on" : "off"},
          {"replay", options.replay},
          {"read-cache", options.sources.read_cache},
          {"write-cache", options.sources.write_cache},
          {"the use of TLS", options.serving.tls ? "on" : "off"}};
}

}  // namespace

Daemon::Daemon(const Options& options)
    : options_(options),
      polls_(!options.no_wait_polling),
      recorder_(std::make_shared<collect::Recorder>(
          options.sources.history, [this] { Wake(); }, [this] { RefreshLimits(); })),
      store_(clock_, Sources(), options.timing, options.counting),
      runner_(RunnerFor(options)),
      lookups_(
          clock_, *runner_, [this] { return CurrentLookupSettings(); }, [this] { Wake(); }),
      groups_(clock_, *runner_, [this] { Wake(); }),
      dispatcher_(options.serving, lookups_, groups_, [this] { return RefreshLimits(); }),
      http_(loop_, dispatcher_),
      grpc_(loop_, dispatcher_) {}

void Daemon::Stop() {
  dispatcher_.Stop();
  if (collector_) collector_->Stop();
  recorder_->Close();
}

Daemon::~Daemon() {
  Stop();
  if (collector_) {
    // Open waits get their 503 before the sockets close.
    const auto idle = std::make_shared<std::promise<void>>();
    loop_.Post([this, idle] { http_.WhenIdle([idle] { idle->set_value(); }); });
    idle->get_future().wait_for(kLastRepliesTime);
  }
  loop_.Stop();
  const MutexLock lock(wake_mutex_);
  stopping_ = true;
}

void Daemon::Reload(absl::StatusOr<Options> options) {
  dispatcher_.own_metrics().SetReloaded(options.ok());
  if (!options.ok())
    return LogError("not reloaded, keeping the old configuration: " + MessageOf(options.status()));
  auto fixed = FixedSettings(options_);
  for (const auto& [name, value] : FixedSettings(*options)) {
    if (value != fixed[name]) LogWarning(fmt::format("a change of {} needs a restart", name));
  }
  if (options->sources.gpu_usage != options_.sources.gpu_usage)
    LogWarning("a change of a gpu-usage setting needs a restart");
  options->counting.gpu_usage_window = options_.counting.gpu_usage_window;
  serve::Settings& serving = options->serving;
  serving.policy.daemon_uid = options_.serving.policy.daemon_uid;
  serving.job_metrics = options_.serving.job_metrics;
  if (!serving.tls || !options_.serving.tls) serving.tls = dispatcher_.settings()->tls;
  SetLogLevel(options->log_level);
  dispatcher_.Configure(serving);
  if (auto* processes = dynamic_cast<collect::ProcessRunner*>(runner_.get()))
    processes->Configure(options->commands);
  polls_ = !options->no_wait_polling;
  store_.Configure(options->timing, options->counting);
  collector_->RefreshAll();
  if (!CheckHasTokens(*options).ok())
    LogWarning(options->token_file + " holds no token, so every token is refused");
  LogInfo("reloaded the configuration");
}

std::vector<collect::Source> Daemon::Sources() {
  collect::SourceSettings settings = options_.sources;
  settings.take_spare_lookup = [this] { return lookups_.TakeIfSpare(); };
  settings.recorder = recorder_;
  return EnabledSources(settings);
}

collect::LookupSettings Daemon::CurrentLookupSettings() const {
  const auto data = store_.Current();
  const auto& version = data->snapshot.commands_version;
  return {options_.sources.gpu_gres, version ? version->release : 0,
          data->queue ? data->queue->index.table().jobs.size() : 0,
          polls_ ? store_.timing().interval : Duration::zero(),
          std::bind_front(&Daemon::RecordPoll, this)};
}

void Daemon::RecordPoll(std::shared_ptr<const JobTable> jobs, Moment began) const {
  recorder_->AddPoll(std::move(jobs), began);
  const collect::LookupSettings settings = CurrentLookupSettings();
  // The source `history` tells of an accounting that fails.
  LookUpCauses(*recorder_, {*runner_, settings.gpu_gres, settings.release},
               /*only_if_awaited=*/true)
      .IgnoreError();
}

void Daemon::Wake() {
  const MutexLock lock(wake_mutex_);
  if (!stopping_) dispatcher_.Wake();
}

bool Daemon::RefreshLimits() {
  const MutexLock lock(wake_mutex_);
  return !stopping_ && collector_ && collector_->RefreshLimits();
}

absl::Status Daemon::Start() {
  std::vector<std::string> lines;
  const size_t listeners = options_.http.size() + options_.grpc.size() + options_.metrics.size();
  for (const auto& [kind, addresses] : {std::pair{"http", &options_.http},
                                        {"grpc", &options_.grpc},
                                        {"metrics", &options_.metrics}}) {
    for (const net::Address& address : *addresses) {
      ASSIGN_OR_RETURN(auto listener, net::Listener::Open(address));
      lines.push_back(fmt::format("listening for {} on {}", kind, listener->address().ToString()));
      if (addresses == &options_.grpc) {
        grpc_.Serve(std::move(listener), listeners);
      } else {
        http_.Serve(
            std::move(listener), listeners,
            addresses == &options_.http ? http::Routes::kEverything : http::Routes::kMetricsOnly);
      }
    }
  }
  store_.Subscribe([this](const std::shared_ptr<const usage::Analysis>& data) {
    grpc_.SetReady(dispatcher_.Readiness({}, data).ok());
    dispatcher_.Publish(data);
    recorder_->Notice(data);
  });
  collector_.emplace(clock_, *runner_, store_);
  loop_.Start();
  for (const std::string& line : lines) LogInfo(line);
  if (const std::string runner = DescribeRunner(options_); !runner.empty())
    LogInfo(fmt::format("slurmlensd {} {}", VersionWithCommit(), runner));
  return absl::OkStatus();
}

}  // namespace slurmlens
