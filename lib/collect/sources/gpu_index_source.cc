#include "collect/sources/gpu_index_source.h"

#include <absl/container/flat_hash_set.h>

#include "collect/lookups/lookup_commands.h"
#include "slurm/commands/placements.h"
#include "usage/gpu_use/gpu_indices.h"

namespace slurmlens::collect {
namespace {

class IndexLearner {
 public:
  IndexLearner(GpuIndexSettings settings, GpuGres gpu_gres)
      : settings_(std::move(settings)), gpu_gres_(std::move(gpu_gres)) {}

  Reading Read(CommandRunner& runner, const Snapshot& current) {
    const std::optional<Moment> now = current.health(SourceId::kJobs).collected;
    if (!current.jobs || !now || current.health(SourceId::kNodes).runs == 0) return {};
    usage::IndexUpdate update(current, settings_.min_age);
    Reading reading;
    if (update.unknown().size() > kMaxIndexLookups && now->tick >= next_listing_) {
      if (settings_.take_spare_lookup()) {
        next_listing_ = now->tick + settings_.listing_period;
        reading.status = ListAll(runner, update);
      }
    }
    if (reading.status.ok()) reading.status = LookUpSome(runner, update);
    if (std::shared_ptr<const GpuIndexTable> table = std::move(update).Finish())
      reading.apply = [table](Snapshot& snapshot) { snapshot.gpu_indices = table; };
    return reading;
  }

 private:
  // One user's text can spoil another's record here. Such a job stays unknown, and is asked for
  // alone.
  absl::Status ListAll(CommandRunner& runner, usage::IndexUpdate& update) const {
    absl::flat_hash_set<uint32_t> wanted;
    for (const Job* job : update.unknown()) wanted.insert(job->raw_id);
    slurm::PlacementReader reader(gpu_gres_, [&](uint32_t id) { return wanted.contains(id); });
    RETURN_IF_ERROR(runner.RunForText(PlacementsCommand(""),
                                      [&](std::string_view text) { reader.Feed(text); }));
    const absl::StatusOr<PlacementTable> placements = std::move(reader).Finish();
    RETURN_IF_ERROR(Annotate("scontrol", placements.status()));
    update.AddListing(*placements);
    return absl::OkStatus();
  }

  absl::Status LookUpSome(CommandRunner& runner, usage::IndexUpdate& update) const {
    const auto jobs = std::span(update.unknown());
    for (const Job* job : jobs.first(std::min(jobs.size(), kMaxIndexLookups))) {
      if (!settings_.take_spare_lookup()) break;
      const LookupResult result =
          RunLookup(runner, {{LookupKey::Kind::kPlacements, job->raw_id}}, {gpu_gres_});
      // Asking again would not make it readable, and the next job must have its turn.
      if (result.status.ok() || absl::IsDataLoss(result.status))
        update.AddLookup(*job, result.placements);
      RETURN_IF_ERROR(result.status);
    }
    return absl::OkStatus();
  }

  const GpuIndexSettings settings_;
  const GpuGres gpu_gres_;
  Tick next_listing_ = Tick::min();
};

}  // namespace

SourceCommand GpuIndicesCommand(const GpuIndexSettings& settings, const GpuGres& gpu_gres) {
  return {"scontrol show job",
          std::bind_front(&IndexLearner::Read, std::make_shared<IndexLearner>(settings, gpu_gres))};
}

}  // namespace slurmlens::collect
