#include "slurm/values/private_data.h"

#include <gmock/gmock.h>

#include "slurm/commands/sacctmgr.h"
#include "support/fixtures.h"
#include "support/status.h"

namespace slurmlens::test {
namespace {

TEST(PrivateDataWords, SingularsAllAndAnyCaseAreRead) {
  EXPECT_EQ(slurm::ReadPrivateDataWords("Job, USERS,events").hidden,
            (PrivateData{.events = true, .jobs = true, .users = true}));
  EXPECT_EQ(slurm::ReadPrivateDataWords("none").hidden, PrivateData());
  const PrivateData all = slurm::ReadPrivateDataWords("all").hidden;
  for (const auto& [word, member] : kPrivateDataWords) EXPECT_TRUE(all.*member) << word;
}

TEST(PrivateDataWords, AnUnknownWordIsReportedBesideTheKnown) {
  const auto words = slurm::ReadPrivateDataWords("usres,jobs,event");
  EXPECT_TRUE(words.hidden.jobs);
  EXPECT_THAT(words.unknown, testing::ElementsAre("usres"));
}

TEST(AccountingConfig, TheControllersPartAloneIsNotTakenForSlurmdbds) {
  const std::string first_part = "PrivateData = none\nSLURM_VERSION = 26.05.3\n";
  EXPECT_EQ(ErrorOf(slurm::ParseAccountingConfig(first_part)),
            "slurmdbd did not give its part of the configuration");
  const std::string whole = first_part + "SlurmDBD configuration:\nSLURMDBD_VERSION = 26.05.3\n";
  EXPECT_TRUE(Must(slurm::ParseAccountingConfig(whole)).private_data_unreported);
}

TEST(AccountingUsers, TheDaemonIsAnOperatorOnlyIfTheListSaysSo) {
  const std::string output = ReadFixture("25.11", "sacctmgr-users.txt");
  const auto is_operator = [](const std::string& text, std::string_view user) {
    return Must(slurm::ParseAccountingUsers(text, user)).daemon_is_operator;
  };
  EXPECT_EQ(is_operator(output, "root"), true);
  EXPECT_EQ(is_operator(output + "monitor|guests|Operator\n", "Monitor"), true);
  EXPECT_EQ(is_operator(output, "ana"), false);
  EXPECT_EQ(is_operator(output, "unlisted"), false);
  EXPECT_EQ(is_operator(output, ""), std::nullopt);
  EXPECT_EQ(is_operator(output + "monitor|gue\n", "monitor"), std::nullopt);
}

}  // namespace
}  // namespace slurmlens::test
