#pragma once

#include <set>
#include <string>
#include <vector>

#include "collect/history/history_source.h"
#include "collect/sources/gpu_usage_source.h"
#include "collect/sources/source.h"

namespace slurmlens::collect {

struct SourceSettings {
  std::set<SourceId> requested;  // Of those that run on request.
  std::string read_cache;        // A folder or empty, as is the next.
  std::string write_cache;
  GpuGres gpu_gres;
  HistorySettings history;
  GpuUsageSettings gpu_usage;
  bool job_metrics = false;
  std::function<bool()> take_spare_lookup;  // As in GpuIndexSettings.
  std::shared_ptr<Recorder> recorder;       // Without one, the sources have their own, in memory.
};

// The sources that run with these settings.
std::vector<Source> EnabledSources(const SourceSettings& settings);

// Those that --sources can name.
std::vector<Source> SourcesOnRequest();

}  // namespace slurmlens::collect
