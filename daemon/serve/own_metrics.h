#pragma once

#include <array>
#include <atomic>
#include <map>
#include <string>
#include <tuple>

#include "base/mutex.h"
#include "call/context.h"

namespace slurmlens::serve {

// The daemon's metrics about itself. Thread-safe.
class OwnMetrics {
 public:
  // `method` must outlive this object.
  void CountRequest(std::string_view method, Transport transport, absl::StatusCode code,
                    Duration duration);
  void SetConnections(Transport transport, size_t count) {
    connections_[static_cast<size_t>(transport)] = count;
  }

  void CountRefusal(Transport transport) { ++refusals_[static_cast<size_t>(transport)]; }
  void SetReloaded(bool succeeded) { reloaded_ = succeeded; }

  std::string Render() const;

 private:
  static constexpr std::array kBounds = {0.0001, 0.001, 0.01, 0.1, 1.0, 10.0};

  struct Latencies {
    std::array<uint64_t, kBounds.size() + 1> counts{};
    double sum = 0;
  };

  const WallTime started_ = std::chrono::system_clock::now();
  std::array<std::atomic<size_t>, 2> connections_{};
  std::array<std::atomic<size_t>, 2> refusals_{};
  std::atomic<bool> reloaded_ = true;
  mutable Mutex mutex_;
  std::map<std::tuple<std::string_view, Transport, absl::StatusCode>, uint64_t> requests_
      ABSL_GUARDED_BY(mutex_);
  std::map<std::string_view, Latencies> latencies_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace slurmlens::serve
