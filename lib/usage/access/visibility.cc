#include "usage/access/visibility.h"

#include <algorithm>

namespace slurmlens::usage {
namespace {

Access OpenIf(bool condition, Access otherwise) { return condition ? Access::kOpen : otherwise; }

// Whether PrivateData hides nothing from the daemon's own account. Nothing if that is not known.
std::optional<bool> IsPrivileged(const Snapshot& snapshot, const PrivacyPolicy& policy) {
  const ControllerConfig* config = snapshot.layout.config.get();
  if (policy.daemon_uid == 0 || (config != nullptr && config->slurm_uid == policy.daemon_uid))
    return true;
  return snapshot.accounting.users ? snapshot.accounting.users->daemon_is_operator : std::nullopt;
}

// What is known of slurmdbd's PrivateData.
struct SlurmdbdRules {
  PrivateData hidden;
  // Whether enough is known to show each of these.
  Access queue = Access::kOpen;        // Jobs and reservations, which the controller prints.
  Access about_users = Access::kOpen;  // What the words `users` and `usage` hide.
  Access own_data = Access::kOpen;     // What slurmdbd itself prints.
};

SlurmdbdRules SlurmdbdRulesOf(const Snapshot& snapshot, const PrivacyPolicy& policy) {
  const std::optional<PrivateData>& stated = policy.slurmdbd_private_data;
  SlurmdbdRules rules{stated.value_or(PrivateData())};
  if (snapshot.layout.config && !snapshot.layout.config->has_accounting) return rules;
  const Accounting& accounting = snapshot.accounting;
  // Where there is no `sacctmgr`, there is nothing to wait for.
  const SourceHealth& source = snapshot.health(SourceId::kAssociations);
  const bool can_do_without = stated || source.absent || absl::IsNotFound(source.status);
  if (!accounting.config) {
    rules.queue = rules.about_users = OpenIf(can_do_without, Access::kAwaitsSlurmdbd);
    rules.own_data = Access::kAwaitsSlurmdbd;
    return rules;
  }
  PrivateData reported = accounting.config->private_data;
  reported.nodes = reported.partitions = false;  // slurmdbd has neither, even under `all`.
  rules.hidden = rules.hidden | reported;
  if (!accounting.config->private_data_unreported) return rules;
  // Every cluster has the account root. PrivateData=users leaves it out of the list.
  if (accounting.associations) {
    rules.hidden.users |= !accounting.associations->of_accounts.contains("root");
  } else {
    rules.about_users = OpenIf(can_do_without, Access::kAwaitsSlurmdbd);
  }
  // slurmdbd shows an ordinary account only what any user may read.
  rules.own_data = OpenIf(stated || IsPrivileged(snapshot, policy) == false, Access::kUnstated);
  return rules;
}

}  // namespace

bool Visibility::shows_everything() const {
  return IsOpen(std::min({nodes, partitions, reservations, jobs, usage}));
}

Visibility VisibilityOf(const Snapshot& snapshot, const PrivacyPolicy& policy, bool admin) {
  const ControllerConfig* config = snapshot.layout.config.get();
  const PrivateData controller = config != nullptr ? config->private_data : PrivateData();
  SlurmdbdRules slurmdbd = SlurmdbdRulesOf(snapshot, policy);
  const bool privileged = IsPrivileged(snapshot, policy) == true;
  const bool public_nodes = snapshot.health(SourceId::kNodes).is_public;
  const bool public_jobs = snapshot.health(SourceId::kJobs).is_public;
  // A file has what its writer saw, whatever the daemon's account.
  const bool cached_jobs = snapshot.health(SourceId::kJobs).from_cache;
  Visibility visibility{
      .has_all_jobs = privileged || cached_jobs || !controller.jobs,
      .has_all_accounting = privileged || !slurmdbd.hidden.jobs,
      .has_all_associations = privileged || !(slurmdbd.hidden.users || slurmdbd.hidden.accounts),
      .has_all_reservations = privileged || !controller.reservations,
      .has_all_usage = privileged || (config != nullptr && !controller.usage)};

  const PrivateData words = policy.open ? PrivateData() : controller | slurmdbd.hidden;
  PrivateData& in_force = visibility.in_force = words;
  if (public_jobs) in_force.jobs = false;
  if (public_nodes) in_force.nodes = in_force.partitions = false;

  if (policy.open || admin) slurmdbd = {};
  const Access read = OpenIf(policy.open || config != nullptr, Access::kAwaitsController);
  const Access nodes_read = OpenIf(public_nodes, read);
  const auto unless = [admin](bool hidden) { return OpenIf(admin || !hidden, Access::kPrivate); };

  visibility.nodes = std::min(nodes_read, unless(in_force.nodes));
  visibility.partitions = std::min(nodes_read, unless(in_force.partitions));
  visibility.reservations = std::min({read, slurmdbd.queue, unless(words.reservations)});
  const Access live_jobs = std::min({read, slurmdbd.queue, unless(words.jobs)});
  visibility.jobs = OpenIf(public_jobs, live_jobs);
  visibility.looked_up_jobs = OpenIf(admin, live_jobs);
  visibility.accounted_jobs = std::min(visibility.looked_up_jobs, slurmdbd.own_data);
  const Access people = unless(words.users || words.accounts);
  // A word that is known to be in force refuses at once, even before the controller's are read.
  visibility.associations =
      std::min({OpenIf(!IsOpen(people), read), slurmdbd.own_data, slurmdbd.about_users, people});
  visibility.usage =
      std::min({read, slurmdbd.about_users, people, unless(in_force.jobs || words.usage)});
  visibility.accounted_outages =
      std::min({visibility.nodes, read, slurmdbd.own_data, unless(words.events)});
  return visibility;
}

}  // namespace slurmlens::usage
