#include "serve/own_metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>

#include "metrics/exposition.h"
#include "system/files.h"
#include "system/log.h"

namespace slurmlens::serve {
namespace {

constexpr std::array<std::string_view, 2> kTransports = {"http", "grpc"};

// What /proc does not give, as when descriptors have run out, is left out.
void AddProcess(metrics::Exposition& out) {
  timespec cpu{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  out.Start("process_cpu_seconds_total");
  out.Add({}, Seconds(std::chrono::seconds(cpu.tv_sec) + std::chrono::nanoseconds(cpu.tv_nsec)));
  out.Start("process_resident_memory_bytes");
  const std::string statm = ReadTextFile("/proc/self/statm").value_or("");
  if (const auto pages = ParseNumber<int64_t>(Cut(Cut(statm, ' ').second, ' ').first))
    out.Add({}, *pages * sysconf(_SC_PAGESIZE));
  out.Start("process_open_fds");
  std::error_code error;
  size_t open = 0;
  for (std::filesystem::directory_iterator fd("/proc/self/fd", error); fd != end(fd);
       fd.increment(error))
    ++open;
  if (!error) out.Add({}, open);
  out.Start("process_max_fds");
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) out.Add({}, limit.rlim_cur);
}

}  // namespace

void OwnMetrics::CountRequest(std::string_view method, Transport transport, absl::StatusCode code,
                              Duration duration) {
  const auto bucket = std::ranges::lower_bound(kBounds, Seconds(duration)) - kBounds.begin();
  const MutexLock lock(mutex_);
  ++requests_[{method, transport, code}];
  Latencies& latencies = latencies_[method];
  ++latencies.counts[bucket];
  latencies.sum += Seconds(duration);
}

std::string OwnMetrics::Render() const {
  metrics::Exposition out;
  AddProcess(out);
  out.Start("process_start_time_seconds");
  out.Add({}, Seconds(started_.time_since_epoch()));
  out.Start("slurmlens_connections");
  for (size_t i = 0; i < kTransports.size(); ++i) out.Add({kTransports[i]}, connections_[i].load());
  out.Start("slurmlens_connections_refused_total");
  for (size_t i = 0; i < kTransports.size(); ++i) out.Add({kTransports[i]}, refusals_[i].load());
  out.Start("slurmlens_config_last_reload_successful");
  out.Add({}, reloaded_.load());
  out.Start("slurmlens_log_dropped_lines_total");
  out.Add({}, DroppedLogLines());
  MutexLock lock(mutex_);
  const auto requests = requests_;
  const auto latencies = latencies_;
  lock.Unlock();
  out.Start("slurmlens_requests_total");
  for (const auto& [key, count] : requests) {
    const auto& [method, transport, code] = key;
    out.Add({method, kTransports[static_cast<size_t>(transport)], absl::StatusCodeToString(code)},
            count);
  }
  out.Start("slurmlens_request_duration_seconds");
  for (const auto& [method, of] : latencies) out.AddHistogram({method}, kBounds, of.counts, of.sum);
  return std::move(out).Finish();
}

}  // namespace slurmlens::serve
