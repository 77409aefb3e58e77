// A reply from a cache must be the one that the caller would have got without it. This goes through
// the table of methods, so it covers a new one too.

#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include "served_cluster.h"

namespace slurmlens::serve {
namespace {

struct PrivateSite {
  const char* name;
  const char* private_data;
  const char* slurmdbd;  // What `sacctmgr show config` prints. Null if it fails.
  bool reads_cache_files = false;
};

constexpr const char* kOpen = "PrivateData = none\nSLURMDBD_VERSION = 25.11.0\n";
constexpr const char* kUnreported = "PrivateData = none\nSLURMDBD_VERSION = 26.05.3\n";
constexpr const char* kPrivate = "PrivateData = jobs,users\nSLURMDBD_VERSION = 25.11.0\n";

const PrivateSite kPrivateSites[] = {
    {"Open", "none", kOpen},
    {"Jobs", "jobs", kOpen},
    {"NodesAndPartitions", "nodes,partitions", kOpen},
    {"People", "users,accounts,usage,reservations", kOpen},
    {"All", "jobs,nodes,partitions,users,accounts,usage,reservations", kOpen},
    {"InSlurmdbd", "none", kPrivate},
    {"SlurmdbdIsDown", "none", nullptr},
    {"SlurmdbdDoesNotSay", "none", kUnreported},
    {"CacheFiles", "jobs", kOpen, true}};

void PrintTo(const PrivateSite& site, std::ostream* out) { *out << site.name; }

// Anonymous, ana, ben, someone without jobs, and an admin.
const Credentials kCallers[] = {{}, {.uid = 6001}, {.uid = 6002}, {.uid = 7777}, {.uid = 0}};

struct Question {
  std::string_view method;
  wire::Parameters parameters;
};

// Each method without parameters, and with each of these that it takes.
std::vector<Question> Questions() {
  const wire::Parameters samples = {{"user", "ana"}, {"id", "7"}, {"id", "9"}, {"name", "a100-01"}};
  std::vector<Question> questions = {{"metrics"}};
  for (const api::Method& method : api::Methods()) {
    if (method.is_stream || method.route.ends_with(":wait")) continue;
    questions.push_back({method.name});
    for (const auto& sample : samples) {
      if (method.request->GetDescriptor()->FindFieldByName(sample.first) != nullptr)
        questions.push_back({method.name, {sample}});
    }
  }
  return questions;
}

// With files that have just been written, and that everyone may read.
std::string NewCacheFolder() {
  std::string folder = fmt::format("/tmp/slurmlens-cache-{}", getpid());
  std::filesystem::create_directory(folder);
  for (const char* name : {"/sinfo-N.json", "/squeue.json"})
    std::ofstream(folder + name)
        << std::ifstream(FIXTURES_DIR "/25.11" + std::string(name)).rdbuf();
  return folder;
}

class SharedReplies : public testing::TestWithParam<PrivateSite>, public ServedCluster {
 protected:
  SharedReplies() : ServedCluster({}, GetParam().reads_cache_files ? NewCacheFolder() : "") {
    slurm.SetPrivateData(GetParam().private_data);
    slurm.answers["sacctmgr-config.txt"] = GetParam().slurmdbd != nullptr
                                               ? absl::StatusOr<std::string>(GetParam().slurmdbd)
                                               : Unavailable("no slurmdbd");
    slurm.answers["sacct.txt"] = JobsThatOnlyAccountingKnows();
    lookups.slow = true;  // So jobs come from the snapshot, whose time stands still.
    RefreshAll();
    if (GetParam().reads_cache_files) std::filesystem::remove_all(NewCacheFolder());
  }

  std::string JobsThatOnlyAccountingKnows() const {
    return fmt::format(
        "JobID|JobIDRaw|State|ExitCode|End|JobName|Start|NodeList|UID|User\n"
        "901|901|COMPLETED|0:0|{0}|a|{0}|a100-01|6001|ana\n"
        "902|902|COMPLETED|0:0|{0}|b|{0}|a100-01|6002|ben\n",
        ToUnixTime(clock.now.wall) - 3600);
  }

  void EmptyCaches() {
    const auto data = store.Current();
    dispatcher.Publish(std::make_shared<usage::Analysis>(Analyze(data->snapshot, data->rules)));
  }

  std::vector<std::string> Replies(const Credentials& caller) {
    std::vector<std::string> replies;
    for (const Question& question : questions_) {
      const std::string reply = TextOf(Ask(question.method, question.parameters, caller));
      // The daemon's own metrics vary, and so does the cursor of an empty page.
      replies.push_back(
          reply.substr(0, std::min(reply.find("# HELP process_"), reply.find("[],\"cursor\""))));
    }
    return replies;
  }

  const std::vector<Question> questions_ = Questions();
};

TEST_P(SharedReplies, DoNotDependOnWhoAskedFirst) {
  std::vector<std::vector<std::string>> uncached;
  for (const Credentials& caller : kCallers) {
    EmptyCaches();
    uncached.push_back(Replies(caller));
  }
  for (size_t first = 0; first < std::size(kCallers); ++first) {
    for (size_t second = 0; second < std::size(kCallers); ++second) {
      EmptyCaches();
      Replies(kCallers[first]);
      const std::vector<std::string> cached = Replies(kCallers[second]);
      for (size_t i = 0; i < questions_.size(); ++i) {
        ASSERT_EQ(cached[i], uncached[second][i])
            << questions_[i].method << " of caller " << second << " after caller " << first;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Sites, SharedReplies, testing::ValuesIn(kPrivateSites),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace slurmlens::serve
