#include "site.h"

#include <google/protobuf/text_format.h>

#include "api/api_test.h"
#include "fit/search/idle_gpus.h"
#include "support/accounting_output.h"

namespace slurmlens::test {
namespace {

constexpr int kNow = 10000;

constexpr std::string_view kDefaultConfig[] = {
    "ClusterName = lab", "PrivateData = none", "SLURM_VERSION = 25.11.7",
    "AccountingStorageType = accounting_storage/slurmdbd",
    "AccountingStorageEnforce = associations,limits,qos"};

// Of two values for a key the first counts.
std::string ScontrolRecords(std::string_view key, const std::vector<std::string>& records,
                            std::string_view defaults) {
  std::string output;
  for (const std::string& record : records) {
    const auto [name, settings] = Cut(record, ' ');
    output += fmt::format("{}={}\n   {} {}\n\n", key, name, settings, defaults);
  }
  return output;
}

class ServedSite : public api::ApiTest {
 public:
  explicit ServedSite(const Site& site) : ApiTest({.gpu_model_features = {"v100"}}) {
    clock.now.wall = std::chrono::system_clock::from_time_t(kNow);
    caller.uid = site.caller;
    PrintController(site);
    PrintAccounting(site);
    for (const std::string& recording : site.failing) slurm.Fail(recording);
    for (const SourceId id : {SourceId::kLayout, SourceId::kAssociations, SourceId::kLicenses,
                              SourceId::kNodes, SourceId::kJobs})
      Refresh(id);
  }

  using ApiTest::Call;
  using ApiTest::Error;
  using ApiTest::groups;

  std::vector<fit::IdleGpuFit> WaitingJobFits() {
    return fit::FitWaitingJobs(*store.Current(), kNow);
  }

 private:
  void TestBody() override {}

  void PrintController(Site site) {
    for (const std::string_view line : kDefaultConfig) {
      if (site.config.find(Cut(line, '=').first) == std::string::npos)
        site.config.append("\n").append(line);
    }
    site.partitions.push_back("main Default=YES " + site.main);
    for (const SinfoRow& node : site.nodes) {
      const auto is_its = [&](const std::string& one) { return Cut(one, ' ').first == node.name; };
      if (std::ranges::none_of(site.details, is_its)) site.details.push_back(node.name);
    }
    slurm.answers = {
        {"sinfo.txt", SinfoOutput(site.nodes)},
        {"squeue.txt", SqueueOutput(site.jobs)},
        {"scontrol-config.txt", site.config + "\n"},
        {"scontrol-partitions.txt", ScontrolRecords("PartitionName", site.partitions, "State=UP")},
        {"scontrol-nodes.txt", ScontrolRecords("NodeName", site.details, "State=IDLE")},
        {"scontrol-topology-1.txt", site.topology},
        {"scontrol-licenses.txt", site.licenses + "\n"},
        {"scontrol-reservations.txt",
         site.reservations.empty()
             ? "No reservations in the system\n"
             : ScontrolRecords("ReservationName", site.reservations, "State=INACTIVE")}};
  }

  void PrintAccounting(Site site) {
    site.qos.push_back("Name=normal " + site.normal);
    site.associations.insert(site.associations.end(),
                             {"Account=root", "Account=science ParentName=root " + site.science,
                              "Account=vision ParentName=science " + site.vision,
                              "Account=vision User=ana " + site.ana, "Account=vision User=ben"});
    for (std::string& row : site.associations) row.insert(0, "Cluster=lab QOS=normal ");
    slurm.answers["sacctmgr.txt"] = AssociationsOutput(site.associations);
    slurm.answers["sacctmgr-qos.txt"] = QosOutput(site.qos);
    slurm.answers["sacctmgr-users.txt"] = "User|Def Acct|Admin\nana|vision|None\nben|vision|None\n";
    slurm.answers["scontrol-assoc-mgr.txt"] =
        PastUsesOutput("ClusterName=lab Account=vision UserName= Partition= " + site.past_use +
                       " GrpWall=N(0.00)\n");
  }
};

template <typename Request>
Request RequestFrom(const std::string& text) {
  Request request;
  if (!google::protobuf::TextFormat::ParseFromString(text, &request))
    throw std::runtime_error("bad request " + text);
  return request;
}

SqueueRow WithGpus(SqueueRow row, int gpus) {
  if (row.user != "ana") row.uid = "6002";
  row.cpus = std::to_string(gpus);
  row.min_memory = "1M";
  row.tres = fmt::format("cpu={0},mem=1M,node=1,gres/gpu={0},gres/gpu:a100={0}", gpus);
  row.per_node = fmt::format("gres/gpu:a100:{}", gpus);
  return row;
}

std::string RefusalOf(const v1::FindCapacityResponse& reply) {
  const v1::Blocker& blocker = reply.blockers().at(0);
  EXPECT_EQ(blocker.permanent(), reply.never()) << blocker.message();
  return (reply.never() ? "never: " : "wait: ") +
         (blocker.has_limit() ? fmt::format("{} +{}", Brief(blocker.limit()), blocker.needed())
                              : blocker.rule());
}

}  // namespace

SinfoRow GpuNode(const std::string& name, int used, const std::string& partition) {
  return {.name = name,
          .partition = partition,
          .state = used > 0 ? "mixed" : "idle",
          .cpus = fmt::format("{}/{}/0/64", used, 64 - used),
          .gres = "gpu:a100:8",
          .used = fmt::format("gpu:a100:{}", used)};
}

SqueueRow Running(SqueueRow row, int gpus, int minutes) {
  row.start = std::to_string(kNow);
  row.end = std::to_string(kNow + minutes * 60);
  row.time_limit = fmt::format("{}:{:02}:00", minutes / 60, minutes % 60);
  return WithGpus(std::move(row), gpus);
}

SqueueRow Pending(SqueueRow row, int gpus) {
  row.state = "PENDING";
  if (row.reason == "None") row.reason = "Resources";
  if (row.time_limit == "UNLIMITED") row.time_limit = "1:00:00";
  return WithGpus(std::move(row), gpus);
}

v1::FindCapacityResponse Fit(const Site& site, const std::string& request) {
  return ServedSite(site).Call(api::FindCapacity, RequestFrom<v1::FindCapacityRequest>(request));
}

v1::ListLimitsResponse LimitsAt(const Site& site, const std::string& request) {
  return ServedSite(site).Call(api::ListLimits, RequestFrom<v1::ListLimitsRequest>(request));
}

v1::ListReservationsResponse ReservationsAt(const Site& site, const std::string& request) {
  return ServedSite(site).Call(api::ListReservations,
                               RequestFrom<v1::ListReservationsRequest>(request));
}

v1::Job JobAt(const Site& site, const std::string& id) {
  v1::GetJobRequest request;
  request.set_id(id);
  return ServedSite(site).Call(api::GetJob, request).job();
}

std::pair<std::string, std::string> AdviceAsGroupsArrive(const Site& site, const std::string& id) {
  v1::GetJobRequest request;
  request.set_id(id);
  ServedSite served(site);
  served.groups.slow = true;
  std::string before = served.Call(api::GetJob, request).job().advice();
  served.groups.slow = false;
  return {std::move(before), served.Call(api::GetJob, request).job().advice()};
}

bool AWaitingJobFits(const Site& site) { return ServedSite(site).WaitingJobFits().at(0).fits; }

std::string FitError(const Site& site, const std::string& request) {
  return ServedSite(site).Error(api::FindCapacity, RequestFrom<v1::FindCapacityRequest>(request));
}

std::string Brief(const v1::PartitionFit& fit) {
  return fmt::format("{} {}: {}", fit.how(), Join(fit.nodes(), " "), Join(fit.sbatch_flags(), " "));
}

std::string Brief(const v1::Limit& limit) {
  return fmt::format(
      "{} {} {} {}{}", limit.scope(),
      limit.scope() == "association" && limit.has_user() ? limit.user() : limit.name(),
      limit.rule(), limit.has_used() ? fmt::format("{}/", limit.used()) : "", limit.limit());
}

std::string Verdict(const Site& site, const std::string& request) {
  const v1::FindCapacityResponse reply = Fit(site, request);
  return reply.fits() ? Brief(reply.partitions(0)) : RefusalOf(reply);
}

std::string Nodes(const Site& site, const std::string& request) {
  const v1::FindCapacityResponse reply = Fit(site, request);
  return reply.fits() ? Join(reply.partitions(0).nodes(), " ") : RefusalOf(reply);
}

std::string Why(const Site& site, const std::string& request) {
  const v1::FindCapacityResponse reply = Fit(site, request);
  return reply.fits() ? "it fits" : reply.blockers().at(0).message();
}

std::string Later(const Site& site, const std::string& request) {
  const v1::FindCapacityResponse reply = Fit(site, request);
  std::vector<std::string> starts;
  for (const v1::PartitionFit& fit : reply.later()) {
    starts.push_back(fmt::format("{} {} {}", fit.name(), Join(fit.nodes(), ","),
                                 fit.expected_start_time().seconds()));
  }
  return Join(starts, "; ");
}

std::string Nearest(const Site& site, const std::string& request) {
  const v1::FindCapacityResponse reply = Fit(site, request);
  return reply.has_nearest() ? Brief(reply.nearest().partition()) : "nothing";
}

}  // namespace slurmlens::test
