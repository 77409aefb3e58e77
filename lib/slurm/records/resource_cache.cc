#include "slurm/records/resource_cache.h"

#include <array>

namespace slurmlens::slurm {
namespace {

// A queue in which every job asks for something else must not keep all of its text.
constexpr size_t kMaxCachedResources = 4096;

// Has every member of `fields`. The sizes keep one text from running into the next.
void WriteResourceKey(const ResourceFields& fields, std::string& key) {
  const std::array<size_t, 7> numbers = {fields.nodes,
                                         fields.sockets_per_node,
                                         fields.tasks,
                                         fields.tres.size(),
                                         fields.per_job.size(),
                                         fields.per_node.size(),
                                         fields.per_socket.size()};
  key.assign(reinterpret_cast<const char*>(numbers.data()), sizeof(numbers));
  for (const std::string_view text :
       {fields.tres, fields.per_job, fields.per_node, fields.per_socket, fields.per_task})
    key += text;
}

}  // namespace

CompactList<TypedGpus> ResourceCache::InternTypes(std::vector<TypedGpus> types) {
  decltype(types_)::key_type key;
  key.reserve(types.size());
  for (const TypedGpus& typed : types) key.emplace_back(typed.type, typed.count);
  const auto [list, is_new] = types_.try_emplace(std::move(key));
  if (is_new) {
    for (TypedGpus& typed : types) typed.type = arena_.Copy(typed.type);
    list->second = arena_.Copy(types);
  }
  return list->second;
}

absl::StatusOr<const ResourceCache::Entry*> ResourceCache::Parse(const ResourceFields& fields) {
  WriteResourceKey(fields, key_);
  if (const auto known = entries_.find(key_); known != entries_.end()) return &known->second;
  Entry entry;
  ASSIGN_OR_RETURN(entry.resources, ParseResources(fields, gpu_gres_));
  entry.gpu_types = InternTypes(std::exchange(entry.resources.gpu_types, {}));
  if (!fields.per_node.empty()) {
    entry.gpus_per_node =
        ParseResources({.per_node = fields.per_node}, gpu_gres_).value_or(Resources{}).gpus;
  }
  if (entries_.size() == kMaxCachedResources) entries_.clear();
  return &entries_.emplace(key_, std::move(entry)).first->second;
}

}  // namespace slurmlens::slurm
