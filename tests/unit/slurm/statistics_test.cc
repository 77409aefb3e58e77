#include "slurm/commands/statistics.h"

#include <gtest/gtest.h>

#include "support/fixtures.h"
#include "support/status.h"

namespace slurmlens::slurm {
namespace {

using test::ErrorOf;
using test::Must;

constexpr std::string_view kSdiagStart =
    "Server thread count:  3\n\n"
    "Main schedule statistics (microseconds):\n\tLast cycle:   321\n\tMean cycle:   1048\n\n";

SchedulerStatistics SdiagWith(const std::string& backfill, const std::string& users = "") {
  return Must(ParseSdiag(std::string(kSdiagStart) + backfill +
                         "\nRemote Procedure Call statistics by user\n" + users));
}

TEST(Sdiag, BackfillNeverTakesTheMainSchedulersFigures) {
  const SchedulerStatistics read = SdiagWith("Backfilling stats\n\tTotal cycles: 0\n");
  EXPECT_EQ(read.main.last_micros, 321U);
  EXPECT_EQ(read.main.mean_micros, 1048U);
  EXPECT_EQ(read.backfill.cycles, 0U);
  EXPECT_FALSE(read.main.cycles || read.backfill.last_micros || read.backfill.mean_micros);
}

TEST(Sdiag, ReadsBackfillInTheMiddleOfItsCycle) {
  const SchedulerStatistics read = SdiagWith(
      "Backfilling stats (WARNING: data obtained in the middle of backfilling execution.)\n"
      "\tLast cycle: 507\n\tDepth Mean: 9\n\tDepth Mean (try depth): 4\n");
  EXPECT_EQ(read.backfill.last_micros, 507U);
  EXPECT_EQ(read.backfill.mean_depth, 9U);
}

TEST(Sdiag, SumsNamesakesKeepsUnnamedUsersApartAndCountsUnreadableLines) {
  const SchedulerStatistics read =
      SdiagWith("",
                "\tnobody (  7001) count:2      ave_time:5      total_time:10\n"
                "\tana    (  6001) count:many\n"
                "\tben    (  6002) count:2      ave_time:5      total_time:10\n"
                "\tben    (  6003) count:3      ave_time:10     total_time:30\n"
                "\tnobody (  7002) count:3      ave_time:10     total_time:30\n");
  ASSERT_EQ(read.rpcs_by_user.size(), 3U);
  EXPECT_EQ(read.rpcs_by_user[0].name, "7001");
  EXPECT_EQ(read.rpcs_by_user[1].name, "7002");
  EXPECT_EQ(read.rpcs_by_user[2].count, 5U);
  EXPECT_EQ(read.rpcs_by_user[2].micros, 40U);
  EXPECT_EQ(read.skipped.count, 1U);
}

TEST(Sdiag, RefusesOutputThatIsEmptyOrCutOff) {
  const std::string whole = test::ReadFixture("25.11", "sdiag.txt");
  EXPECT_FALSE(ParseSdiag("").ok());
  EXPECT_EQ(ErrorOf(ParseSdiag(kSdiagStart)), "the output is cut off on line 7");
  EXPECT_EQ(ErrorOf(ParseSdiag(whole.substr(0, whole.find("62932") + 2))),
            "the output is cut off on line 92");
}

TEST(Sshare, KeepsOneRowOfAUserAndNoFigureThatIsNotANumber) {
  const FairShares read =
      Must(ParseSshare("Account|User|NormShares|EffectvUsage|FairShare\n"
                       " nlp||0.25|nan|\n  nlp|ben|0.5|0.1|0.75\n  nlp|ben|0.5|0.2|0.25\n"));
  ASSERT_EQ(read.rows.size(), 2U);
  EXPECT_EQ(read.rows[0].depth, 1U);
  EXPECT_EQ(read.rows[0].shares, 0.25);
  EXPECT_FALSE(read.rows[0].usage || read.rows[0].factor);
  EXPECT_EQ(read.rows[1].factor, 0.75);
}

TEST(Sshare, RefusesOutputThatIsEmptyOrCutOff) {
  EXPECT_FALSE(ParseSshare("").ok());
  EXPECT_EQ(ErrorOf(ParseSshare("Account|User|FairShare\n nlp|ben|0.7")),
            "the output is cut off on line 2");
}

TEST(Licenses, SumsTheRecordsOfOneName) {
  const Licenses read =
      Must(ParseLicenses("LicenseName=power\n    Total=10 Used=2 Free=8 Remote=no\n"
                         "LicenseName=power\n    Total=5 Used=1 Free=4 Remote=no\n"));
  ASSERT_EQ(read.rows.size(), 1U);
  EXPECT_EQ(read.rows[0].total, 15U);
  EXPECT_EQ(read.rows[0].used, 3U);
  EXPECT_EQ(read.rows[0].free, 12U);
  EXPECT_FALSE(read.rows[0].reserved);
}

TEST(Licenses, AClusterMayHaveNone) {
  EXPECT_TRUE(Must(ParseLicenses("No licenses configured in Slurm.\n")).rows.empty());
}

TEST(Licenses, RefusesOutputThatIsCutOff) {
  EXPECT_FALSE(ParseLicenses("LicenseName=matlab\n    Total=10 Used=2 Free=").ok());
  EXPECT_FALSE(ParseLicenses("LicenseName=matlab\n    Total=100 Used=20 Free=8").ok());
}

}  // namespace
}  // namespace slurmlens::slurm
