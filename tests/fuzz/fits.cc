#include "fits.h"

#include "api/methods/answers.h"
#include "base/utf8.h"
#include "checks.h"
#include "metrics/render.h"
#include "slurm/commands/limit_columns.h"
#include "slurm/commands/sacctmgr.h"
#include "support/fake_cluster.h"

namespace slurmlens::fuzz {
namespace {

// While the jobs of fixtures/limits ran.
constexpr time_t kRecordedAt = 1798513600;

// Calls the API as an admin.
class Client {
 public:
  explicit Client(const Snapshot& snapshot)
      : data_(std::make_shared<const usage::Analysis>(usage::Analyze(snapshot, {}))) {
    call_state_.now.wall = std::chrono::system_clock::from_time_t(kRecordedAt);
    lookups_.slow = true;  // So a job comes from the snapshot, and not from a recording.
  }

  template <typename Reply, typename Request>
  Outcome<Reply> Call(Outcome<Reply> (*method)(const Context&, const Request&),
                      const Request& request) {
    Outcome<Reply> reply = method({data_,
                                   {.admin = true},
                                   visibility(),
                                   Transport::kHttp,
                                   {orders_, lookups_, groups_},
                                   call_state_,
                                   inputs_},
                                  request);
    // Protobuf refuses to read text that is not UTF-8.
    if (reply.ok()) Require(Reply().ParseFromString(reply->SerializeAsString()));
    return reply;
  }

  std::string LimitMetrics() const { return metrics::RenderLimits(*data_, {visibility()}); }

 private:
  usage::Visibility visibility() const {
    return usage::VisibilityOf(data_->snapshot, {.open = true}, /*admin=*/true);
  }

  std::shared_ptr<const usage::Analysis> data_;
  RememberedOrders orders_;
  test::FakeSlurm slurm_;
  test::FakeJobLookups lookups_{slurm_};
  test::FakeGroups groups_;
  CallState call_state_;
  CallInputs inputs_;
};

void CheckFit(Client& client, const v1::FindCapacityRequest& request) {
  const auto reply = client.Call(api::FindCapacity, request);
  if (!reply.ok()) return Require(IsValidUtf8(reply.error().ToString()));
  Require(reply->fits() != reply->partitions().empty());
  Require(reply->fits() == reply->blockers().empty());
  Require(reply->later().empty() || !(reply->fits() || reply->never()));
  for (const v1::PartitionFit& offer : reply->partitions()) Require(!offer.nodes().empty());
  for (const v1::Blocker& blocker : reply->blockers())
    Require(blocker.permanent() || !reply->never());
  if (reply->has_nearest()) {
    const auto nearest = client.Call(api::FindCapacity, reply->nearest().request());
    Require(nearest.ok() && nearest->fits());
  }
}

template <typename Request>
Request ForAna() {
  Request request;
  request.set_user("ana");
  return request;
}

}  // namespace

Snapshot SiteWithLimits() {
  static const Snapshot kSite = [] {
    const auto read = [](std::string_view file) { return test::ReadFixture("limits", file); };
    Snapshot site = test::FixtureSnapshot("limits");
    site.accounting = {
        .associations = test::WholeTable(slurm::ParseAssociations(read("sacctmgr.txt"))),
        .users = test::WholeTable(slurm::ParseAccountingUsers(read("sacctmgr-users.txt"), "root")),
        .qos = test::WholeTable(slurm::ParseQos(read("sacctmgr-qos.txt"))),
        .past_uses = test::WholeTable(slurm::ParsePastUses(read("scontrol-assoc-mgr.txt")))};
    return site;
  }();
  return kSite;
}

void CheckFits(const Snapshot& snapshot) {
  Client client(snapshot);
  auto request = ForAna<v1::FindCapacityRequest>();
  request.set_gpus(2);
  request.set_cpus(3);
  CheckFit(client, request);
  request.set_gpus(8);
  request.set_nodes(2);
  CheckFit(client, request);
  std::ignore = client.Call(api::ListLimits, ForAna<v1::ListLimitsRequest>());
  std::ignore = client.Call(api::ListReservations, ForAna<v1::ListReservationsRequest>());
  Require(IsValidUtf8(client.LimitMetrics()));
}

void CheckAdvice(const Snapshot& snapshot) {
  Client client(snapshot);
  const std::vector<Job>& jobs = snapshot.jobs->jobs;
  // An array may have millions of tasks, and listing even the first is slow.
  const auto job = std::ranges::find_if(jobs, [](const Job& one) {
    return one.phase == Phase::kPending && one.tasks <= 100 && one.resources->node_count <= 100U;
  });
  if (job == jobs.end()) return;
  v1::GetJobRequest request;
  request.set_id(ToString(job->id));
  std::ignore = client.Call(api::GetJob, request);
}

void CheckConstraint(std::string_view constraint) {
  static Client client(SiteWithLimits());
  auto request = ForAna<v1::FindCapacityRequest>();
  request.set_nodes(2);
  request.mutable_constraint()->assign(constraint);
  CheckFit(client, request);
}

}  // namespace slurmlens::fuzz
