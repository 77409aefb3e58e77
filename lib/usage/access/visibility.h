#pragma once

// What a class of callers may see of one snapshot. docs/security.md has the rules.
//
// The controller and slurmdbd each have a PrivateData. A kind of data is open only when every
// setting that could hide it has been read and does not. So a failed command can only close data.

#include <cstdint>
#include <optional>

#include "model/snapshot.h"

namespace slurmlens::usage {

struct PrivacyPolicy {
  bool open = false;                                 // --privacy open
  uint32_t daemon_uid = 0;                           // Whom Slurm takes the daemon for.
  std::optional<PrivateData> slurmdbd_private_data;  // As the admin states it.
};

// From the most closed to open, so std::min combines two.
enum class Access : uint8_t {
  kAwaitsController,  // The controller's PrivateData has not been read.
  kPrivate,
  kAwaitsSlurmdbd,  // slurmdbd's has not been read.
  kUnstated,        // This release does not report slurmdbd's, and the daemon may read past it.
  kOpen
};

// The default shows nothing.
struct Visibility {
  Access nodes = Access::kAwaitsController;
  Access partitions = Access::kAwaitsController;
  Access reservations = Access::kAwaitsController;
  // These five are about other users. Users see their own jobs unless `jobs` awaits the controller.
  Access jobs = Access::kAwaitsController;            // In the queue.
  Access looked_up_jobs = Access::kAwaitsController;  // Stays private when a cache file is public.
  Access accounted_jobs = Access::kAwaitsController;  // What `sacct` prints.
  Access associations = Access::kAwaitsController;
  Access usage = Access::kAwaitsController;              // Fair share, and RPCs by user.
  Access accounted_outages = Access::kAwaitsController;  // What `sacctmgr show event` prints.

  PrivateData in_force;  // The words that are known to hide something from ordinary callers.

  // False where Slurm is known to show the daemon's own account only a part.
  bool has_all_jobs = false;
  bool has_all_accounting = false;
  bool has_all_associations = false;
  bool has_all_reservations = false;
  bool has_all_usage = false;

  // Sums over all users' jobs are public even where the jobs are private.
  bool shows_job_totals() const { return jobs != Access::kAwaitsController && has_all_jobs; }
  bool shows_start_scores() const { return shows_job_totals() && partitions == Access::kOpen; }
  // They name jobs, also of times when the queue may not have come from a public file.
  bool shows_misjudgements() const { return looked_up_jobs == Access::kOpen; }
  // Whether any of Slurm's output may be quoted.
  bool shows_everything() const;

  auto operator<=>(const Visibility&) const = default;
};

inline bool IsOpen(Access access) { return access == Access::kOpen; }

Visibility VisibilityOf(const Snapshot& snapshot, const PrivacyPolicy& policy, bool admin);

}  // namespace slurmlens::usage
