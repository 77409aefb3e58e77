// For any caller and any PrivateData, no set of failing commands reveals more than is shown when
// all succeed.

#include <pwd.h>
#include <unistd.h>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck/gtest.h>

#include "served_cluster.h"
#include "support/accounting_output.h"

namespace slurmlens::serve {
namespace {

// Such as "ListJobs user=ben".
using Facts = std::set<std::string>;

enum class Account : uint8_t { kRoot, kOperator, kOrdinary };

struct Site {
  PrivateData controller;
  PrivateData slurmdbd;
  bool is_2605 = false;
  bool stated = false;  // With --slurmdbd-private-data.
  Account account = Account::kRoot;
};

bool OneIn(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)) == count - 1; }

PrivateData AnyPrivateData() {
  PrivateData hidden;
  for (const auto& [word, member] : kPrivateDataWords) hidden.*member = OneIn(5);
  return hidden;
}

std::string WordsOf(const PrivateData& hidden) {
  std::string words = "events";
  for (const auto& [word, member] : kPrivateDataWords) {
    if (hidden.*member) words.append(",").append(word);
  }
  return words;
}

// What Slurm prints for the daemon's account. Only accounting knows ben's job 2.
void Print(const Site& site, test::FakeSlurm& slurm) {
  const bool ordinary = site.account == Account::kOrdinary;
  const std::vector<test::SqueueRow> queue = {
      {.id = "7", .user = "ben", .uid = "6002", .nodes = "node1", .tres = "gres/gpu=1"},
      {.id = "8", .nodes = "node1", .tres = "cpu=1,mem=1M,node=1"},
      {.id = "10", .state = "PENDING", .reason = "AssocGrpGRES", .tres = "gres/gpu=9"},
      {.id = "9", .user = "ben", .uid = "6002", .state = "FAILED", .nodes = "node1"}};
  slurm.SetPrivateData(WordsOf(site.controller));
  auto& answers = slurm.answers;
  *answers["scontrol-config.txt"] += "AccountingStorageEnforce = associations,limits\n";
  answers["sinfo.txt"] = test::SinfoOutput({{.gres = "gpu:a100:8"}});
  answers["squeue.txt"] =
      test::SqueueOutput(ordinary && site.controller.jobs ? std::vector<test::SqueueRow>() : queue);
  answers["scontrol-partitions.txt"] = "PartitionName=main\n   State=UP QoS=normal\n\n";
  answers["scontrol-nodes.txt"] = "NodeName=node1\n   State=IDLE\n\n";
  answers["sacct.txt"] = fmt::format(
      "JobID|JobIDRaw|JobName|State|NodeList|Start|ExitCode|User|UID\n{}",
      ordinary && site.slurmdbd.jobs
          ? ""
          : "2|2|old|FAILED|node1|5|3:0|ben|6002\n9|9|train|FAILED|node1|5|3:0|ben|6002\n"
            "9.0|9.0|step|FAILED|node1|5|3:0||\n");
  answers["sacctmgr-config.txt"] =
      fmt::format("PrivateData = {}\nSLURMDBD_VERSION = {}\n",
                  WordsOf(site.is_2605 ? site.controller : site.slurmdbd),
                  site.is_2605 ? "26.05.3" : "25.11.7");
  std::vector<std::string> associations = {
      "Account=root", "Account=nlp ParentName=root GrpTRES=gres/gpu=4 GrpWall=10:00:00",
      "Account=nlp User=ben QOS=normal MaxJobs=5",
      "Account=vision ParentName=root GrpTRES=gres/gpu=4", "Account=vision User=ana QOS=normal"};
  if (ordinary && site.slurmdbd.users) associations.clear();
  answers["sacctmgr.txt"] = test::AssociationsOutput(associations);
  answers["sacctmgr-qos.txt"] = test::QosOutput({"Name=normal MaxTRESPU=cpu=16 GrpJobs=9"});
  answers["scontrol-assoc-mgr.txt"] = test::PastUsesOutput(
      ordinary && site.controller.usage ? "" : "ClusterName=lab Account=nlp GrpWall=600(90.00)\n");
  answers["sacctmgr-users.txt"] =
      fmt::format("User|Def Acct|Admin\n{}|nlp|{}\n", getpwuid(geteuid())->pw_name,
                  ordinary ? "None" : "Operator");
}

// That a QOS or a partition has a limit is public.
void AddLimit(const std::string& request, const nlohmann::json& limit, Facts& facts) {
  const auto text = [&](const char* key) {
    return limit.contains(key) && !limit[key].is_null() ? limit[key].dump() : "-";
  };
  const std::string fact =
      fmt::format("{} {} of {} for {}", request, text("rule"), text("name"), text("user"));
  if (limit["scope"] == "association") facts.insert(fact);
  if (text("used") == "-") return;
  // What one user holds of a QOS's limit is a sum over that user's jobs, and tells no more.
  const bool sums_jobs = limit["scope"] == "qos" && text("user") != "-";
  facts.insert(sums_jobs ? "ListJobs user=" + limit["user"].get<std::string>() : fact + " is used");
}

void AddFacts(const std::string& request, const std::string& key, const nlohmann::json& value,
              Facts& facts) {
  constexpr std::string_view kNames[] = {"name",    "id",         "user",  "account",
                                         "job_ids", "partitions", "nodes", "users"};
  if (value.is_object() && value.contains("scope")) return AddLimit(request, value, facts);
  if (value.is_string() && Contains(kNames, key))
    facts.insert(fmt::format("{} {}={}", request, key, value.get<std::string>()));
  if (!value.is_structured() || key == "snapshot") return;
  for (const auto& item : value.items())
    AddFacts(request, value.is_object() ? item.key() : key, item.value(), facts);
}

void AddSeries(std::string_view page, Facts& facts) {
  for (const std::string_view line : Split(page, "\n")) {
    const auto [name, labels] = Cut(Cut(line, ' ').first, '{');
    if (name == "#" || name.starts_with("slurmlens_source") ||
        name.starts_with("slurmlens_request"))
      continue;
    facts.emplace(name);
    for (const std::string_view label : Split(labels, ",}")) {
      if (!label.starts_with("gpu_model") && name != "slurmlens_build_info")
        facts.insert(fmt::format("{} {}", name, label));
    }
  }
}

// The commands fail from the start, or after one success that then passes --max-age.
Facts Revealed(const Site& site, const Credentials& caller, const std::vector<std::string>& failing,
               bool worked_once) {
  Settings settings{.policy = {.daemon_uid = site.account == Account::kRoot ? 0U : 7000U}};
  if (site.stated) settings.policy.slurmdbd_private_data = site.slurmdbd;
  ServedCluster cluster(settings);
  Print(site, cluster.slurm);
  cluster.clock.Pass(std::chrono::hours(-1));
  if (worked_once) cluster.RefreshAll();
  cluster.Pass(std::chrono::hours(1));
  for (const std::string& recording : failing) cluster.slurm.Fail(recording);
  cluster.RefreshAll();

  const std::pair<std::string, wire::Parameters> requests[] = {
      {"ListNodes", {}},
      {"GetNode", {{"name", "node1"}}},
      {"ListPartitions", {}},
      {"ListGpuModels", {}},
      {"FindCapacity", {}},
      {"FindCapacity", {{"user", "ben"}}},
      {"ListLimits", {}},
      {"ListLimits", {{"user", "ben"}}},
      {"ListLimits", {{"account", "nlp"}}},
      {"ListReservations", {}},
      {"ListReservations", {{"user", "ben"}}},
      {"ListUsers", {}},
      {"ListAccounts", {}},
      {"ListJobs", {}},
      {"GetJob", {{"id", "2"}}},
      {"GetJob", {{"id", "10"}}},
      {"GetJob", {{"id", "9"}, {"detail", "true"}}},
      {"BatchGetJobs", {{"ids", "2"}, {"ids", "7"}}}};
  Facts facts;
  for (const auto& [method, parameters] : requests) {
    const auto reply = cluster.Ask(method, parameters, caller);
    if (!reply.ok()) continue;
    // That a job is found tells of it. An answer for a user may hold only what is public.
    const std::string request = method + (method == "GetJob" ? parameters[0].second : "");
    facts.insert(request);
    AddFacts(request, "", nlohmann::json::parse(TextOf(reply)), facts);
  }
  AddSeries(TextOf(cluster.Ask("metrics", {}, caller)), facts);
  return facts;
}

TEST(ClosedWhenUnsure, TheFactsIncludeWhatPrivateDataHides) {
  const Facts open = Revealed({}, {}, {}, false);
  for (const char* fact :
       {"GetJob2 user=ben", "GetJob9 name=step", "ListNodes job_ids=7", "ListPartitions name=main",
        "slurmlens_user_gpus user=\"ben\"", "slurmlens_reservation_end_timestamp_seconds",
        "FindCapacity account=nlp", "ListReservations name=deadline", "ListReservations users=ana",
        R"(ListLimits "MaxJobs" of "nlp" for "ben")",
        R"(ListLimits "MaxJobs" of "nlp" for "ben" is used)",
        R"(ListLimits "GrpWall" of "nlp" for - is used)", R"(GetJob10 "GrpTRES" of "vision" for -)",
        "slurmlens_account_gpu_limit account=\"nlp\""}) {
    EXPECT_TRUE(open.contains(fact)) << fact;
  }
}

RC_GTEST_PROP(ClosedWhenUnsure, FailingCommandsRevealNothingMore, ()) {
  const Site site{AnyPrivateData(), AnyPrivateData(), OneIn(2), OneIn(4),
                  *rc::gen::element(Account::kRoot, Account::kOperator, Account::kOrdinary)};
  const Credentials caller{.uid = OneIn(2) ? std::nullopt : std::optional(OneIn(4) ? 0U : 6001U)};
  std::vector<std::string> failing;
  for (const char* recording :
       {"scontrol-config.txt", "sacctmgr-config.txt", "sacctmgr.txt", "sacctmgr-users.txt"}) {
    if (OneIn(3)) failing.emplace_back(recording);
  }
  for (const char* recording :
       {"version.txt", "sinfo.txt", "squeue.txt", "sacct.txt", "scontrol-partitions.txt",
        "scontrol-nodes.txt", "scontrol-reservations.txt", "sshare.txt", "sdiag.txt",
        "sacctmgr-qos.txt", "scontrol-assoc-mgr.txt"}) {
    if (OneIn(8)) failing.emplace_back(recording);
  }
  std::vector<std::string> more;
  std::ranges::set_difference(Revealed(site, caller, failing, OneIn(3)),
                              Revealed(site, caller, {}, false), std::back_inserter(more));
  RC_LOG() << "controller " << WordsOf(site.controller) << "; slurmdbd " << WordsOf(site.slurmdbd)
           << "; account " << static_cast<int>(site.account) << "; failing " << Join(failing, " ");
  RC_ASSERT(Join(more, "; ") == std::string());
}

}  // namespace
}  // namespace slurmlens::serve
