#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jobs/lookup_requests.h"
#include "jobs/resolve.h"

namespace slurmlens::jobs {

// What the snapshot, the controller and accounting have said of one id, and how to ask them again.
// It reads each lookup's result once, so that one answer never mixes two.
//
// Slurm reuses ids. `known` is always the controller's records with the id's number, which tell its
// job from older ones. It may be empty.
class JobSources {
 public:
  JobSources(const Context& context, const usage::Queue& queue, const JobId& id,
             const JobQuery& query);

  // The latest lookups, however old, or null. Accounting's is of the whole array.
  const LookupResultPtr& in_controller() const { return in_controller_; }
  const LookupResultPtr& InAccounting();

  // Each returns a result that is recent enough for the query, or asks for one. Accounting's is
  // null where the site has none.
  Outcome<LookupResultPtr> AskController();
  Outcome<LookupResultPtr> AskAccounting(std::span<const Job> known);

  // A result that shows the whole job ended, or null. Such a job no longer changes, so the result
  // does not age.
  LookupResultPtr EndedInAccounting(std::span<const Job> known);

  // The id's records in a result of the controller, and in one of accounting.
  std::span<const Job> QueuedIn(const LookupResultPtr& result) const;
  std::vector<Job> AccountedIn(const LookupResultPtr& result, std::span<const Job> known) const;

  // Asks for a lookup, but not before `earliest`. Returns NotYet, or why the caller may not.
  Outcome<> Await(const LookupRequest& request, Tick earliest = Tick::min());
  const LookupRequest& awaited() const { return awaited_; }

  collect::LookupKey AccountingKey() const {
    return {collect::LookupKey::Kind::kAccounting, id.number};
  }
  // How old a lookup may be that the query waits for.
  Tick since() const { return std::max(query.since, query.not_before); }

  const Context& context;
  const usage::Queue& queue;
  const JobId id;
  const JobQuery query;
  const Moment collected;             // When the snapshot's queue was read.
  const std::span<const Job> listed;  // The id's records in it.

 private:
  LookupResultPtr Find(const collect::LookupKey& key) const;
  Outcome<LookupResultPtr> Recent(const LookupResultPtr& result, const collect::LookupKey& key);
  collect::LookupKey TaskKey() const;
  bool TellsTask(const LookupResultPtr& result, std::span<const Job> known) const;
  bool MayBeReused(const Job& accounted) const;

  const collect::LookupKey queue_key_;
  LookupResultPtr in_controller_;
  std::optional<LookupResultPtr> in_accounting_;
  LookupRequest awaited_;
};

bool AllFinal(std::span<const Job> records);

// For a record of accounting that the controller has said that it does not know.
void MarkIfRunaway(Job& job);

}  // namespace slurmlens::jobs
