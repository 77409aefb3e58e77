#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/mutex.h"
#include "call/context.h"
#include "metrics/render.h"
#include "serve/own_metrics.h"
#include "serve/response_writer.h"
#include "serve/settings.h"
#include "serve/workers.h"

namespace slurmlens::serve {

// Serves /metrics. Each section is rendered once for the data that it shows, and the daemon's own
// at most once a second, on a thread that does nothing else. Thread-safe.
class MetricsPage {
 public:
  explicit MetricsPage(const OwnMetrics& own) : own_(own) {}

  void Serve(const Context& context, const Settings& settings, bool gzip,
             const ResponseWriterPtr& writer);

 private:
  using Input = std::weak_ptr<const void>;  // An identity that keeps no old data alive.

  // A section with what it was rendered from.
  struct KeptSection {
    std::optional<usage::DataReads> reads;  // Nothing before it is first rendered.
    std::optional<Tick> rendered;           // Unless it is empty.
    Section section;
  };

  struct Rendered {
    Input data;
    Tick expires;
    BodyPtr body;
  };

  using Key = std::pair<metrics::View, bool>;  // With whether it is compressed.

  BodyPtr Find(const std::shared_ptr<const usage::Analysis>& data, const Key& key);
  BodyPtr Render(const std::shared_ptr<const usage::Analysis>& data, const Key& key);

  const OwnMetrics& own_;
  Mutex mutex_;
  std::map<Key, Rendered> pages_ ABSL_GUARDED_BY(mutex_);
  // Only the worker uses these three.
  std::map<metrics::View, std::vector<KeptSection>> sections_;
  Section own_section_;
  Tick own_expires_;
  Workers worker_{1};
};

}  // namespace slurmlens::serve
