#include <gmock/gmock.h>

#include "slurm/commands/node_events.h"
#include "slurm/commands/sacct.h"
#include "support/status.h"

namespace slurmlens::test {
namespace {

// Each step is "NUMBER|START|END|NODES|CPU|TASKS|SUMS|PEAKS". Returns "CPU ms, MiB, MiB on a node".
std::string UseOfSteps(const std::vector<std::string>& steps) {
  std::string output =
      "JobID|JobIDRaw|JobName|State|ExitCode|Start|End|NodeList|TotalCPU|NTasks|TRESUsageInTot|"
      "TRESUsageInMax|UID\n"
      "1|1|train|COMPLETED|0:0|1000|2000|n[1-2]|00:00:00||||6001\n";
  for (const std::string& step : steps)
    output += fmt::format("1.{0}|1.{0}|x|COMPLETED|0:0|{1}|\n", Cut(step, '|').first,
                          Cut(step, '|').second);
  const slurm::AccountedJobs accounted = Must(slurm::ParseSacct(output));
  std::vector<const Step*> all;
  all.reserve(steps.size());
  for (const Step& step : accounted.steps) all.push_back(&step);
  const std::optional<GatheredUse> use = SumSteps(all);
  if (!use) return "unknown";
  return fmt::format("{}, {}, {}", use->cpu_milliseconds, use->memory_bytes / kMiB,
                     use->node_memory_bytes / kMiB);
}

TEST(StepUse, TasksAddUpOverNodesAndStepsInTurnDoNot) {
  EXPECT_EQ(UseOfSteps({"batch|1000|2000|n1|00:00.018|1|cpu=00:00:00,mem=10M|mem=10M",
                        "extern|1000|2000|n[1-2]|00:00:00|2|mem=0|mem=0",
                        "0|1000|1500|n[1-2]|1-01:00:02|4|mem=400M,vmem=9G|mem=120M",
                        "1|1500|2000|n1|59:01.500|1|mem=200M|mem=200M"}),
            "93543518, 410, 250");
}

TEST(StepUse, StepsAtOnceAddUp) {
  EXPECT_EQ(
      UseOfSteps({"0|1000|1600|n1|00:00:00|1|mem=100M|", "1|1500|2000|n1|00:00:00|1|mem=200M|",
                  "2|1700|1700|n1|00:00:00|1|mem=50M|", "3|1700|1700|n1|00:00:00|1|mem=60M|"}),
      "0, 300, 300");
}

TEST(StepUse, AScriptThatRanAloneForAWhileHadItsPeakThen) {
  EXPECT_EQ(UseOfSteps(
                {"batch|1000|2000|n1|00:00:00|1|mem=300M|", "0|1200|2000|n1|00:00:00|1|mem=200M|"}),
            "0, 300, 300");
}

TEST(StepUse, AWideJobsCpuTimeHasMoreThan32Bits) {
  EXPECT_EQ(UseOfSteps({"0|1000|2000|n1|60000-00:00:00|1|mem=16777216T|"}), "5184000000000, 0, 0");
}

TEST(StepUse, IsUnknownIfAStepWasNotMeasuredOrHasNotEnded) {
  const std::string script = "batch|1000|2000|n1|00:01.000|1|mem=10M|";
  EXPECT_EQ(UseOfSteps({}), "unknown");
  EXPECT_EQ(UseOfSteps({script, "0|1000|2000|n1|00:00:00|1||"}), "unknown");
  EXPECT_EQ(UseOfSteps({script, "0|1000|Unknown|n1|00:00:00|1|mem=1M|"}), "unknown");
  EXPECT_EQ(UseOfSteps({script, "0|1000|1000|n1|00:00:00|1||"}), "1000, 10, 10");
}

TEST(Steps, AColumnThatARecordingLacksIsUnknown) {
  const slurm::AccountedJobs accounted =
      Must(slurm::ParseSacct("JobID|JobIDRaw|JobName|State|ExitCode|Start|NodeList|UID\n"
                             "1|1|train|COMPLETED|0:0|2000|n1|6001\n"
                             "1.0|1.0|x|COMPLETED|0:0|2000|n1|\n"));
  ASSERT_EQ(accounted.steps.size(), 1U);
  EXPECT_EQ(accounted.steps[0].end_time, std::nullopt);
  EXPECT_EQ(accounted.steps[0].start_time, 2000U);
}

TEST(NodeEvents, OnlyOutagesThatHaveEndedAreRead) {
  std::vector<std::string> read;
  for (const Outage& outage :
       Must(slurm::ParseNodeEvents("Welcome\nNodeName|TimeStart|TimeEnd|State|Reason\n"
                                   "n1|1000|1005|UNK|cold-start\n"
                                   "n1|1000|1005|DOWN*|First Registration\n"
                                   "n1|1100|1200|DRAIN|bad | dimm\nsecond line\n"
                                   "n2|1100|1300|IDLE~|Powered down\n"
                                   "n3|1100|1300|DOWN*|Not responding\r\n"
                                   "n4|1100|Unknown|DOWN|psu\n"
                                   "n5|1100|1300|DOWN|cut o")))
    read.push_back(fmt::format("{} {} {}", outage.node, outage.is_down, outage.reason));
  EXPECT_THAT(read, testing::ElementsAre("n1 false bad | dimm", "n3 true Not responding"));
  EXPECT_FALSE(slurm::ParseNodeEvents("").ok());
}

}  // namespace
}  // namespace slurmlens::test
