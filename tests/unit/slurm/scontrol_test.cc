#include "slurm/commands/scontrol.h"

#include <gtest/gtest.h>

#include "slurm/values/private_data.h"
#include "support/builders.h"

namespace slurmlens::slurm {
namespace {

using test::ErrorOf;
using test::Must;

TEST(ScontrolNodes, GiveWhatSinfoLacks) {
  const NodeDetails node = Must(ParseNodeLayout("NodeName=a Arch=x86_64\n"
                                                "   CPUAlloc=0 CPUEfctv=60 CPUTot=64\n"
                                                "   NodeAddr=10.0.0.1 NodeHostName=a\n"
                                                "   CoreSpecCount=2 MemSpecLimit=4096\n"
                                                "   State=MIXED Owner=ana(6001)\n\n",
                                                {}))
                               .value.details.at("a");
  EXPECT_EQ(node.address, "10.0.0.1");
  EXPECT_EQ(node.effective_cpus, 60U);
  EXPECT_EQ(node.system_memory_bytes, 4096 * kMiB);
  EXPECT_EQ(node.owner, "ana");
}

TEST(ScontrolNodes, FreeTextCannotPassForKeys) {
  for (const std::string_view key : {"Reason", "Comment", "Extra"}) {
    const NodeDetailsByName nodes =
        Must(ParseNodeLayout(fmt::format("NodeName=a\n"
                                         "   State=DOWN Owner=N/A\n"
                                         "   {}=job=42 State=IDLE CPUEfctv=1\n"
                                         "   MemSpecLimit=9 NodeName=forged\n\n"
                                         "NodeName=b CPUEfctv=8\n"
                                         "   State=IDLE\n",
                                         key),
                             {}))
            .value.details;
    EXPECT_EQ(nodes.size(), 2U) << key;
    EXPECT_FALSE(nodes.at("a").effective_cpus) << key;
    EXPECT_EQ(nodes.at("a").system_memory_bytes, 0U) << key;
    EXPECT_EQ(nodes.at("b").effective_cpus, 8U) << key;
  }
}

TEST(ScontrolPartitions, GiveStateAndLimits) {
  const Partition partition = Must(ParsePartitions("CLUSTER: lab\n"
                                                   "PartitionName=gpu\n"
                                                   "   AllocNodes=ALL Default=YES QoS=N/A\n"
                                                   "   DefaultTime=NONE Hidden=YES\n"
                                                   "   MaxNodes=UNLIMITED MaxTime=7-00:00:00\n"
                                                   "   State=DRAIN TotalCPUs=512\n"))
                                  .value.at(0);
  EXPECT_EQ(partition.name, "gpu");
  EXPECT_EQ(partition.state, "DRAIN");
  EXPECT_EQ(partition.is_default, true);
  EXPECT_EQ(partition.hidden, true);
  EXPECT_EQ(partition.max_time_seconds, 604800U);
  EXPECT_FALSE(partition.default_time_seconds);
}

TEST(ScontrolPartitions, AnUnreadableOneIsSkipped) {
  const auto parsed = Must(
      ParsePartitions("PartitionName=a State=UP\nPartitionName=b\nPartitionName=c State=UP\n"));
  EXPECT_EQ(parsed.value.size(), 2U);
  EXPECT_EQ(parsed.skipped.count, 1U);
}

TEST(ScontrolPartitions, CutOffOutputFails) {
  EXPECT_EQ(ErrorOf(ParsePartitions("PartitionName=a\n   State=U")),
            "the output is cut off on line 2");
}

TEST(ScontrolReservations, ThereAreNoneOnlyIfSlurmSaysSo) {
  EXPECT_TRUE(Must(ParseReservations("No reservations in the system\n")).value.empty());
  EXPECT_FALSE(ParseReservations("").ok());
  EXPECT_FALSE(ParseReservations("slurm_load_reservations error: timed out\n").ok());
}

TEST(ScontrolConfig, PrivateDataNamesWhatIsHidden) {
  const PrivateData hidden = Must(ParsePrivateData("PrivateData   = jobs,usage\n"));
  EXPECT_TRUE(hidden.jobs && hidden.usage);
  EXPECT_FALSE(hidden.users || hidden.nodes || hidden.accounts);
  EXPECT_FALSE(Must(ParsePrivateData("PrivateData = none\n")).nodes);
}

TEST(ScontrolConfig, TheStrictestPrivateDataLineHolds) {
  EXPECT_TRUE(Must(ParsePrivateData("PrivateData = jobs\nPrivateData = none\n")).jobs);
}

TEST(ScontrolConfig, UnreadPrivateDataIsNotNone) {
  for (const std::string_view output : {"", "ClusterName = lab\n", "PrivateData = "}) {
    EXPECT_FALSE(ParseConfig(output).ok()) << output;
  }
}

TEST(ScontrolConfig, MemoryNeedNotBeAConsumableResource) {
  const auto tracks_memory = [](const std::string& parameters) {
    return Must(ParseConfig("PrivateData = none\nSelectTypeParameters = " + parameters + "\n"))
        .value.tracks_memory;
  };
  EXPECT_TRUE(tracks_memory("CR_CORE_MEMORY,CR_LLN"));
  EXPECT_FALSE(tracks_memory("CR_CORE"));
}

TEST(Scontrol, EveryReleaseGivesTheSameLayout) {
  for (const std::string_view release : test::kReleases) {
    SCOPED_TRACE(release);
    const Layout layout = test::FixtureSnapshot(release).layout;
    EXPECT_EQ(layout.config->cluster_name, "lab");
    EXPECT_EQ(layout.config->slurm_version.substr(0, 5), release.substr(0, 5));
    EXPECT_GT(layout.nodes->details.at("h100-02").system_memory_bytes, 0U);
    EXPECT_EQ(layout.partitions->size(), 9U);
    std::vector<std::string> reservations;
    for (const Reservation& one : *layout.reservations) {
      reservations.push_back(fmt::format("{} {} {}", one.name, Join(one.nodes, ","),
                                         one.maintenance ? "maintenance" : "plain"));
    }
    EXPECT_EQ(Join(reservations, ", "), "patching cpu-003 maintenance, deadline a100-07 plain");
  }
}

}  // namespace
}  // namespace slurmlens::slurm
