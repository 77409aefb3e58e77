#pragma once

#include <optional>
#include <string_view>

#include "base/units.h"

namespace slurmlens::systemd {

// Sends the datagrams of sd_notify(3), such as "READY=1". Without NOTIFY_SOCKET it does nothing.
// Thread-safe.
void Notify(std::string_view state);

// How long systemd waits for each "WATCHDOG=1". Nothing if it does not watch this process.
std::optional<Duration> WatchdogPeriod();

}  // namespace slurmlens::systemd
