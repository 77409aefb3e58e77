#pragma once

// The one query that reads every GPU's use from a Prometheus. reply.h reads the answer.
//
// It gives one short series for each GPU, as a large cluster's answer is otherwise too costly to
// read. The value is the mean use over the window, and the labels `peak`, `latest` and `memory` (in
// MiB) hold the other figures. A GPU whose samples do not cover the window has its peak alone, as
// the value.

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace slurmlens::exporters {

// Of each list, the first that a series has counts.
inline constexpr std::array<std::string_view, 5> kHostLabels = {"node", "Hostname", "hostname",
                                                                "host", "instance"};
inline constexpr std::array<std::string_view, 3> kIndexLabels = {"gpu", "gpu_id", "index"};
inline constexpr std::string_view kHostLabel = "at";                    // In the answer.
inline constexpr std::string_view kInstanceLabel = kHostLabels.back();  // The answer keeps it.
inline constexpr std::string_view kUuidLabel = "uuid";
inline constexpr std::string_view kSliceLabel = "GPU_I_ID";

// A rate or a quotient may come out a little above 1.
inline constexpr double kMaxRatio = 1.01;

struct Exporter {
  std::string_view name;
  std::vector<std::string_view> use;  // A selector for each name that its releases give the series.
  uint32_t full_use = 1;              // The value of a GPU that is always busy.
  std::vector<std::string_view> memory;
  uint64_t memory_unit = 1;
  std::string_view slices;   // Series that only MIG slices have.
  std::string_view indices;  // Gives each `instance` and `uuid` its `index`.
};

std::span<const Exporter> Exporters();

// To leave impossible samples out costs Prometheus several times as much. A GPU that has many is
// answered as it would be with all.
enum class Samples : uint8_t { kAll, kPossible };

std::string QueryFor(const Exporter& exporter, Duration window, Samples samples = Samples::kAll);
// `use` is a site's own PromQL for each GPU's present use, from 0 to 1.
std::string QueryFor(std::string_view use, Duration window, Samples samples = Samples::kAll);

}  // namespace slurmlens::exporters
