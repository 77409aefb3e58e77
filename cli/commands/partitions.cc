#include "commands/commands.h"
#include "display/words.h"

namespace slurmlens::cli {
namespace {

Lines DemandTable(const v1::ListPartitionsResponse& reply, const Style& style) {
  Table table({Elastic("PARTITION"), Number("USABLE_GPUS"), Number("IDLE"), Number("ELIGIBLE"),
               Number("MISSING"), Number("DEMAND")});
  for (const v1::Partition& one : reply.partitions()) {
    if (one.gpus().total() == 0) continue;
    table.Add({{one.name(), Color::kCyan},
               Count(one.usable_gpus()),
               Count(one.gpus().idle(), Color::kGreen),
               one.has_eligible_gpus() ? Count(one.eligible_gpus(), Color::kYellow) : "-",
               one.has_missing_gpus() ? Count(one.missing_gpus(), Color::kRed) : "-",
               one.has_demand_ratio() ? Percent(one.demand_ratio()) : "-"});
  }
  return table.Draw(style);
}

class PartitionsView : public View {
  Flags flags() override {
    return {
        {"--demand", "", "The GPUs that eligible jobs ask for, against what each has", &demand_}};
  }

  absl::StatusOr<Screen> Draw(Client& client, const Style& style) const override {
    ASSIGN_OR_RETURN(const auto reply,
                     client.Call<v1::ListPartitionsResponse>(v1::ListPartitionsRequest()));
    if (output.json) return Screen::OfJson(reply);
    if (demand_) return Screen{DemandTable(reply, style)};
    const bool narrow = style.width < 100;
    Table table({Elastic("PARTITION"), Fixed("STATE"), Number("NODES"), Number("IDLE_CPUS"),
                 Number("IDLE_MEM"), Number("IDLE_GPUS"),
                 Number(narrow ? "PENDING" : "PENDING_GPUS"), Number(narrow ? "LIMIT" : "MAX_TIME"),
                 Elastic("MODELS")});
    for (const v1::Partition& partition : reply.partitions()) {
      std::vector<std::string_view> models;
      for (const v1::ModelGpus& model : partition.gpu_models()) models.emplace_back(model.model());
      const v1::GpuCounts& gpus = partition.gpus();
      table.Add(
          {{partition.name() + (partition.is_default() ? "*" : ""), Color::kCyan},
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
    return Screen{table.Draw(style)};
  }

  bool demand_ = false;
};

}  // namespace

std::unique_ptr<Command> MakePartitions() { return std::make_unique<PartitionsView>(); }

}  // namespace slurmlens::cli
