#include "api/visibility.h"

#include <algorithm>

namespace slurmlens::api {

Visibility::Visibility(const Snapshot& snapshot, const Policy& policy, const Caller& caller)
    : uid_(caller.uid) {
  const ControllerConfig* config = snapshot.layout.config.get();
  const bool jobs_from_cache = snapshot.health(SourceId::kJobs).from_cache;
  const std::optional<PrivateData>& reported = snapshot.accounting.private_data;
  const std::optional<PrivateData>& stated = policy.slurmdbd_private_data;
  const PrivateData accounting = reported.value_or(PrivateData()) | stated.value_or(PrivateData());
  const bool privileged = policy.daemon_uid == 0 || snapshot.accounting.daemon_is_operator ||
                          (config != nullptr && policy.daemon_uid == config->slurm_uid);
  daemon_is_privileged_ = privileged;
  has_all_jobs_ = privileged || jobs_from_cache || config == nullptr || !config->private_data.jobs;
  has_all_accounting_ = privileged || !accounting.jobs;
  has_all_associations_ = privileged || !(accounting.users || accounting.accounts);
  if (policy.open) return;
  knows_rules_ = config != nullptr || jobs_from_cache;
  accounting_rules_untold_ =
      snapshot.accounting.private_data_unreported && privileged && !stated && !caller.admin;
  knows_accounting_rules_ = (reported && !accounting_rules_untold_) || caller.admin;
  restricted_ = config != nullptr ? config->private_data | accounting : accounting;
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
  if (hidden_ == PrivateData()) return 0;
  if (!uid_) return 1;
  return hidden_.jobs ? std::nullopt : std::optional(2);
}

}  // namespace slurmlens::api
