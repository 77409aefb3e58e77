// The fields of a request, and the flags that come back for them.

#include "site.h"

namespace slurmlens::test {
namespace {

// The best offer's nodes in the order of their names, or else the verdict.
std::string SortedNodes(const Site& site, const std::string& request) {
  v1::FindCapacityResponse reply = Fit(site, request);
  if (!reply.fits()) return Verdict(site, request);
  auto& nodes = *reply.mutable_partitions(0)->mutable_nodes();
  std::sort(nodes.begin(), nodes.end());
  return Join(nodes, " ");
}

TEST(Constraints, AreReadAsSlurmReadsThem) {
  const Site site{.nodes = {{.name = "n1", .features = "amd,ib,rack1"},
                            {.name = "n2", .features = "amd,rack2"},
                            {.name = "n3", .features = "intel,ib,rack2"},
                            {.name = "n4", .features = "arm,rack3"}}};
  const struct {
    const char* constraint;
    int nodes;
    const char* verdict;
  } cases[] = {{"amd", 2, "n1 n2"},
               {"amd", 3, "never: Hardware"},
               {"amd&ib", 1, "n1"},
               {"rack2,ib", 1, "n3"},
               {"amd&intel", 1, "never: Constraint"},
               {"intel|arm", 2, "n3 n4"},
               {"arm|amd&ib", 1, "n1"},
               {"arm|amd&ib", 2, "never: Hardware"},
               {"arm|(amd&ib)", 2, "n1 n4"},
               {"rack1|rack3", 2, "n1 n4"},
               {"[rack1|rack3]", 2, "never: Hardware"},
               {"[rack1|rack2]", 2, "n2 n3"},
               {"ib&[rack2|rack3]", 1, "n3"},
               {"[intel*1&arm*1]", 2, "n3 n4"},
               {"[amd*2&arm*1]", 3, "n1 n2 n4"},
               {"arm*2", 2, "never: Hardware"}};
  for (const auto& [constraint, nodes, verdict] : cases) {
    EXPECT_EQ(SortedNodes(site, fmt::format("constraint: '{}' nodes: {}", constraint, nodes)),
              verdict)
        << constraint;
  }
  EXPECT_EQ(Fit(site, "constraint: 'arm|(amd&ib)'").partitions().at(0).command(),
            "sbatch --partition=main '--constraint=arm|(amd&ib)'");
}

TEST(Constraints, BadSyntaxIsRefused) {
  for (const char* constraint : {"a&", "|a", "(a", "a)", "[a|b", "a*0", "a*", "a b", "[a]&[b]",
                                 "()", "(((((((((a)))))))))"}) {
    EXPECT_THAT(FitError({}, fmt::format("constraint: '{}'", constraint)),
                testing::StartsWith("INVALID_ARGUMENT: constraint: "))
        << constraint;
  }
}

// n1 has 8 GPUs and 64 CPUs idle, n2 has 2 and 58, and n3 has 4 and 60.
TEST(Requests, TasksAndTotalsTakeAsFewNodesAsTheyNeed) {
  const std::pair<const char*, const char*> cases[] = {
      {"total_gpus: 4", "n3"},
      {"total_gpus: 12", "n1 n3"},
      {"total_gpus: 14", "n1 n2 n3"},
      {"total_gpus: 15", "wait: Resources"},
      {"total_gpus: 8 gpus: 4", "n1 n3"},
      {"total_gpus: 12 gpus: 4", "wait: Resources"},
      {"tasks: 64", "n1"},
      {"tasks: 182", "n1 n2 n3"},
      {"tasks: 183", "wait: Resources"},
      {"tasks: 193", "never: Hardware"},
      {"tasks: 4 cpus_per_task: 30", "n1 n3"},
      {"tasks: 6 cpus_per_task: 30", "wait: Resources"},
      {"tasks: 3 gpus_per_task: 4", "n1 n3"},
      {"tasks: 4 gpus_per_task: 3", "wait: Resources"},
      {"nodes: 2 tasks_per_node: 59", "n1 n3"},
      {"tasks: 6 tasks_per_node: 2", "n1 n2 n3"},
      {"gpus: 2 cpus_per_gpu: 30", "n3"},
      {"gpus: 2 memory_per_gpu: '513M'", "never: Hardware"},
      {"cpus: 4 memory_per_cpu: '257M'", "never: Hardware"},
      {"gpus: 1 exclude: 'n[2-3]'", "n1"},
      {"gpus: 1 node_list: 'n1,n2'", "n1 n2"},
      {"gpus: 3 node_list: 'n2'", "wait: RequiredNode"}};
  for (const auto& [request, verdict] : cases)
    EXPECT_EQ(SortedNodes({}, request), verdict) << request;
}

TEST(Requests, AnyOfSeveralModelsWillDo) {
  const Site site{.nodes = {GpuNode("n1", 6),
                            {.name = "h1", .gres = "gpu:h100:4"},
                            {.name = "t1", .gres = "gpu:t4:8"}}};
  EXPECT_EQ(Verdict(site, "gpus: 2 gpu_model: 'H100, a100'"),
            "idle n1: --partition=main --gres=gpu:a100:2");
  EXPECT_EQ(Verdict(site, "gpus: 3 gpu_model: 'a100,h100'"),
            "idle h1: --partition=main --gres=gpu:h100:3");
  EXPECT_EQ(Verdict(site, "total_gpus: 3 gpu_model: 'a100,h100'"),
            "idle h1: --partition=main --gpus=h100:3");
  EXPECT_EQ(Verdict(site, "gpus: 5 gpu_model: 'a100,h100'"), "wait: Resources");
  EXPECT_EQ(Verdict(site, "gpus: 5"), "idle t1: --partition=main --gres=gpu:t4:5");
}

TEST(Flags, HoldOnlyWhatWasAskedFor) {
  const std::pair<const char*, const char*> cases[] = {
      {"", ""},
      {"gpus: 1", " --gres=gpu:1"},
      {"gres: 'gpu:a100:2,scratch:1T'", " --gres=gpu:a100:2,scratch:1T"},
      {"total_gpus: 2", " --gpus=2"},
      {"nodes: 1 max_nodes: 2", " --nodes=1-2"},
      {"tasks: 4 cpus_per_task: 2", " --ntasks=4 --cpus-per-task=2"},
      {"tasks: 4 cpus: 8", " --ntasks=4 --mincpus=8"},
      {"nodes: 2 tasks_per_node: 3", " --nodes=2 --ntasks-per-node=3"},
      {"tasks: 2 gpus_per_task: 1", " --ntasks=2 --gpus-per-task=1"},
      // Slurm refuses it without a number of tasks.
      {"gpus_per_task: 1", " --ntasks=1 --gpus-per-task=1"},
      {"gpus: 1 cpus_per_gpu: 2 memory_per_gpu: '1G'",
       " --gres=gpu:1 --cpus-per-gpu=2 --mem-per-gpu=1G"},
      {"memory_per_cpu: '10'", " --mem-per-cpu=10M"},
      {"memory: '1 G'", " --mem=1G"},
      {"memory: '0.5GiB'", " --mem=512M"},
      {"memory: '1K'", " --mem=1M"},
      {"all_memory: true exclusive: true", " --mem=0 --exclusive"},
      {"time_limit_seconds: 61", " --time=0:02:00"},
      {"time_limit_seconds: 4294967295", " --time=UNLIMITED"},
      {"account: 'Vision' qos: 'normal'", " --account=vision --qos=normal"},
      {"node_list: 'n1' exclude: 'n3,n2'", " --nodelist=n1 --exclude=n[2-3]"}};
  Site site;
  site.nodes[0].gres += ",scratch:no_consume:2T";
  for (const auto& [request, flags] : cases) {
    const v1::FindCapacityResponse reply = Fit(site, std::string("user: 'ana' ") + request);
    EXPECT_EQ(Join(reply.partitions().at(0).sbatch_flags(), " "),
              std::string("--partition=main") + flags);
  }
}

TEST(Flags, NameATimeOnlyWhereTheDefaultWouldExceedALimit) {
  Site site{.main = "MaxTime=02:00:00", .normal = "MaxWall=01:00:00"};
  EXPECT_EQ(Verdict(site, "user: 'ana'"), "idle n2: --partition=main");
  site.normal = "MaxWall=03:00:00";
  EXPECT_EQ(Verdict(site, "user: 'ana'"), "idle n2: --partition=main --time=2:00:00");
  site.normal = "MaxTRESMins=cpu=100";
  EXPECT_EQ(Verdict(site, "user: 'ana' cpus: 4"),
            "idle n2: --partition=main --cpus-per-task=4 --time=0:25:00");
}

TEST(Flags, NameTheMemoryWhereAnOldSlurmWouldMiscountPartsOfCores) {
  const auto flags = [](const std::string& version, int cpus) {
    const Site site{.nodes = {GpuNode("n1", 0)},
                    .config = "SelectTypeParameters = CR_CORE_MEMORY\nSLURM_VERSION = " + version,
                    .details = {"n1 CPUTot=64 Sockets=2 CoresPerSocket=16"}};
    const std::string request = "gpus: 1 tasks_per_node: 2 memory_per_cpu: '10' cpus_per_task: ";
    return *Fit(site, request + std::to_string(cpus)).partitions().at(0).sbatch_flags().rbegin();
  };
  EXPECT_EQ(flags("22.05.8", 3), "--mem=60M");
  EXPECT_EQ(flags("22.05.8", 4), "--mem-per-cpu=10M");
  EXPECT_EQ(flags("23.02.7", 3), "--mem-per-cpu=10M");
}

TEST(Requests, ABadOneNamesItsField) {
  const std::pair<const char*, const char*> cases[] = {
      {"memory: 'lots'", "INVALID_ARGUMENT: memory: "},
      {"memory_per_cpu: '-1'", "INVALID_ARGUMENT: memory_per_cpu: "},
      {"memory: '1G' all_memory: true", "INVALID_ARGUMENT: memory: "},
      {"memory_per_gpu: '1G'", "INVALID_ARGUMENT: memory_per_gpu: "},
      {"gpus: 1 cpus_per_gpu: 1 cpus_per_task: 1", "INVALID_ARGUMENT: cpus_per_gpu: "},
      {"nodes: 3 max_nodes: 2", "INVALID_ARGUMENT: max_nodes: "},
      {"nodes: 3 total_gpus: 2", "INVALID_ARGUMENT: total_gpus: "},
      {"gpus: 2 total_gpus: 3", "INVALID_ARGUMENT: total_gpus: "},
      {"nodes: 1 gpus: 2 total_gpus: 4", "INVALID_ARGUMENT: total_gpus: "},
      {"gres: 'gpu:a100:'", "INVALID_ARGUMENT: gres: "},
      {"exclude: 'n[1-'", "INVALID_ARGUMENT: exclude: "},
      {"nodes: 1 node_list: 'n[1-2]'", "INVALID_ARGUMENT: node_list: "},
      {"nodes: 1 constraint: '[ib*1&nvlink*1]'", "INVALID_ARGUMENT: nodes: "},
      {"node_list: 'n9'", "NOT_FOUND: node_list: "},
      {"qos: 'gold'", "NOT_FOUND: qos: "},
      {"reservation: 'paper'", "NOT_FOUND: reservation: "}};
  for (const auto& [request, error] : cases)
    EXPECT_THAT(FitError({}, request), testing::StartsWith(error));
}

}  // namespace
}  // namespace slurmlens::test
