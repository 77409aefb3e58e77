#include <set>

#include "metrics/parts.h"

namespace slurmlens::metrics {
namespace {

using Statistics = SchedulerStatistics;

constexpr double kMicro = 1e-6;

template <typename Number>
void AddIfKnown(Labels labels, const std::optional<Number>& value, Exposition& out,
                double scale = 1) {
  if (value) out.Add(labels, static_cast<double>(*value) * scale);
}

void AddController(const Statistics& read, Exposition& out) {
  out.Start("slurmlens_controller_threads");
  AddIfKnown({}, read.threads, out);
  out.Start("slurmlens_controller_queue_size");
  AddIfKnown({"agent"}, read.agent_queue, out);
  AddIfKnown({"dbd"}, read.dbd_queue, out);
  out.Start("slurmlens_controller_jobs_total");
  for (const auto& [event, count] : {std::pair{"submitted", read.submitted},
                                     {"started", read.started},
                                     {"completed", read.completed},
                                     {"cancelled", read.cancelled},
                                     {"failed", read.failed}}) {
    AddIfKnown({event}, count, out);
  }
}

void AddSchedulers(const Statistics& read, Exposition& out) {
  const auto each = [&](Figure SchedulerCycles::*figure, double scale = 1) {
    AddIfKnown({"main"}, read.main.*figure, out, scale);
    AddIfKnown({"backfill"}, read.backfill.*figure, out, scale);
  };
  out.Start("slurmlens_scheduler_last_cycle_seconds");
  each(&SchedulerCycles::last_micros, kMicro);
  out.Start("slurmlens_scheduler_mean_cycle_seconds");
  each(&SchedulerCycles::mean_micros, kMicro);
  out.Start("slurmlens_scheduler_max_cycle_seconds");
  each(&SchedulerCycles::max_micros, kMicro);
  out.Start("slurmlens_scheduler_cycles_total");
  each(&SchedulerCycles::cycles);
  out.Start("slurmlens_scheduler_queue_length");
  each(&SchedulerCycles::queue_length);
  out.Start("slurmlens_scheduler_mean_depth");
  each(&SchedulerCycles::mean_depth);
  out.Start("slurmlens_scheduler_backfilled_jobs_total");
  AddIfKnown({}, read.backfilled_since_start, out);
}

void AddRpcs(const Statistics& read, const View& view, Exposition& out) {
  out.Start("slurmlens_controller_rpcs_total");
  for (const RpcCount& rpc : read.rpcs_by_type) out.Add({rpc.name}, rpc.count);
  out.Start("slurmlens_controller_rpc_seconds_total");
  for (const RpcCount& rpc : read.rpcs_by_type)
    out.Add({rpc.name}, static_cast<double>(rpc.micros) * kMicro);
  if (!IsOpen(view.visibility.usage)) return;
  out.Start("slurmlens_controller_user_rpcs_total");
  for (const RpcCount& rpc : read.rpcs_by_user) out.Add({rpc.name}, rpc.count);
  out.Start("slurmlens_controller_user_rpc_seconds_total");
  for (const RpcCount& rpc : read.rpcs_by_user)
    out.Add({rpc.name}, static_cast<double>(rpc.micros) * kMicro);
}

void AddFairShares(const FairShares& read, Exposition& out) {
  const auto each_account = [&](std::optional<double> FairShare::*ratio) {
    for (const FairShare& row : read.rows) {
      if (row.user.empty()) AddIfKnown({row.account}, row.*ratio, out);
    }
  };
  out.Start("slurmlens_account_shares_ratio");
  each_account(&FairShare::shares);
  out.Start("slurmlens_account_usage_ratio");
  each_account(&FairShare::usage);
  out.Start("slurmlens_fairshare_factor");
  // Factors cannot be summed, so beyond the limit those with the least usage are left out.
  std::vector<const FairShare*> rows;
  for (const FairShare& row : read.rows) {
    if (row.factor && !row.is_further) rows.push_back(&row);
  }
  std::ranges::sort(rows, {}, &FairShare::factor);
  rows.resize(std::min(rows.size(), kMaxAccountRows));
  for (const FairShare* row : rows) out.Add({row->account, row->user}, *row->factor);
}

void AddLicenses(const Licenses& read, Exposition& out) {
  out.Start("slurmlens_licenses_configured");
  for (const License& license : read.rows) out.Add({license.name}, license.total);
  out.Start("slurmlens_licenses");
  for (const License& license : read.rows) {
    out.Add({license.name, "used"}, license.used);
    out.Add({license.name, "free"}, license.free);
    AddIfKnown({license.name, "reserved"}, license.reserved, out);
  }
}

void AddReservations(const std::vector<Reservation>& reservations, Exposition& out) {
  const auto each = [&](auto value) {
    std::set<std::string_view> seen;
    for (const Reservation& one : reservations) {
      if (seen.insert(one.name).second)
        out.Add({one.name, one.maintenance ? "true" : "false"}, value(one));
    }
  };
  out.Start("slurmlens_reservation_active");
  each([](const Reservation& one) { return one.active; });
  out.Start("slurmlens_reservation_nodes");
  each([](const Reservation& one) { return one.nodes.size(); });
  out.Start("slurmlens_reservation_start_timestamp_seconds");
  each([](const Reservation& one) { return one.start_time; });
  out.Start("slurmlens_reservation_end_timestamp_seconds");
  each([](const Reservation& one) { return one.end_time; });
}

}  // namespace

const FairShares* FairSharesIn(const Snapshot& snapshot, const View& view) {
  // Under PrivateData=usage Slurm shows an ordinary account only its own rows, with no error.
  return view.visibility.has_all_usage && IsOpen(view.visibility.usage) ? snapshot.fair_shares.get()
                                                                        : nullptr;
}

void AddStatistics(const Snapshot& snapshot, const View& view, Exposition& out) {
  if (const Statistics* read = snapshot.scheduler.get()) {
    AddController(*read, out);
    AddSchedulers(*read, out);
    AddRpcs(*read, view, out);
  }
  if (const FairShares* read = FairSharesIn(snapshot, view)) AddFairShares(*read, out);
  if (snapshot.licenses) AddLicenses(*snapshot.licenses, out);
  if (snapshot.layout.reservations && IsOpen(view.visibility.reservations))
    AddReservations(*snapshot.layout.reservations, out);
}

}  // namespace slurmlens::metrics
