#include <gmock/gmock.h>

#include "slurm/commands/limit_columns.h"
#include "slurm/commands/sacctmgr.h"
#include "support/accounting_output.h"
#include "support/builders.h"

namespace slurmlens::test {
namespace {

std::string InWords(const Limits& limits) {
  std::vector<std::string> words;
  for (const Limit& limit : limits)
    words.push_back(fmt::format("{} {}={}", limit.rule->name, limit.resource.name, limit.value));
  return Join(words, "; ");
}

Qos QosWith(const std::string& columns) {
  return WholeTable(slurm::ParseQos(QosOutput({"Name=Gold " + columns})))->by_name.at("gold");
}

TEST(QosTable, ARecordingReads) {
  const auto table = WholeTable(slurm::ParseQos(ReadFixture("limits", "sacctmgr-qos.txt")));
  EXPECT_EQ(table->by_name.size(), 7U);
  const Qos& normal = table->by_name.at("normal");
  EXPECT_EQ(InWords(normal.limits),
            "MaxWall time=172800; MaxTRESPerUser gres/gpu:h100=2; MaxTRESPerUser gres/gpu=12");
  EXPECT_EQ(normal.priority, 100U);
  EXPECT_EQ(Join(normal.preempts, ","), "scavenger");
  EXPECT_FALSE(normal.preempt_mode || normal.denies_on_limit || normal.limit_factor);
  EXPECT_EQ(InWords(table->by_name.at("small").limits),
            "MaxSubmitJobsPerUser jobs=2; MaxTRESPerJob cpu=8; MaxTRESPerJob gres/gpu=1; "
            "MaxTRESPerJob mem=65536");
  EXPECT_EQ(InWords(table->by_name.at("capped").limits), "MaxJobsPerUser jobs=0");
  EXPECT_EQ(InWords(table->by_name.at("short").limits), "");
}

TEST(QosTable, AmountsMayHaveAUnit) {
  EXPECT_EQ(InWords(QosWith("GrpTRES=cpu=2K,mem=1.50T,billing=7").limits),
            "GrpTRES cpu=2048; GrpTRES mem=1572864; GrpTRES billing=7");
}

TEST(QosTable, EachFlagSetsOnlyItsOwnField) {
  const std::pair<std::string, bool Qos::*> flags[] = {
      {"DenyOnLimit", &Qos::denies_on_limit},
      {"OverPartQOS", &Qos::overrides_partition_qos},
      {"PartitionTimeLimit", &Qos::ignores_max_time},
      {"PartitionMaxNodes", &Qos::ignores_max_nodes},
      {"PartitionMinNodes", &Qos::ignores_min_nodes},
      {"RequiresReservation", &Qos::requires_reservation},
      {"Relative", &Qos::is_relative},
      {"UsageFactorSafe", &Qos::scales_time_limit}};
  for (const auto& flag : flags) {
    const Qos qos = QosWith("Flags=NeverSeen," + flag.first);
    for (const auto& [word, field] : flags) EXPECT_EQ(qos.*field, word == flag.first) << word;
  }
  EXPECT_FALSE(QosWith("Flags=NoReserve").reserves_nodes);
}

TEST(QosTable, PreemptionAndFactorsRead) {
  const Qos qos = QosWith(
      "Preempt=Low,idle PreemptMode=within,suspend GraceTime=00:02:00 PreemptExemptTime=01:00:00 "
      "UsageFactor=0.000000 LimitFactor=2.500000");
  EXPECT_EQ(Join(qos.preempts, ","), "low,idle");
  EXPECT_TRUE(qos.preempt_mode == PreemptMode::kSuspend && qos.preempts_within);
  EXPECT_EQ(qos.grace_seconds, 120U);
  EXPECT_EQ(qos.exempt_seconds, 3600U);
  EXPECT_EQ(qos.usage_factor, 0);
  EXPECT_EQ(qos.limit_factor, 2.5);
  EXPECT_EQ(QosWith("UsageFactor=nan").usage_factor, 1);
}

TEST(QosTable, AQosWithABadLimitIsSkippedAndNotTakenAsUnlimited) {
  for (const std::string bad : {"MaxWall=soon", "GrpJobs=-1", "MaxTRES=cpu=x", "MinTRES=cpu"}) {
    const QosTable table = Must(slurm::ParseQos(QosOutput({"Name=a", "Name=b", "Name=c " + bad})));
    EXPECT_EQ(table.Find("c"), nullptr) << bad;
    EXPECT_EQ(table.skipped.count, 1U) << bad;
  }
  EXPECT_FALSE(slurm::ParseQos("").ok());
  EXPECT_FALSE(slurm::ParseQos(QosOutput({}) + "normal|0|00:0").ok());
}

TEST(QosTable, ColumnsAreAskedOnlyOfReleasesThatHaveThem) {
  EXPECT_THAT(slurm::QosFormat(0), testing::EndsWith(",MinPrioThreshold"));
  EXPECT_THAT(slurm::QosFormat(2311), testing::EndsWith(",MinPrioThreshold"));
  EXPECT_THAT(slurm::QosFormat(2405), testing::EndsWith(",MaxTRESRunMinsPA,MaxTRESRunMinsPU"));
}

TEST(AssociationLimits, AreReadWhereTheColumnsAreThere) {
  const auto read = WholeTable(slurm::ParseAssociations(ReadFixture("limits", "sacctmgr.txt")));
  EXPECT_TRUE(read->has_limits);
  EXPECT_EQ(InWords(read->of_users.at("dev").at(0).limits), "GrpTRES gres/gpu=10");
  EXPECT_EQ(InWords(read->of_accounts.at("vision").at(0).limits), "GrpTRESMins gres/gpu=600000");
  EXPECT_FALSE(Must(slurm::ParseAssociations("Account|User|Partition|QOS|Def QOS|ParentName\n"
                                             "root|||normal||\n"))
                   .has_limits);
}

TEST(PastUses, ARecordingReads) {
  const auto uses =
      WholeTable(slurm::ParsePastUses(ReadFixture("limits", "scontrol-assoc-mgr.txt")));
  EXPECT_EQ(uses->of_associations.size(), 11U);
  EXPECT_EQ(uses->of_qos.size(), 7U);
  EXPECT_EQ(uses->of_associations.at(PastUses::KeyOf("vision", "ana", "")).fair_share, 1);
}

TEST(PastUses, KeepWhatIsSpentOfTheResourcesThatHaveABudget) {
  const auto uses = WholeTable(slurm::ParsePastUses(
      PastUsesOutput("ClusterName=lab Account=NLP UserName=ben(6002) Partition=gpu "
                     "SharesRaw/Norm/Level/Factor=1/0.50/2/0.25 GrpWall=600(90.75) "
                     "GrpTRESMins=cpu=N(7),gres/gpu=500(42) GrpTRESRunMins=cpu=9(3)\n",
                     "QOS=normal(1) GrpWall=N(2.00)\n")));
  const PastUse& ben = uses->of_associations.at(PastUses::KeyOf("nlp", "ben", "gpu"));
  EXPECT_EQ(ben.seconds, 5400U);
  EXPECT_EQ(ben.minutes, (decltype(ben.minutes){{"gres/gpu", 42}}));
  EXPECT_EQ(ben.fair_share, 0.25);
  EXPECT_EQ(uses->of_qos.at("normal").seconds, 120U);
}

TEST(PastUses, OutputThatIsCutOffOrOfAnotherKindFails) {
  const std::string whole = ReadFixture("limits", "scontrol-assoc-mgr.txt");
  EXPECT_FALSE(slurm::ParsePastUses(whole.substr(0, whole.find("QOS Records"))).ok());
  EXPECT_FALSE(slurm::ParsePastUses("slurm_load_assoc_mgr_info error\n").ok());
  EXPECT_FALSE(slurm::ParsePastUses(PastUsesOutput("ClusterName=lab GrpWall=N(nan)\n")).ok());
}

}  // namespace
}  // namespace slurmlens::test
