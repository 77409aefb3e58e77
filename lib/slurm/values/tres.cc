#include "slurm/values/tres.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/values/gres.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

struct Tally {
  uint64_t total = 0;
  uint64_t typed = 0;
  uint64_t untyped = 0;
  std::vector<TypedGpus> types;
};

// Sums the items called `name`. In a TRES the untyped item is the total, typed ones included;
// in a request it asks for more.
absl::StatusOr<Tally> Sum(const std::vector<Gres>& items, std::string_view name, uint64_t factor,
                          bool is_tres) {
  // An item that a request repeats replaces the earlier one.
  std::vector<Gres> distinct;
  for (const Gres& gres : items) {
    if (!EqualsIgnoringCase(gres.name, name)) continue;
    std::erase_if(distinct, [&](const Gres& earlier) { return earlier.type == gres.type; });
    distinct.push_back(gres);
  }
  Tally tally;
  uint64_t& untyped = tally.untyped;
  for (const Gres& gres : distinct) {
    if (gres.count == 0) continue;
    const uint64_t count = gres.count * std::min(factor, kMaxGresCount + 1);
    (gres.type.empty() ? untyped : tally.typed) += count;
    if (untyped + tally.typed > 2 * kMaxGresCount) return Invalid("too many {}s", name);
    if (!gres.type.empty()) tally.types.push_back({gres.type, static_cast<uint32_t>(count)});
  }
  tally.total = is_tres ? std::max(untyped, tally.typed) : untyped + tally.typed;
  return tally;
}

// --gpus is the job's total. The other ways are minimums that hold together, so the largest wins.
absl::StatusOr<Tally> Requested(const ResourceFields& fields, std::string_view name,
                                const GpuGres& gpu_gres) {
  ASSIGN_OR_RETURN(const std::vector<Gres> per_job, ParseGres(fields.per_job, gpu_gres));
  ASSIGN_OR_RETURN(Tally largest, Sum(per_job, name, 1, false));
  if (largest.total > 0) return largest;
  const std::pair<std::string_view, uint64_t> ways[] = {
      {fields.per_node, fields.nodes},
      {fields.per_task, fields.tasks},
      {fields.per_socket, uint64_t{fields.sockets_per_node} * fields.nodes}};
  for (const auto& [text, factor] : ways) {
    ASSIGN_OR_RETURN(const std::vector<Gres> items, ParseGres(text, gpu_gres));
    ASSIGN_OR_RETURN(Tally tally, Sum(items, name, std::max<uint64_t>(factor, 1), false));
    if (tally.total > largest.total) largest = std::move(tally);
  }
  return largest;
}

// Whether a request names the types that a TRES has in lower case.
bool SpellsTheSame(const Tally& asked, const Tally& held) {
  return asked.typed == held.typed && std::ranges::all_of(asked.types, [&](const TypedGpus& one) {
           return std::ranges::any_of(held.types, [&](const TypedGpus& other) {
             return EqualsIgnoringCase(one.type, other.type);
           });
         });
}

// What a job has of the GRES `name`: from its TRES, completed from its request.
absl::StatusOr<Tally> Held(const ResourceFields& fields, const std::vector<Gres>& tracked,
                           std::string_view name, const GpuGres& gpu_gres) {
  ASSIGN_OR_RETURN(Tally held, Sum(tracked, name, 1, true));
  absl::StatusOr<Tally> asked = Requested(fields, name, gpu_gres);
  // Slurm keeps a request as the user spelled it. One that cannot be read must not hide a job
  // whose GPUs the TRES gives.
  if (!asked.ok() &&
      std::ranges::any_of(tracked, [](const Gres& gres) { return gres.is_gpu && gres.count > 0; }))
    return held;
  RETURN_IF_ERROR(asked.status());
  // Where only some types are tracked, and the total is not, the TRES shows a part.
  const bool partial = std::ranges::none_of(tracked, [&](const Gres& gres) {
    return EqualsIgnoringCase(gres.name, name) && gres.type.empty();
  });
  // On nodes of which only some have typed GPUs, Slurm's total can leave those out (23.02
  // to 26.05).
  const bool lacks_typed = held.untyped != held.typed && asked->total == held.untyped + held.typed;
  if (partial || lacks_typed || held.total == 0) held.total = std::max(held.total, asked->total);
  if ((asked->typed > held.typed && asked->typed <= held.total) || SpellsTheSame(*asked, held))
    held.types = std::move(asked->types);
  return held;
}

}  // namespace

absl::StatusOr<Resources> ParseResources(const ResourceFields& fields, const GpuGres& gpu_gres) {
  Resources resources;
  for (const std::string_view item : Split(ValueOrEmpty(fields.tres), ",")) {
    const auto [key, text] = Cut(item, '=');
    if (key == "billing")
      resources.billing = std::min<uint64_t>(ParseScaled(text).value_or(0), UINT32_MAX);
    if (key != "mem" && key != "cpu" && key != "node") continue;
    const std::optional<uint64_t> value = ParseScaled(text, key == "mem" ? kMiB : 1);
    if (!value || (key != "mem" && *value > UINT32_MAX))
      return Invalid("bad TRES {}", Quoted(item));
    if (key == "mem") {
      resources.memory_bytes = value;
    } else {
      (key == "cpu" ? resources.cpus : resources.nodes) = static_cast<uint32_t>(*value);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<Gres> tracked, ParseGres(fields.tres, gpu_gres));
  uint64_t total = 0;
  for (const std::string& name : gpu_gres.names()) {
    ASSIGN_OR_RETURN(const Tally gpus, Held(fields, tracked, name, gpu_gres));
    if (total += gpus.total; total > UINT32_MAX) return Invalid("too many GPUs");
    if (gpus.total > 0) resources.gpu_gres = name;
    resources.gpu_types.insert(resources.gpu_types.end(), gpus.types.begin(), gpus.types.end());
  }
  ASSIGN_OR_RETURN(const Tally shards, Held(fields, tracked, "shard", gpu_gres));
  resources.gpus = static_cast<uint32_t>(total);
  resources.shards = static_cast<uint32_t>(shards.total);
  return resources;
}

}  // namespace slurmlens::slurm
