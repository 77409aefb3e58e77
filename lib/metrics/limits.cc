#include <map>

#include "metrics/parts.h"
#include "usage/associations.h"

namespace slurmlens::metrics {
namespace {

constexpr size_t kMaxUserLimits = 4 * kMaxUsers;

std::optional<uint64_t> GpuLimit(const Limits& limits, const LimitRule* rule,
                                 const usage::CountingRules& rules) {
  std::optional<uint64_t> sum;
  for (const Limit& limit : limits) {
    const Resource& resource = limit.resource;
    if (limit.rule == rule && resource.type.empty() && rules.gpu_gres.Has(resource.gres))
      sum = sum.value_or(0) + limit.value;
  }
  return sum;
}

// Users with any QOS that has one. A user's own associations have the empty QOS, if each has one.
void AddUserLimits(const usage::Analysis& data, const usage::AccountTree& tree, Exposition& out) {
  const Accounting& accounting = data.snapshot.accounting;
  std::map<std::string_view, uint64_t> by_qos;
  std::vector<std::string_view> of_partitions;
  if (accounting.qos) {
    for (const auto& [name, qos] : accounting.qos->by_name) {
      const auto limit = GpuLimit(qos.limits, RuleNamed("MaxTRESPerUser"), data.rules);
      if (limit && !qos.is_relative) by_qos[name] = *limit;
    }
  }
  if (data.snapshot.layout.partitions) {
    for (const Partition& partition : *data.snapshot.layout.partitions) {
      if (partition.rules) of_partitions.emplace_back(partition.rules->own_qos);
    }
  }
  std::vector<std::string_view> users;
  for (const auto& [name, unused] : accounting.associations->of_users) users.emplace_back(name);
  std::ranges::sort(users);
  out.Gauge("slurmlens_user_gpu_limit",
            "GPUs that a user may hold in a QOS, or by their own associations if qos is empty.",
            {"user", "qos"});
  size_t count = 0;
  for (auto user = users.begin(); user != users.end() && count < kMaxUserLimits; ++user) {
    const std::vector<const Association*> own = tree.OfUser(*user);
    if (own.empty()) continue;
    std::optional<uint64_t> sum = 0;
    for (const Association* association : own) {
      const auto limit = GpuLimit(association->limits, RuleNamed("GrpTRES"), data.rules);
      sum = sum && limit ? std::optional(*sum + *limit) : std::nullopt;
    }
    if (sum) {
      out.Add({*user, ""}, *sum);
      ++count;
    }
    for (const auto& entry : by_qos) {
      const auto has_it = [&](const Association* one) { return Contains(one->qos, entry.first); };
      if (!Contains(of_partitions, entry.first) && std::ranges::none_of(own, has_it)) continue;
      out.Add({*user, entry.first}, entry.second);
      ++count;
    }
  }
}

}  // namespace

std::string RenderLimits(const usage::Analysis& data, const View& view) {
  const ControllerConfig* config = data.snapshot.layout.config.get();
  const Associations* associations = data.snapshot.accounting.associations.get();
  if (config == nullptr || !config->scheduling.enforces_limits || associations == nullptr ||
      !IsOpen(view.visibility.associations))
    return "";
  const usage::AccountTree tree(associations, config->cluster_name);
  std::map<std::string_view, uint64_t> by_account;
  for (const auto& [name, unused] : associations->of_accounts) {
    const Association* association = tree.OfAccount(name);
    if (association == nullptr) continue;
    if (const auto limit = GpuLimit(association->limits, RuleNamed("GrpTRES"), data.rules))
      by_account[name] = *limit;
  }
  Exposition out;
  out.Gauge("slurmlens_account_gpu_limit",
            "GPUs that the jobs of an account and of those below it may hold together.",
            {"account"});
  for (const auto& [name, limit] : by_account) out.Add({name}, limit);
  AddUserLimits(data, tree, out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
