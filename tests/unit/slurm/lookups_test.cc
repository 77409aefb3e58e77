#include <gmock/gmock.h>

#include "base/text.h"
#include "slurm/commands/sacct.h"
#include "support/slurm_output.h"
#include "support/status.h"

namespace slurmlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kSacctHeader =
    "JobID|JobIDRaw|User|Account|Partition|State|ExitCode|Submit|Start|End|Timelimit|NodeList|"
    "ReqTRES|AllocTRES|WorkDir|JobName|UID|QOS";

// "|" stands for the run's random delimiter.
std::string SacctOutput(std::string_view rows, std::string_view header = kSacctHeader) {
  std::string output;
  for (const char c : fmt::format("{}\n{}", header, rows)) {
    output += c == '|' ? "\x1fq7w2" : std::string(1, c);
  }
  return output;
}

TEST(Sacct, AKilledJobTakesTheSignalOfItsBatchStep) {
  const auto read = Must(slurm::ParseSacct(
      SacctOutput("3|3|cai|nlp|cpu|CANCELLED by "
                  "6003|0:0|10|11|12|365-00:00:00|n1|cpu=1|cpu=2|/w|x|6003|normal\n"
                  "3.batch|3.batch||nlp||CANCELLED|0:15|11|11|12||n1||cpu=2||batch||\n")));
  const Job& job = read.jobs.jobs.at(0);
  EXPECT_EQ(job.state, "CANCELLED");
  EXPECT_EQ(job.signal, 15);
  EXPECT_EQ(job.resources->cpus, 2U);
  EXPECT_EQ(job.uid, 6003U);
  EXPECT_EQ(job.time_limit_seconds, std::nullopt);
  EXPECT_EQ(read.steps.at(0).number, "batch");
}

TEST(Sacct, ColumnsAreFoundByTheirTitles) {
  const auto read = Must(slurm::ParseSacct(SacctOutput(
      "3|3|why|n1|FAILED|course|11|x|1:0|mine\r\n",
      "JobID|JobIDRaw|AdminComment|NodeList|State|Reservation|Start|JobName|ExitCode|Comment\r")));
  const Job& job = read.jobs.jobs.at(0);
  EXPECT_EQ(job.extras->admin_comment, "why");
  EXPECT_EQ(job.extras->reservation, "course");
  EXPECT_EQ(job.extras->comment, "mine");
  EXPECT_EQ(job.exit_code, 1);
  EXPECT_EQ(ErrorOf(slurm::ParseSacct(SacctOutput("", "JobID|JobIDRaw|JobName"))),
            "the output has no column State");
}

TEST(Sacct, ItsOwnFormatIsOneThatItReads) {
  const std::string header = Join(Split(slurm::SacctFormat(), ","), "|");
  EXPECT_THAT(header, testing::StartsWith("JobID|JobIDRaw|"));
  EXPECT_TRUE(Must(slurm::ParseSacct(SacctOutput("", header))).jobs.jobs.empty());
}

TEST(Sacct, ANameWithNewlinesForgesNoRecord) {
  const auto read = Must(slurm::ParseSacct(
      SacctOutput("3|3|cai|nlp|cpu|FAILED|1:0|10|11|12|5|n1|cpu=1|cpu=1|/w\n|a\n9\x1f"
                  "9\n|6003|normal\n"
                  "14_[2-9%2]|14|ben|nlp|cpu|PENDING|0:0|10|Unknown|Unknown|5|None "
                  "assigned|gres/gpu=1||/w|b|6002|normal\n")));
  ASSERT_EQ(read.jobs.jobs.size(), 2U);
  EXPECT_EQ(read.jobs.jobs[0].name,
            "a\n9\x1f"
            "9\n");
  EXPECT_EQ(read.jobs.jobs[1].tasks, 8U);
  EXPECT_EQ(read.jobs.jobs[1].gpus, 1U);
}

TEST(Sacct, NoRowsIsAnAnswerButHalfARowIsNot) {
  EXPECT_TRUE(Must(slurm::ParseSacct(SacctOutput(""))).jobs.jobs.empty());
  EXPECT_THAT(ErrorOf(slurm::ParseSacct(SacctOutput("3|3|cai|"))), HasSubstr("cut off"));
  EXPECT_THAT(ErrorOf(slurm::ParseSacct("")), HasSubstr("not a table"));
}

TEST(Placements, NodesThatShareALineEachHoldWhatItSays) {
  const auto table =
      Must(ReadPlacements("JobId=7 JobName=x\n"
                          "     Nodes=a[1-2] CPU_IDs=0-3,8 Mem=1024 "
                          "GRES=gpu:v100:1(IDX:0),gpu:t4:2(IDX:2-3),scratch(CNT:0)\n",
                          {}));
  ASSERT_EQ(table.jobs.at(0).second.size(), 2U);
  const Placement& second = table.jobs[0].second[1];
  EXPECT_EQ(second.node, "a2");
  EXPECT_EQ(second.cpus, 5U);
  EXPECT_EQ(second.memory_bytes, 1024 * kMiB);
  EXPECT_THAT(std::vector(second.gpu_indices.begin(), second.gpu_indices.end()),
              ElementsAre(0, 2, 3));
}

}  // namespace
}  // namespace slurmlens::test
