#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "metrics/families.h"

namespace prometheus {
struct MetricFamily;
}

namespace slurmlens::metrics {

using Labels = std::initializer_list<std::string_view>;

// Collects metric families, one after another, as Prometheus text. Label values must be valid
// UTF-8, and no series may be added twice. A family without series is left out.
class Exposition {
 public:
  Exposition();
  ~Exposition();

  void Start(KnownFamily family) { StartFamily(*family.row); }
  // Starts a gauge of --legacy-metrics. `labels` must outlive it, as a literal does.
  void StartLegacy(std::string_view name, std::string_view help, std::string_view labels = "") {
    StartFamily({name, kGauge, labels, help});
  }

  // Adds a series to the latest family, with one value for each of its labels.
  template <typename Number>
  void Add(Labels values, Number value) {
    AddSample(values, static_cast<double>(value));
  }
  // `counts` has one item per bound and one for the rest. They are not cumulative.
  void AddHistogram(Labels values, std::span<const double> bounds, std::span<const uint64_t> counts,
                    double sum);

  std::string Finish() &&;

 private:
  void StartFamily(const Family& family);
  void AddSample(Labels values, double value);
  void Flush();

  std::vector<prometheus::MetricFamily> family_;  // The latest alone.
  std::vector<std::string_view> labels_;
  bool has_header_ = false;
  std::string text_;
};

}  // namespace slurmlens::metrics
