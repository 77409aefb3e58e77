#pragma once

#include <functional>
#include <future>
#include <thread>

#include "base/units.h"

namespace slurmlens {

// A command stuck in the kernel, as on a dead file system, cannot be reaped. From Start, this calls
// `end_process` unless it is destroyed in time.
class ExitDeadline {
 public:
  ~ExitDeadline() {
    stopped_.set_value();
    if (thread_.joinable()) thread_.join();
  }

  void Start(Duration time, std::function<void()> end_process) {
    thread_ = std::thread([time, end = std::move(end_process), stopped = stopped_.get_future()] {
      if (stopped.wait_for(time) != std::future_status::ready) end();
    });
  }

 private:
  std::promise<void> stopped_;
  std::thread thread_;
};

}  // namespace slurmlens
