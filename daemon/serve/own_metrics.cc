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
  out.Counter("process_cpu_seconds_total", "CPU time of the daemon, without its commands.");
  out.Add({}, Seconds(std::chrono::seconds(cpu.tv_sec) + std::chrono::nanoseconds(cpu.tv_nsec)));
  out.Gauge("process_resident_memory_bytes", "Memory that the daemon holds.");
  const std::string statm = ReadTextFile("/proc/self/statm").value_or("");
  if (const auto pages = ParseNumber<int64_t>(Cut(Cut(statm, ' ').second, ' ').first)) {
    out.Add({}, *pages * sysconf(_SC_PAGESIZE));
  }
  out.Gauge("process_open_fds", "Open file descriptors.");
  std::error_code error;
  size_t open = 0;
  for (std::filesystem::directory_iterator fd("/proc/self/fd", error); fd != end(fd);
       fd.increment(error))
    ++open;
  if (!error) out.Add({}, open);
  out.Gauge("process_max_fds", "The limit on open file descriptors.");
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
  out.Gauge("process_start_time_seconds", "When the daemon started.");
  out.Add({}, Seconds(started_.time_since_epoch()));
  out.Gauge("slurmlens_connections", "Open connections.", {"transport"});
  for (size_t i = 0; i < kTransports.size(); ++i) out.Add({kTransports[i]}, connections_[i].load());
  out.Counter("slurmlens_connections_refused_total", "Connections that were over a limit.",
              {"transport"});
  for (size_t i = 0; i < kTransports.size(); ++i) out.Add({kTransports[i]}, refusals_[i].load());
  out.Gauge("slurmlens_config_last_reload_successful", "0 if the last reload was refused.");
  out.Add({}, reloaded_.load());
  out.Counter("slurmlens_log_dropped_lines_total",
              "Lines lost because the log was not read, or could not be written.");
  out.Add({}, DroppedLogLines());
  MutexLock lock(mutex_);
  const auto requests = requests_;
  const auto latencies = latencies_;
  lock.Unlock();
  out.Counter("slurmlens_requests_total", "Calls answered.", {"method", "transport", "code"});
  for (const auto& [key, count] : requests) {
    const auto& [method, transport, code] = key;
    out.Add({method, kTransports[static_cast<size_t>(transport)], absl::StatusCodeToString(code)},
            count);
  }
  out.Histogram("slurmlens_request_duration_seconds", "How long it took to have a reply ready.",
                {"method"});
  for (const auto& [method, of] : latencies) out.AddHistogram({method}, kBounds, of.counts, of.sum);
  return std::move(out).Finish();
}

}  // namespace slurmlens::serve
