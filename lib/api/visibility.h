#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/status.h"
#include "model/snapshot.h"

namespace slurmlens::api {

struct Caller {
  std::optional<uint32_t> uid;  // Known on a unix socket.
  bool admin = false;           // Sees all that the daemon sees.
  uint64_t client = 0;          // Calls with the same value share one turn at what is rationed.
};

struct Policy {
  bool open = false;                                 // --privacy open
  uint32_t daemon_uid = 0;                           // Whom Slurm takes the daemon for.
  std::optional<PrivateData> slurmdbd_private_data;  // As the admin states it.
};

// Why `accounting_rules_untold`, and the cure.
inline constexpr std::string_view kAccountingRulesUntold =
    "this Slurm does not tell slurmdbd's PrivateData, and the daemon's account can read past it; "
    "start the daemon with --slurmdbd-private-data";

// What one caller may see of one snapshot. docs/security.md has the rules.
class Visibility {
 public:
  Visibility(const Snapshot& snapshot, const Policy& policy, const Caller& caller);

  // What ordinary callers may not see, and what this one may not.
  const PrivateData& restricted() const { return restricted_; }
  const PrivateData& hidden() const { return hidden_; }

  // False until it is known whether jobs are private.
  bool knows_rules() const { return knows_rules_; }
  // False where Slurm shows the daemon's own account only some jobs.
  bool has_all_jobs() const { return has_all_jobs_; }
  // The same two, for what `sacct` prints.
  bool knows_accounting_rules() const { return knows_accounting_rules_; }
  bool has_all_accounting() const { return has_all_accounting_; }
  // False where slurmdbd shows the daemon's account only its own associations.
  bool has_all_associations() const { return has_all_associations_; }
  // True where the daemon reads all of accounting, but Slurm does not tell what slurmdbd would hide
  // from this caller.
  bool accounting_rules_untold() const { return accounting_rules_untold_; }
  // Whether PrivateData hides nothing from the daemon's own account.
  bool daemon_is_privileged() const { return daemon_is_privileged_; }
  bool sees_all_jobs() const { return knows_rules_ && !hidden_.jobs; }
  bool Owns(const Job& job) const { return uid_ && job.uid == uid_; }
  bool Sees(const Job& job) const { return sees_all_jobs() || (knows_rules_ && Owns(job)); }

  // Of what a lookup finds. It can be private although a cache file has made the queue public.
  bool SeesLookedUp(const Job& job) const { return sees_lookups_ || Owns(job); }

  // OK if the caller may ask about jobs at all, if only about their own.
  absl::Status CheckJobs() const;
  // OK unless that kind of data is hidden from the caller.
  absl::Status Check(bool PrivateData::*kind) const;

  // Callers with the same view get the same replies. A user who sees their own jobs has none.
  std::optional<int> shared_view() const;

 private:
  PrivateData restricted_;
  PrivateData hidden_;
  std::optional<uint32_t> uid_;
  bool knows_rules_ = true;
  bool has_all_jobs_ = true;
  bool daemon_is_privileged_ = false;
  bool knows_accounting_rules_ = true;
  bool has_all_accounting_ = true;
  bool has_all_associations_ = true;
  bool accounting_rules_untold_ = false;
  bool sees_lookups_ = true;
};

}  // namespace slurmlens::api
