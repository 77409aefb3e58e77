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
  out.Gauge("slurmlens_controller_threads", "Threads of slurmctld that are serving RPCs.");
  AddIfKnown({}, read.threads, out);
  out.Gauge("slurmlens_controller_queue_size",
            "Messages that wait to go to nodes (agent) or to slurmdbd (dbd).", {"queue"});
  AddIfKnown({"agent"}, read.agent_queue, out);
  AddIfKnown({"dbd"}, read.dbd_queue, out);
  out.Counter("slurmlens_controller_jobs_total",
              "Jobs since the controller last reset its statistics.", {"event"});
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
  out.Gauge("slurmlens_scheduler_last_cycle_seconds", "How long the last cycle took.",
            {"scheduler"});
  each(&SchedulerCycles::last_micros, kMicro);
  out.Gauge("slurmlens_scheduler_mean_cycle_seconds", "How long cycles took on average.",
            {"scheduler"});
  each(&SchedulerCycles::mean_micros, kMicro);
  out.Gauge("slurmlens_scheduler_max_cycle_seconds", "How long the longest cycle took.",
            {"scheduler"});
  each(&SchedulerCycles::max_micros, kMicro);
  out.Counter("slurmlens_scheduler_cycles_total", "Scheduling cycles.", {"scheduler"});
  each(&SchedulerCycles::cycles);
  out.Gauge("slurmlens_scheduler_queue_length", "Jobs that the last cycle had before it.",
            {"scheduler"});
  each(&SchedulerCycles::queue_length);
  out.Gauge("slurmlens_scheduler_mean_depth", "Jobs that a cycle looked at on average.",
            {"scheduler"});
  each(&SchedulerCycles::mean_depth);
  out.Counter("slurmlens_scheduler_backfilled_jobs_total",
              "Jobs that backfill has started since slurmctld did.");
  AddIfKnown({}, read.backfilled_since_start, out);
}

void AddRpcs(const Statistics& read, const View& view, Exposition& out) {
  out.Counter("slurmlens_controller_rpcs_total", "RPCs that slurmctld has served.", {"type"});
  for (const RpcCount& rpc : read.rpcs_by_type) out.Add({rpc.name}, rpc.count);
  out.Counter("slurmlens_controller_rpc_seconds_total", "The time that they took.", {"type"});
  for (const RpcCount& rpc : read.rpcs_by_type)
    out.Add({rpc.name}, static_cast<double>(rpc.micros) * kMicro);
  if (!IsOpen(view.visibility.usage)) return;
  out.Counter("slurmlens_controller_user_rpcs_total", "RPCs that slurmctld has served for a user.",
              {"user"});
  for (const RpcCount& rpc : read.rpcs_by_user) out.Add({rpc.name}, rpc.count);
  out.Counter("slurmlens_controller_user_rpc_seconds_total", "The time that they took.", {"user"});
  for (const RpcCount& rpc : read.rpcs_by_user)
    out.Add({rpc.name}, static_cast<double>(rpc.micros) * kMicro);
}

void AddFairShares(const FairShares& read, Exposition& out) {
  const auto each_account = [&](std::optional<double> FairShare::*ratio) {
    for (const FairShare& row : read.rows) {
      if (row.user.empty()) AddIfKnown({row.account}, row.*ratio, out);
    }
  };
  out.Gauge("slurmlens_account_shares_ratio", "An account's normalised shares.", {"account"});
  each_account(&FairShare::shares);
  out.Gauge("slurmlens_account_usage_ratio", "An account's effective usage.", {"account"});
  each_account(&FairShare::usage);
  out.Gauge("slurmlens_fairshare_factor",
            "The fair-share factor of a user in an account, or with no user of the account.",
            {"account", "user"});
  // Factors cannot be summed, so beyond the limit those with the least usage are left out.
  std::vector<const FairShare*> rows;
  for (const FairShare& row : read.rows) {
    if (row.factor) rows.push_back(&row);
  }
  std::ranges::sort(rows, {}, &FairShare::factor);
  rows.resize(std::min(rows.size(), kMaxAccountRows));
  for (const FairShare* row : rows) out.Add({row->account, row->user}, *row->factor);
}

void AddLicenses(const Licenses& read, Exposition& out) {
  out.Gauge("slurmlens_licenses_configured", "Licences that Slurm has.", {"license"});
  for (const License& license : read.rows) out.Add({license.name}, license.total);
  out.Gauge("slurmlens_licenses", "Licences by state. A reserved one is also used or free.",
            {"license", "state"});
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
  out.Gauge("slurmlens_reservation_active", "Whether a reservation has begun.",
            {"reservation", "maintenance"});
  each([](const Reservation& one) { return one.active; });
  out.Gauge("slurmlens_reservation_nodes", "Nodes in a reservation.",
            {"reservation", "maintenance"});
  each([](const Reservation& one) { return one.nodes.size(); });
  out.Gauge("slurmlens_reservation_start_timestamp_seconds", "When a reservation begins.",
            {"reservation", "maintenance"});
  each([](const Reservation& one) { return one.start_time; });
  out.Gauge("slurmlens_reservation_end_timestamp_seconds", "When a reservation ends.",
            {"reservation", "maintenance"});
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
  if (snapshot.layout.reservations && IsOpen(view.visibility.reservations)) {
    AddReservations(*snapshot.layout.reservations, out);
  }
}

}  // namespace slurmlens::metrics
