// The settings and options that GPU sites use, each on the smallest site that shows it.

#include "site.h"

namespace slurmlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kThreaded = "n1 CPUTot=64 Sockets=2 CoresPerSocket=16";

std::string With(const std::string& options) { return "user: 'ana' options: '" + options + "'"; }

Site OneIdleNode(const std::string& config = "") {
  return {.nodes = {GpuNode("n1", 0)}, .config = config, .details = {kThreaded}};
}

TEST(BackfillCap, SkipsAJobBehindTooManyOfItsGroup) {
  Site site{.nodes = {GpuNode("n1", 6)}, .jobs = {Running({.user = "ben", .nodes = "n1"}, 6, 600)}};
  for (const char* id : {"2", "3"}) site.jobs.push_back(Pending({.id = id}, 8));
  const std::string small = " gpus: 1 time_limit_seconds: 60";
  for (const std::string cap : {"user", "assoc", "user_part", "part"}) {
    site.config = "SchedulerParameters = bf_max_job_" + cap + "=3";
    EXPECT_EQ(Nodes(site, "user: 'ana'" + small), "n1") << cap;
    site.config = "SchedulerParameters = bf_max_job_" + cap + "=2";
    EXPECT_THAT(Why(site, "user: 'ana'" + small), HasSubstr("(bf_max_job_" + cap + ")"));
    EXPECT_EQ(Nodes(site, "user: 'ben'" + small), cap == "part" ? "wait: Priority" : "n1");
  }
}

TEST(BackfillDepth, CountsJobsAtLimitsAndEndsWhenItsTableIsFull) {
  Site site{.nodes = {GpuNode("n1", 6)}, .jobs = {Running({.user = "ben", .nodes = "n1"}, 6, 600)}};
  for (const char* id : {"2", "3"}) site.jobs.push_back(Pending({.id = id}, 8));
  const std::string small = "user: 'ben' gpus: 1 time_limit_seconds: 60";
  site.config = "SchedulerParameters = bf_node_space_size=4";
  EXPECT_EQ(Nodes(site, small), "n1");
  site.config = "SchedulerParameters = bf_node_space_size=3";
  EXPECT_THAT(Why(site, small), HasSubstr("(bf_node_space_size)"));
  site.config = "SchedulerParameters = bf_max_job_test=3,bf_node_space_size=9";
  EXPECT_EQ(Nodes(site, small), "n1");
  site.jobs.push_back(Pending({.id = "4"}, 8));
  site.jobs.back().reason = "QOSMaxGRESPerUser";
  EXPECT_THAT(Why(site, small), HasSubstr("(bf_max_job_test)"));
}

TEST(BackfillCap, LeavesAJobBehindOneAtItsLimitOnlyIfThatHasNoRoom) {
  Site site{.nodes = {GpuNode("n1", 6)},
            .jobs = {Running({.user = "ben", .nodes = "n1"}, 6, 600)},
            .config = "SchedulerParameters = bf_max_job_part=1"};
  for (const auto& [gpus, expected] : {std::pair(2, "n1"), {3, "wait: Priority"}}) {
    site.jobs.resize(1);
    site.jobs.push_back(Pending({.id = "2"}, gpus));
    site.jobs.back().reason = "QOSMaxGRESPerUser";
    EXPECT_EQ(Nodes(site, "user: 'ben' gpus: 1 time_limit_seconds: 60"), expected);
  }
}

TEST(MaxNodes, HoldsForTheTopOfARangeWhichTasksImplyOn2605) {
  Site site{.main = "MaxNodes=2"};
  EXPECT_THAT(Verdict(site, With("-N 1-3")), HasSubstr("--nodes=1"));
  EXPECT_THAT(Verdict(site, With("-N 1-3")), testing::Not(HasSubstr("1-3")));
  EXPECT_THAT(Verdict(site, With("-n 3")), testing::Not(HasSubstr("--nodes")));
  site.config = "SLURM_VERSION = 26.05.3";
  EXPECT_THAT(Verdict(site, With("-n 3")), HasSubstr("--nodes=1"));
  EXPECT_THAT(Verdict(site, With("-n 2")), testing::Not(HasSubstr("--nodes")));
}

TEST(Gang, LeavesAJobItsExemptTimeOn2605) {
  Site site{.nodes = {GpuNode("n1", 1)},
            .jobs = {Running({.user = "ben", .nodes = "n1"}, 1)},
            .main = "OverSubscribe=FORCE:2"};
  site.nodes[0].cpus = "64/0/0/64";
  site.jobs[0].tres = "cpu=64,mem=1M,node=1,gres/gpu=1";
  site.config =
      "PreemptType = preempt/partition_prio\nPreemptMode = GANG,SUSPEND\nPreemptExemptTime = "
      "1-00:00:00";
  EXPECT_EQ(Nodes(site, With("--mem=1")), "n1");
  site.config += "\nSLURM_VERSION = 26.05.3";
  EXPECT_EQ(Nodes(site, With("--mem=1")), "wait: Resources");
}

TEST(EnforcedBinding, NeedsTasksWhereWholeSocketsWouldBreakALimit) {
  Site site = OneIdleNode("SelectTypeParameters = CR_CORE_MEMORY,ENFORCE_BINDING_GRES");
  site.normal = "MaxTRES=cpu=64";
  EXPECT_THAT(Verdict(site, With("--gres=gpu:1")), testing::Not(HasSubstr("--ntasks")));
  site.normal = "MaxTRES=cpu=8";
  EXPECT_THAT(Verdict(site, With("--gres=gpu:1")), HasSubstr("--nodes=1 --ntasks=1"));
}

TEST(MemoryCap, GoesByTheTasksOfTheNodesThatAreNamed) {
  Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0)}, .main = "MaxMemPerNode=200"};
  for (const char* config : {"", "SelectTypeParameters = CR_CORE"}) {
    site.config = config;
    EXPECT_TRUE(Fit(site, With("-n 4 --mem-per-cpu=101")).fits());
    EXPECT_TRUE(Fit(site, With("-N 2 -n 4 --mem-per-cpu=100")).fits());
    EXPECT_TRUE(Fit(site, With("-N 2 -n 4 --mem-per-cpu=101")).never());
  }
}

TEST(DefaultMemory, OfZeroInAPartitionIsAllBefore2505) {
  Site site{.nodes = {GpuNode("n1", 1)}, .main = "DefMemPerCPU=UNLIMITED"};
  site.nodes[0].allocated_memory = "24";
  site.config = "DefMemPerCPU = 10\nSLURM_VERSION = 24.11.7";
  EXPECT_THAT(Verdict(site, With("-c 2")), HasSubstr("--mem="));
  site.config = "DefMemPerCPU = 10";
  EXPECT_THAT(Verdict(site, With("-c 2")), testing::Not(HasSubstr("--mem=")));
}

TEST(UntrackedMemory, CountsTowardsALimitOnlyWhereThatDeniesTheJob) {
  Site site = OneIdleNode("SelectTypeParameters = CR_CORE\nDefMemPerCPU = 40");
  for (const char* options : {"--mem=500", "-c 10", "--gres=gpu:2 --mem-per-gpu=200"}) {
    site.normal = "MaxTRES=mem=300M";
    EXPECT_EQ(Nodes(site, With(options)), "n1");
    site.normal += " Flags=DenyOnLimit";
    EXPECT_THAT(Verdict(site, With(options)), StartsWith("never: qos normal MaxTRESPerJob"));
  }
}

TEST(MemoryCap, HoldsForAllMemoryAndForAnExclusiveJobButNotByTheGpu) {
  Site site = OneIdleNode();
  site.main = "MaxMemPerNode=1000";
  EXPECT_THAT(Verdict(site, With("--mem=0")), StartsWith("never: partition main MaxMemPerNode"));
  EXPECT_THAT(Verdict(site, With("--exclusive --mem-per-cpu=16")), StartsWith("never: partition"));
  EXPECT_EQ(Nodes(site, With("--gres=gpu:2 --mem-per-gpu=512")), "n1");
  site.main = "MaxMemPerCPU=15";
  EXPECT_EQ(Why(site, With("--mem=0")),
            "In partition main, no node has more than 64 CPUs, and Slurm would give it 69 CPUs.");
}

TEST(UntrackedMemory, RefusesOnlyMoreThanANodeHasAndKeepsTheDefaultCpus) {
  Site site = OneIdleNode("SelectTypeParameters = CR_CORE");
  EXPECT_EQ(Nodes(site, With("-c 8 --mem-per-cpu=512")), "n1");
  EXPECT_EQ(Nodes(site, With("--mem=2G")), "never: Hardware");
  site.main = "JobDefaults=DefCpuPerGPU=16";
  EXPECT_EQ(Nodes(site, With("--gres=gpu:5")), "never: Hardware");
}

TEST(OneTaskPerCore, NeedsTheMemoryOfACoreForEachCpu) {
  const Site site = OneIdleNode("SelectTypeParameters = CR_CORE_MEMORY,CR_ONE_TASK_PER_CORE");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:4 --cpus-per-gpu=8 --mem-per-cpu=16")), "n1");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:5 --cpus-per-gpu=8 --mem-per-cpu=16")), "never: Hardware");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:8 --cpus-per-gpu=8 --mem=1G")), "n1");
  EXPECT_EQ(Nodes(site, "user: 'ana' script: '#!/bin/sh\\n#SBATCH --mincpus=33'"),
            "never: Hardware");
}

TEST(TaskLayout, CanMakeAJobImpossible) {
  Site site = OneIdleNode("SelectTypeParameters = CR_CORE_MEMORY");
  site.details = {kThreaded + " TmpDisk=1000"};
  const std::pair<const char*, const char*> largest_and_too_large[] = {
      {"--hint=nomultithread -c 32", "--hint=nomultithread -c 33"},
      {"--threads-per-core=2 -n 1", "--threads-per-core=4 -n 1"},
      {"-N 1 -n 32 --ntasks-per-core=1", "-N 1 -n 33 --ntasks-per-core=1"},
      {"-N 1 -n 4 --ntasks-per-socket=2", "-N 1 -n 5 --ntasks-per-socket=2"},
      {"--gres=gpu:8 --ntasks-per-gpu=2 -c 4", "--gres=gpu:8 --ntasks-per-gpu=2 -c 5"},
      {"--exclusive --gres=gpu:1 --cpus-per-gpu=8", "--exclusive --gres=gpu:1 --cpus-per-gpu=9"},
      {"--tmp=1000", "--tmp=1001"}};
  for (const auto& [largest, too_large] : largest_and_too_large) {
    EXPECT_EQ(Nodes(site, With(largest)), "n1") << largest;
    EXPECT_THAT(Nodes(site, With(too_large)), StartsWith("never")) << too_large;
  }
  EXPECT_THAT(FitError(site, With("-N 1 -n 3 --gpus-per-task=1 --gres=gpu:1")),
              HasSubstr("--ntasks: 3 is too many"));
}

TEST(BoundGpus, NeedCoresOnTheirSocketsOnlyWhereThatIsEnforced) {
  Site site = OneIdleNode();
  site.nodes[0] = GpuNode("n1", 1);
  site.nodes[0].cpus = "32/32/0/64";
  site.nodes[0].gres = "gpu:a100:8(S:0-1)";
  site.jobs = {Running({.user = "ben", .nodes = "n1"}, 1)};
  site.jobs[0].tres = "cpu=32,mem=1M,node=1,gres/gpu=1";
  EXPECT_THAT(Fit(site, With("--gres=gpu:5")).unchecked(), IsEmpty());
  for (const char* options :
       {"--gres=gpu:5 --gres-flags=enforce-binding", "-n 5 --gpus-per-task=1"}) {
    EXPECT_EQ(Nodes(site, With(options)), "wait: Resources");
    EXPECT_THAT(Fit(site, With(options)).unchecked(), ElementsAre(HasSubstr("which sockets")));
  }
  const std::string two = With("--gres=gpu:2 --gres-flags=enforce-binding");
  EXPECT_THAT(Fit(site, two).unchecked(), ElementsAre(HasSubstr("which sockets")));
  site.nodes.push_back(GpuNode("n2", 0));
  EXPECT_EQ(Nodes(site, two), "n2");
  EXPECT_THAT(Fit(site, two).unchecked(), IsEmpty());
}

TEST(BoundGpus, LimitTheCpusToTheirSocketsWhereThatIsEnforced) {
  Site site = OneIdleNode();
  site.nodes[0].gres = "gpu:a100:8(S:0-1)";
  const std::string enforced = " -c 40 --gres-flags=enforce-binding";
  EXPECT_EQ(Nodes(site, With("--gres=gpu:4" + enforced)), "never: Hardware");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:5" + enforced)), "n1");
  EXPECT_EQ(Nodes(site, With("-n 1 --gpus-per-task=1 -c 40")), "n1");
}

TEST(TaskLayout, IsUncheckedWhereSlurmIsErratic) {
  const Site site = OneIdleNode();
  for (const char* options :
       {"-n 1 --gres=gpu:1 --ntasks-per-socket=2", "--gpus=1 --cpus-per-gpu=2 -n 8",
        "--gpus=1 --mincpus=10 -n 2", "--ntasks-per-node=3 --mincpus=9",
        "-n 3 --gpus=2 --ntasks-per-gpu=2",
        "--gres=gpu:3 --cpus-per-gpu=3 --ntasks-per-core=2 --gres-flags=enforce-binding"})
    EXPECT_THAT(Fit(site, With(options)).unchecked(), ElementsAre(StartsWith("how Slurm places")))
        << options;
  for (const char* options :
       {"-n 4 --gres=gpu:4 --ntasks-per-socket=2", "-n 3 --gres=gpu:1 --mincpus=9"})
    EXPECT_THAT(Fit(site, With(options)).unchecked(), IsEmpty()) << options;
}

TEST(TaskLayout, IsNoNeverWhereSlurmIsErratic) {
  Site site = OneIdleNode();
  site.nodes[0].gres = "gpu:a100:8(S:0-1)";
  EXPECT_EQ(Nodes(site, With("-N 1 --mincpus=4 --ntasks-per-socket=2")), "n1");
  const std::pair<const char*, const char*> partitions_and_options[] = {
      {"", "-N 1 -n 1 --mincpus=5 --ntasks-per-socket=2"},
      {"", "--gpus=8 -c 40 --gres-flags=enforce-binding"},
      {"MaxCPUsPerNode=24 MaxMemPerCPU=16", "--gres=gpu:1 --mem=0"},
      {"MaxCPUsPerNode=24", "--gres=gpu:1 -n 1 -N 1 --mincpus=30"},
      {"MaxMemPerCPU=16", "--mem=200M --ntasks-per-socket=2"}};
  for (const auto& [partition, options] : partitions_and_options) {
    site.main = partition;
    const v1::FindCapacityResponse reply = Fit(site, With(options));
    EXPECT_FALSE(reply.fits() || reply.never()) << options;
    EXPECT_THAT(reply.unchecked(), ElementsAre(StartsWith("how Slurm places"))) << options;
    EXPECT_TRUE(Fit(site, With(options) + " cpus_per_task: 65").never()) << options;
  }
}

TEST(TaskLayout, MayBeWithinALimitOnCpusWhereSlurmIsErratic) {
  Site site = OneIdleNode();
  site.normal = "MaxTRES=cpu=4";
  const std::string options = "--gres=gpu:1 -c 3 --ntasks-per-gpu=2";
  EXPECT_TRUE(Fit(site, With(options)).never());
  EXPECT_FALSE(Fit(site, With(options + " --gres-flags=enforce-binding")).never());
  EXPECT_FALSE(Fit(site, With("--gres=gpu:1 --ntasks-per-node=4 --mincpus=40")).never());
}

TEST(TaskLayout, IsMadeEvenWhereSlurmRefusesFewerTasksThanEachNodeIsToHave) {
  Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0)}};
  EXPECT_THAT(Verdict(site, With("-n 2 --ntasks-per-node=4")), HasSubstr("--ntasks-per-node=2"));
  EXPECT_THAT(Fit(site, With("-n 3 --ntasks-per-node=2")).unchecked(),
              ElementsAre(HasSubstr("fewer tasks")));
  site.config = "SLURM_VERSION = 22.05.8";
  EXPECT_THAT(Verdict(site, With("-n 2 --ntasks-per-node=4")), HasSubstr("--ntasks-per-node=4"));
  EXPECT_THAT(Verdict(site, With("-n 2 --ntasks-per-node=4 --gpus-per-task=1")),
              HasSubstr("--ntasks-per-node=2"));
}

TEST(TaskLayout, IsUncheckedForGpusByTheTaskOnSeveralNodesWithoutThreads) {
  Site site = OneIdleNode();
  site.nodes.push_back(GpuNode("n2", 0));
  site.details.push_back("n2" + kThreaded.substr(2));
  EXPECT_THAT(Fit(site, With("-n 8 --gpus-per-task=1 --hint=nomultithread")).unchecked(),
              IsEmpty());
  EXPECT_THAT(Fit(site, With("-n 9 --gpus-per-task=1 --hint=nomultithread")).unchecked(),
              ElementsAre(HasSubstr("on several nodes")));
}

TEST(TaskLayout, HasWholeTasksInTheLeastCpusOfSeveralNodes) {
  const Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0)}};
  EXPECT_THAT(Verdict(site, With("-N 2 -c 4 --mincpus=6")), HasSubstr("--mincpus=8"));
  EXPECT_THAT(Verdict(site, With("-N 1 -c 4 --mincpus=6")), HasSubstr("--mincpus=6"));
}

TEST(TaskLayout, IsNotBoundByMaxTasksPerNode) {
  EXPECT_EQ(Nodes(OneIdleNode("MaxTasksPerNode = 8"), With("-n 40")), "n1");
}

TEST(TaskLayout, NamesTheMemoryWhereOldReleasesMiscountTasksOnEachNode) {
  Site site = OneIdleNode("SLURM_VERSION = 22.05.8\nSelectTypeParameters = CR_CORE_MEMORY");
  const std::string tasks = "--gres=gpu:2 -c 3 --mem-per-gpu=100M ";
  EXPECT_THAT(Verdict(site, With(tasks + "--ntasks-per-node=2")),
              testing::EndsWith("=3 --mem=200M"));
  EXPECT_THAT(Verdict(site, With(tasks + "--ntasks=2")),
              testing::EndsWith("=3 --mem-per-gpu=100M"));
}

TEST(BoundGpus, KeepTheLeastCpusOfANodeToTheirSockets) {
  Site site = OneIdleNode();
  site.nodes[0].gres = "gpu:a100:8(S:0-1)";
  const auto fits = [&](const std::string& line) {
    return Fit(site, "user: 'ana' script: '#!/bin/sh\\n#SBATCH " + line + "'").fits();
  };
  EXPECT_FALSE(fits("--gres=gpu:4 --mincpus=40"));
  EXPECT_TRUE(fits("--gres=gpu:5 --mincpus=40"));
  site.config = "SLURM_VERSION = 22.05.8";
  EXPECT_TRUE(fits("--gres=gpu:4 --mincpus=40"));
}

TEST(BoundGpus, BringEachOfTheirSocketsWhereWholeSocketsAreGiven) {
  Site site = OneIdleNode("SelectTypeParameters = CR_SOCKET_MEMORY");
  site.nodes[0].gres = "gpu:a100:8(S:0-1)";
  site.normal = "MaxTRES=cpu=40";
  EXPECT_EQ(Nodes(site, With("-N 1 -n 4 --gpus-per-task=1")), "n1");
  EXPECT_EQ(Verdict(site, With("-N 1 -n 5 --gpus-per-task=1")),
            "never: qos normal MaxTRESPerJob 40 +64");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:8")), "n1");
}

TEST(TaskLayout, NeedsTheCountsThatSbatchCannotTell) {
  const Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0)}};
  const auto changes = [&](const std::string& line) {
    return Join(Fit(site, "user: 'ana' script: '#!/bin/sh\\n#SBATCH " + line + "'").changed_flags(),
                " ");
  };
  EXPECT_EQ(changes("--ntasks-per-node=1 --gpus=10"), "--nodes=2");
  EXPECT_EQ(changes("--ntasks-per-node=2 --gpus=10"), "");
  EXPECT_EQ(changes("-N 1-2 --ntasks-per-node=2 --gpus-per-task=1"), "--ntasks=2");
  EXPECT_EQ(Nodes(site, With("-N 2 -n 1 --gpus=1")), "n1");
  EXPECT_THAT(Verdict(site, With("-N 2 --ntasks-per-gpu=3")), HasSubstr("--gres=gpu:1"));
}

TEST(TaskLayout, NeedsItsNodesWhereTasksReachBeyondTheSocketOfAGpu) {
  Site site = OneIdleNode();
  site.nodes[0].gres = "gpu:a100:8(S:0-1)";
  EXPECT_THAT(Verdict(site, With("--gres=gpu:1 --ntasks-per-node=4 -c 9")), HasSubstr("--nodes=1"));
  EXPECT_THAT(Verdict(site, With("--gres=gpu:1 --ntasks-per-node=4 -c 8")),
              testing::Not(HasSubstr("--nodes")));
}

TEST(UnusedThreads, CountTowardsALimitOnlyWhereCoresAreAllocated) {
  Site site = OneIdleNode("SelectTypeParameters = CR_CPU_MEMORY");
  site.normal = "MaxTRES=cpu=12";
  EXPECT_EQ(Nodes(site, With("-c 8 --hint=nomultithread")), "n1");
  site.config = "SelectTypeParameters = CR_CORE_MEMORY";
  EXPECT_TRUE(Fit(site, With("-c 8 --hint=nomultithread")).never());
}

TEST(ExclusiveToOneUser, KeepsOffTheNodesOfOthers) {
  const Site site{.nodes = {GpuNode("n1", 1)},
                  .jobs = {Running({.user = "ben", .nodes = "n1"}, 1)}};
  EXPECT_EQ(Nodes(site, With("--exclusive=user")), "wait: Resources");
  EXPECT_EQ(Nodes(site, "user: 'ben' options: '--exclusive=user'"), "n1");
}

TEST(NoReserve, MayLiftALimitOnMinutesWhereJobsArePreempted) {
  Site site{.normal = "GrpTRESRunMins=gres/gpu=10 Flags=NoReserve"};
  EXPECT_TRUE(Fit(site, With("--gres=gpu:1 -t 60")).never());
  site.config = "PreemptType = preempt/qos\nPreemptMode = REQUEUE";
  EXPECT_FALSE(Fit(site, With("--gres=gpu:1 -t 60")).never());
}

// Of eight nodes in blocks of two and four, those that are named are full.
Site InBlocks(std::initializer_list<int> full) {
  Site site{.nodes = {}, .config = "TopologyPlugin = topology/block"};
  for (int i = 1; i <= 8; ++i) {
    const std::string name = fmt::format("n{}", i);
    site.nodes.push_back(GpuNode(name, Contains(full, i) ? 8 : 0));
    if (Contains(full, i))
      site.jobs.push_back(Running({.id = std::to_string(i), .nodes = name}, 8, 10 * i));
    if (i % 2 == 0)
      site.topology +=
          fmt::format("BlockName=b{0} BlockIndex={0} Nodes=n[{1}-{0}] BlockSize=2\n", i, i - 1);
  }
  site.topology += "AggregatedBlock=b2,b4 BlockIndex=9 Nodes=n[1-4] BlockSize=4\n";
  return site;
}

TEST(Blocks, HoldAJobWithinTheSmallestThatCould) {
  EXPECT_EQ(Nodes(InBlocks({1, 3, 5}), With("-N 2 --gres=gpu:8")), "n7 n8");
  EXPECT_EQ(Nodes(InBlocks({1, 3, 5, 7}), With("-N 2 --gres=gpu:8")), "wait: Topology");
  EXPECT_EQ(Later(InBlocks({1, 3, 5, 7}), With("-N 2 --gres=gpu:8")), "main n2,n1 10600");
  EXPECT_EQ(Nodes(InBlocks({1, 2, 7, 8}), With("-N 4 --gres=gpu:8")), "wait: Topology");
  EXPECT_EQ(Nodes(InBlocks({1, 2, 7, 8}), With("-N 4 --gres=gpu:8 --segment=2")), "n3 n4 n5 n6");
  EXPECT_EQ(Nodes(InBlocks({}), With("-N 3 --gres=gpu:8 --segment=2")), "never: Topology");
}

TEST(Trees, HoldAJobUnderOneTopSwitch) {
  Site site = InBlocks({1});
  site.topology =
      "SwitchName=a Level=0 Nodes=n[1-2]\nSwitchName=b Level=0 Nodes=n[3-5]\n"
      "SwitchName=ab Level=1 Nodes=n[1-5] Switches=a,b\nSwitchName=c Level=0 Nodes=n[6-8]\n";
  EXPECT_EQ(Nodes(site, With("-N 4 --gres=gpu:8")), "n2 n3 n4 n5");
  EXPECT_EQ(Nodes(site, With("-N 5 --gres=gpu:8")), "wait: Topology");
  EXPECT_EQ(Nodes(site, With("-N 6 --gres=gpu:8")), "never: Topology");
  site.failing = {"scontrol-topology-1.txt"};
  EXPECT_THAT(Fit(site, With("-N 6")).unchecked(), ElementsAre(HasSubstr("topology")));
  EXPECT_THAT(Fit(site, With("-N 1")).unchecked(), IsEmpty());
}

TEST(Shards, AreOnOneGpuInEitherWayOfShowingThem) {
  Site site = OneIdleNode();
  site.nodes[0].gres = "gpu:a100:2,shard:a100:16";
  site.jobs = {{.nodes = "n1", .tres = "cpu=1,mem=1M,node=1", .per_node = "gres/shard:7"}};
  for (const char* used : {"shard:a100:7(-/8,7/8)", "shard:a100:1(IDX:1)"}) {
    site.nodes[0].used = std::string("gpu:a100:1(IDX:0),") + used;
    EXPECT_EQ(Nodes(site, With("--gres=shard:1")), "n1") << used;
    EXPECT_EQ(Nodes(site, With("--gres=shard:2")), "wait: Gres") << used;
    EXPECT_EQ(Nodes(site, With("--gres=shard:9")), "never: Gres") << used;
  }
  // Once another job's shards have left that GPU.
  site.nodes[0].used = "gpu:a100:1(IDX:0),shard:a100:0(IDX:N/A)";
  EXPECT_EQ(Nodes(site, With("--gres=shard:2")), "wait: Gres");
}

TEST(OtherGres, AreCountedUnlessTheyAreNotConsumed) {
  Site site = OneIdleNode();
  site.nodes[0].gres += ",fpga:2,scratch:no_consume:2T";
  site.nodes[0].used += ",fpga:1,scratch:0";
  EXPECT_EQ(Nodes(site, With("--gres=gpu:1,fpga,scratch:2T")), "n1");
  EXPECT_EQ(Why(site, With("--gres=fpga:2")),
            "Too few nodes of partition main that would do have fpga:2 idle.");
  EXPECT_EQ(Nodes(site, With("--gres=scratch:3T")), "never: Gres");
  EXPECT_EQ(Nodes(site, With("--gres=nvme")), "never: Gres");
}

TEST(Licenses, AreCountedFromTheQueue) {
  const Site site{.jobs = {Running({.nodes = "n2", .licenses = "solver:1"}, 6)}};
  EXPECT_TRUE(Fit(site, With("-L solver")).fits());
  EXPECT_EQ(Why(site, With("-L solver:2")),
            "Of the licence solver, 1 of 2 are free, and the job needs 2.");
  EXPECT_THAT(Later(site, With("-L solver:2")), testing::EndsWith(" 13600"));
  EXPECT_EQ(Nodes(site, With("-L solver:3")), "never: Licenses");
  EXPECT_EQ(Nodes(site, With("-L other")), "never: Licenses");
  EXPECT_EQ(Nodes({.main = "State=DOWN"}, With("-L other")), "never: Licenses");
}

TEST(Arrays, CountEachTask) {
  const Site site{.config = "MaxArraySize = 1001", .normal = "MaxSubmitPU=5"};
  EXPECT_TRUE(Fit(site, With("--array=0-8:2%1")).fits());
  EXPECT_EQ(Why(site, With("--array=0-11")),
            "QOS normal allows one user 5 submitted jobs, and this array has 12 tasks.");
  EXPECT_EQ(Nodes(site, With("--array=1001")), "never: Array");
}

TEST(ALeastTime, LetsSlurmCutTheTimeLimitToThePartitions) {
  Site site{.main = "MaxTime=1:00:00"};
  EXPECT_THAT(Verdict(site, With("-t 120 --time-min=30")),
              HasSubstr("--time=2:00:00 --time-min=0:30:00"));
  EXPECT_THAT(Verdict(site, With("-t 120 --time-min=90")), StartsWith("never"));
  site.config = "EnforcePartLimits = ALL";
  EXPECT_THAT(Verdict(site, With("-t 120 --time-min=30")), StartsWith("never"));
}

TEST(Linear, RefusesTheOptionsOfGpus) {
  const Site site = OneIdleNode("SelectType = select/linear");
  EXPECT_EQ(Nodes(site, With("--gpus=1")), "never: Option");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:1")), "n1");
}

TEST(KindsOfReservation, OneOfSomeGpusLeavesTheRest) {
  Site site = OneIdleNode();
  site.reservations = {
      "r StartTime=9000 EndTime=90000 Nodes=n1 CoreCnt=4 TRES=cpu=8,gres/gpu=3 Users=ben"};
  EXPECT_EQ(Nodes(site, With("--gres=gpu:5")), "n1");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:6")), "wait: Resources");
  EXPECT_TRUE(Fit(site, "user: 'ben' reservation: 'r' gpus: 3").fits());
  EXPECT_FALSE(Fit(site, "user: 'ben' reservation: 'r' gpus: 4").fits());
  site.reservations[0].replace(0, 16, "r StartTime=20000");
  EXPECT_EQ(Nodes(site, With("--gres=gpu:8 -t 60")), "n1");
}

TEST(KindsOfReservation, OneOfAllCoresAndSomeGpusIsUnchecked) {
  Site site = OneIdleNode();
  const std::string reservation =
      "r StartTime=9000 EndTime=90000 Nodes=n1 CoreCnt=32 Users=ana TRES=cpu=64";
  site.reservations = {reservation + ",gres/gpu=8"};
  EXPECT_THAT(Fit(site, With("--gres=gpu:1")).unchecked(), IsEmpty());
  site.reservations = {reservation + ",gres/gpu=1"};
  EXPECT_THAT(Fit(site, With("--gres=gpu:1")).unchecked(), ElementsAre(HasSubstr("not all GPUs")));
}

TEST(KindsOfReservation, OneThatFloatsLetsShortJobsStartAndLongOnesNever) {
  Site site = OneIdleNode();
  site.nodes[0].state = "idle+reserved";
  site.reservations = {"r StartTime=17200 EndTime=90000 Nodes=n1 Flags=TIME_FLOAT Users=root"};
  EXPECT_EQ(Nodes(site, With("-t 30")), "n1");
  EXPECT_EQ(Nodes(site, With("-t 180")), "wait: Reservation");
  EXPECT_EQ(Later(site, With("-t 180")), "");
}

TEST(KindsOfReservation, OneThatRecursLeavesOnlyItsGaps) {
  Site site = OneIdleNode();
  site.reservations = {"r StartTime=9000 EndTime=12600 Nodes=n1 Flags=DAILY Users=ben"};
  EXPECT_EQ(Later(site, With("-t 22:00:00")), "main n1 12600");
  EXPECT_EQ(Later(site, With("-t 2-0")), "");
}

TEST(KindsOfReservation, AFlexibleOneTakesJobsBeforeItBegins) {
  Site site = OneIdleNode();
  site.reservations = {"r StartTime=20000 EndTime=90000 Nodes=n1 Users=ana"};
  EXPECT_EQ(Nodes(site, With("--reservation=r")), "wait: ReservationNotBegun");
  site.reservations[0] += " Flags=FLEX";
  EXPECT_EQ(Nodes(site, With("--reservation=r")), "n1");
}

TEST(ANodeThatPowersDown, IsUsableAfterSuspendTimeout) {
  Site site = OneIdleNode("SuspendTimeout = 300 sec");
  site.nodes[0].state = "idle+powering_down";
  EXPECT_EQ(Later(site, With("-t 30")), "main n1 10300");
}

TEST(ARequiredNode, ThatIsDrainedIsNamed) {
  Site site;
  site.nodes[0].state = "idle+drain";
  EXPECT_EQ(Why(site, With("-w n1")), "It names n1, which takes no job now: it is IDLE+DRAIN.");
}

}  // namespace
}  // namespace slurmlens::test
