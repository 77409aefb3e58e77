#include "metrics/exposition.h"

#include <limits>

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include "base/text.h"

namespace slurmlens::metrics {
namespace {

// A series takes ten times its text until it is written, so a large family is written in parts.
constexpr size_t kSeriesPerPart = 1024;

prometheus::ClientMetric& NewSeries(prometheus::MetricFamily& family,
                                    const std::vector<std::string_view>& labels, Labels values) {
  prometheus::ClientMetric& series = family.metric.emplace_back();
  series.label.reserve(labels.size());
  for (size_t i = 0; i < labels.size(); ++i)
    series.label.push_back({std::string(labels[i]), std::string(std::data(values)[i])});
  return series;
}

}  // namespace

Exposition::Exposition() : family_(1) {}
Exposition::~Exposition() = default;

void Exposition::StartFamily(const Family& family) {
  using enum prometheus::MetricType;
  Flush();
  family_[0].name = family.name;
  family_[0].help = family.help;
  family_[0].type = family.type == kGauge ? Gauge : family.type == kCounter ? Counter : Histogram;
  labels_ = Split(family.labels, " ");
  has_header_ = false;
}

void Exposition::AddSample(Labels values, double value) {
  prometheus::ClientMetric& series = NewSeries(family_[0], labels_, values);
  series.gauge.value = series.counter.value = value;
  if (family_[0].metric.size() >= kSeriesPerPart) Flush();
}

void Exposition::AddHistogram(Labels values, std::span<const double> bounds,
                              std::span<const uint64_t> counts, double sum) {
  auto& histogram = NewSeries(family_[0], labels_, values).histogram;
  histogram.sample_sum = sum;
  for (size_t i = 0; i < counts.size(); ++i) {
    histogram.sample_count += counts[i];
    histogram.bucket.push_back(
        {histogram.sample_count,
         i < bounds.size() ? bounds[i] : std::numeric_limits<double>::infinity()});
  }
}

void Exposition::Flush() {
  if (family_[0].metric.empty()) return;
  const std::string part = prometheus::TextSerializer().Serialize(family_);
  // Each part starts with the HELP and TYPE lines, which a family may have only once.
  text_.append(part, has_header_ ? part.find('\n', part.find('\n') + 1) + 1 : 0);
  has_header_ = true;
  family_[0].metric.clear();
}

std::string Exposition::Finish() && {
  Flush();
  return std::move(text_);
}

}  // namespace slurmlens::metrics
