#include "api/visibility.h"

#include <algorithm>

namespace slurmlens::api {

Visibility::Visibility(const Snapshot& snapshot, const Policy& policy, const Caller& caller)
    : uid_(caller.uid) {
  const ControllerConfig* config = snapshot.layout.config.get();
  const bool jobs_from_cache = snapshot.health(SourceId::kJobs).from_cache;
  const std::optional<PrivateData>& accounting = snapshot.accounting.private_data;
  const bool privileged = policy.daemon_uid == 0 || snapshot.accounting.daemon_is_operator ||
                          (config != nullptr && policy.daemon_uid == config->slurm_uid);
  daemon_is_privileged_ = privileged;
  has_all_jobs_ = privileged || jobs_from_cache || config == nullptr || !config->private_data.jobs;
  has_all_accounting_ = privileged || !accounting || !accounting->jobs;
  if (policy.open) return;
  knows_rules_ = config != nullptr || jobs_from_cache;
  knows_accounting_rules_ = accounting || caller.admin;
  for (const auto& [word, kind] : kPrivateDataWords) {
    restricted_.*kind =
        (config != nullptr && config->private_data.*kind) || (accounting && (*accounting).*kind);
  }
  sees_lookups_ = caller.admin || (config != nullptr && !restricted_.jobs);
  // Cache files are public: anyone can read them where they lie.
  if (jobs_from_cache) restricted_.jobs = false;
  if (snapshot.health(SourceId::kNodes).from_cache)
    restricted_.nodes = restricted_.partitions = false;
  if (!caller.admin) hidden_ = restricted_;
}

absl::Status Visibility::CheckJobs() const {
  if (!knows_rules_) {
    return absl::UnavailableError(
        "it is not known yet whether jobs are private, because `scontrol show config` has not been "
        "read; see the layout source in /v1/status, or start the daemon with --privacy open");
  }
  return uid_ ? absl::OkStatus() : Check(&PrivateData::jobs);
}

absl::Status Visibility::Check(bool PrivateData::*kind) const {
  if (!(hidden_.*kind)) return absl::OkStatus();
  const std::string_view word = std::ranges::find_if(kPrivateDataWords, [kind](auto& row) {
                                  return row.second == kind;
                                })->first;
  const std::string reason = fmt::format("this cluster has PrivateData={}", word);
  if (uid_) return absl::PermissionDeniedError(reason + ", so only admins may see that");
  return absl::UnauthenticatedError(reason + ", and the caller is anonymous");
}

std::optional<int> Visibility::shared_view() const {
  const bool any =
      std::ranges::any_of(kPrivateDataWords, [&](auto& row) { return hidden_.*row.second; });
  if (!any) return 0;
  if (!uid_) return 1;
  return hidden_.jobs ? std::nullopt : std::optional(2);
}

}  // namespace slurmlens::api
