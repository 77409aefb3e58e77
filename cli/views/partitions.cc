#include "base/text.h"
#include "views/views.h"
#include "wire/json.h"

namespace slurmlens::cli {

absl::StatusOr<Screen> PartitionsView(Client& client, const Arguments& arguments,
                                      const Style& style) {
  ASSIGN_OR_RETURN(const auto reply,
                   client.List<v1::ListPartitionsResponse>(v1::ListPartitionsRequest()));
  if (arguments.json) return Screen{.json = wire::ToJson(reply)};
  const bool narrow = style.width < 100;
  Table table({{"PARTITION", Column::kElastic},
               {"STATE"},
               {"NODES", Column::kNumber},
               {"IDLE_CPUS", Column::kNumber},
               {"IDLE_MEM", Column::kNumber},
               {"IDLE_GPUS", Column::kNumber},
               {narrow ? "PENDING" : "PENDING_GPUS", Column::kNumber},
               {narrow ? "LIMIT" : "MAX_TIME", Column::kNumber},
               {"MODELS", Column::kElastic}});
  for (const v1::Partition& partition : reply.partitions()) {
    std::vector<std::string_view> models;
    for (const v1::ModelGpus& model : partition.gpu_models()) models.emplace_back(model.model());
    const v1::GpuCounts& gpus = partition.gpus();
    table.Add({{partition.name() + (partition.is_default() ? "*" : ""), Color::kCyan},
               {partition.has_state() ? partition.state() : "-",
                partition.state() == "UP" ? Color::kPlain : Color::kRed},
               Count(partition.node_count()),
               fmt::format("{}/{}", partition.cpus().idle(), partition.cpus().total()),
               FormatBytes(partition.memory().idle_bytes()),
               {fmt::format("{}/{}", gpus.idle(), gpus.total()),
                gpus.idle() > 0 ? Color::kGreen : Color::kDim},
               partition.has_pending_gpus() ? Count(partition.pending_gpus(), Color::kYellow) : "-",
               partition.has_max_time_seconds() ? FormatSeconds(partition.max_time_seconds()) : "-",
               Join(models, ",")});
  }
  Screen screen;
  table.AppendTo(screen.lines, style);
  return screen;
}

}  // namespace slurmlens::cli
