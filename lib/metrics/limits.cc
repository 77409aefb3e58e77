#include "fit/limits/limit_use.h"
#include "metrics/parts.h"
#include "usage/access/associations.h"

namespace slurmlens::metrics {
namespace {

constexpr size_t kMaxUserLimits = 4 * kMaxUsers;

// One series: some limits on GPUs of any model, which add up.
struct LimitRow {
  std::string_view name;  // Of an account or a user.
  std::string_view qos;
  absl::InlinedVector<const Limit*, 1> limits;
};

struct LimitRows {
  std::vector<LimitRow> accounts;
  std::vector<LimitRow> users;
};

// Returns whether there was any.
bool AddGpuLimits(const Limits& limits, const LimitRule* rule, const GpuGres& gpu_gres,
                  LimitRow& row) {
  const size_t before = row.limits.size();
  for (const Limit& limit : limits) {
    const Resource& resource = limit.resource;
    if (limit.rule == rule && resource.type.empty() && gpu_gres.Has(resource.gres))
      row.limits.push_back(&limit);
  }
  return row.limits.size() > before;
}

// Users with any QOS that has one. A user's own associations have the empty QOS, if each has one.
std::vector<LimitRow> UserRows(usage::DataView data, const usage::AccountTree& tree) {
  std::vector<LimitRow> of_qos;
  std::vector<std::string_view> of_partitions;
  if (data.qos()) {
    for (const auto& [name, qos] : data.qos()->by_name) {
      LimitRow row{.qos = name};
      if (!qos.is_relative &&
          AddGpuLimits(qos.limits, RuleNamed("MaxTRESPerUser"), data.gpu_gres(), row))
        of_qos.push_back(std::move(row));
    }
    std::ranges::sort(of_qos, {}, &LimitRow::qos);
  }
  if (data.partitions()) {
    for (const Partition& partition : *data.partitions()) {
      if (partition.rules) of_partitions.emplace_back(partition.rules->own_qos);
    }
  }
  std::vector<std::string_view> users;
  for (const auto& [name, unused] : data.associations()->of_users) users.emplace_back(name);
  std::ranges::sort(users);
  std::vector<LimitRow> rows;
  for (auto user = users.begin(); user != users.end() && rows.size() < kMaxUserLimits; ++user) {
    const std::vector<const Association*> own = tree.OfUser(*user);
    if (own.empty()) continue;
    LimitRow sum{.name = *user};
    const auto add = [&](const Association* one) {
      return AddGpuLimits(one->limits, RuleNamed("GrpTRES"), data.gpu_gres(), sum);
    };
    if (std::ranges::all_of(own, add)) rows.push_back(std::move(sum));
    for (const LimitRow& row : of_qos) {
      const auto has_it = [&](const Association* one) { return Contains(one->qos, row.qos); };
      if (Contains(of_partitions, row.qos) || std::ranges::any_of(own, has_it))
        rows.emplace_back(row).name = *user;
    }
  }
  return rows;
}

LimitRows RowsOf(usage::DataView data, const View& view) {
  const ControllerConfig* config = data.config();
  const Associations* associations = data.associations();
  if (config == nullptr || !config->scheduling.enforces_limits || associations == nullptr ||
      !IsOpen(view.visibility.associations))
    return {};
  const usage::AccountTree tree(associations, config->cluster_name);
  LimitRows rows{.users = UserRows(data, tree)};
  for (const auto& [name, unused] : associations->of_accounts) {
    const Association* association = tree.OfAccount(name);
    LimitRow row{.name = name};
    if (association != nullptr &&
        AddGpuLimits(association->limits, RuleNamed("GrpTRES"), data.gpu_gres(), row))
      rows.accounts.push_back(std::move(row));
  }
  std::ranges::sort(rows.accounts, {}, &LimitRow::name);
  return rows;
}

uint64_t ValueOf(const LimitRow& row) {
  uint64_t sum = 0;
  for (const Limit* limit : row.limits) sum += limit->value;
  return sum;
}

uint64_t UsedOf(const LimitRow& row, const fit::LimitUse& uses) {
  uint64_t sum = 0;
  for (const Limit* limit : row.limits) {
    const fit::Use* use = uses.Find({.limit = limit, .member = row.qos.empty() ? "" : row.name});
    sum += use != nullptr ? use->used : 0;
  }
  return sum;
}

}  // namespace

std::string RenderLimits(usage::DataView data, const View& view) {
  const LimitRows rows = RowsOf(data, view);
  Exposition out;
  out.Start("slurmlens_account_gpu_limit");
  for (const LimitRow& row : rows.accounts) out.Add({row.name}, ValueOf(row));
  out.Start("slurmlens_user_gpu_limit");
  for (const LimitRow& row : rows.users) out.Add({row.name, row.qos}, ValueOf(row));
  return std::move(out).Finish();
}

void AddLimitUse(usage::DataView data, const View& view, int64_t now, Exposition& out) {
  const LimitRows rows = RowsOf(data, view);
  if (rows.accounts.empty() && rows.users.empty()) return;
  const std::shared_ptr<const fit::LimitUse> uses = fit::LimitUse::Of(data, now);
  out.Start("slurmlens_account_gpu_limit_used");
  for (const LimitRow& row : rows.accounts) {
    if (const uint64_t used = UsedOf(row, *uses); used > 0) out.Add({row.name}, used);
  }
  out.Start("slurmlens_user_gpu_limit_used");
  for (const LimitRow& row : rows.users) {
    if (const uint64_t used = UsedOf(row, *uses); used > 0) out.Add({row.name, row.qos}, used);
  }
}

}  // namespace slurmlens::metrics
