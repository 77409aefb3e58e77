#include <gtest/gtest.h>

#include "base/hostlist.h"
#include "base/task_list.h"
#include "base/text.h"
#include "model/jobs/job_id.h"
#include "slurm/values/scalars.h"
#include "support/status.h"

namespace slurmlens::slurm {
namespace {

using test::Must;

template <typename Output>
using Cases = std::initializer_list<std::pair<std::string_view, Output>>;

TEST(Values, SlurmsWordsForNoValueAreAbsent) {
  for (const std::string_view text :
       {"None assigned", "(null)", "N/A", "Unknown", "None", "NONE", "none", "*"}) {
    EXPECT_EQ(ValueOrEmpty(text), "") << text;
  }
  EXPECT_EQ(ValueOrEmpty("nonesuch"), "nonesuch");
}

TEST(Values, WordsAndMarkersAreNoTime) {
  EXPECT_EQ(ParseTime("1798188541"), 1798188541U);
  for (const std::string_view text : {"Unknown", "N/A", "NONE", "0", "4294967294", "4294967295"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(Values, AStateIsItsFirstWord) {
  for (const std::string_view text : {"CANCELLED", "CANCELLED by 6003", "CANCELLED+"}) {
    EXPECT_EQ(StateWord(text), "CANCELLED");
  }
}

TEST(Values, ABareExitCodeIsAWaitStatus) {
  for (const auto& [text, status] : Cases<ExitStatus>{{"3:0", {.code = 3}},
                                                      {"768", {.code = 3}},
                                                      {"0:15", {.signal = 15}},
                                                      {"15", {.signal = 15}},
                                                      {"139", {.signal = 11}},  // Core dumped.
                                                      {"0", {}}}) {
    EXPECT_EQ(ParseExitStatus(text), status) << text;
  }
  for (const std::string_view text : {"", "N/A", "3:", "4294967294"}) {
    EXPECT_FALSE(ParseExitStatus(text)) << text;
  }
}

TEST(Versions, AreFoundWhateverThePackageIsCalled) {
  for (const auto& [text, version] : Cases<std::string_view>{{"slurm-wlm 22.05.8\n", "22.05.8"},
                                                             {"slurm 21.08.8-2", "21.08.8-2"},
                                                             {"26.11.0-0rc1", "26.11.0-0rc1"},
                                                             {"command not found", ""}}) {
    EXPECT_EQ(ParseVersion(text).value_or(SlurmVersion()).text, version);
  }
}

TEST(Versions, OneBefore2108IsRefusedByName) {
  EXPECT_TRUE(CheckSupported(ParseVersion("slurm 21.08.0").value()).ok());
  EXPECT_EQ(MessageOf(CheckSupported(ParseVersion("slurm 20.11.9").value())),
            "Slurm 20.11.9 is too old: slurmlens needs Slurm 21.08 or later");
}

TEST(Hostlists, KeepOrderAndPadding) {
  for (const auto& [list, hosts] : Cases<std::string_view>{
           {"", ""},
           {"b04-[09-10]", "b04-09 b04-10"},
           {"worker-[1,0]", "worker-1 worker-0"},
           {"n[9-11]", "n9 n10 n11"},
           {"nodeA,nodeB[001,003],nodeC", "nodeA nodeB001 nodeB003 nodeC"},
           {"rack[0-1]_blade[0-1]", "rack0_blade0 rack0_blade1 rack1_blade0 rack1_blade1"}}) {
    EXPECT_EQ(Join(Must(ExpandHostlist(list)), " "), hosts);
  }
}

TEST(Hostlists, MayHaveASuffix) {
  const std::vector<std::string> hosts = Must(ExpandHostlist("node[0001-0010]-int"));
  ASSERT_EQ(hosts.size(), 10U);
  EXPECT_EQ(hosts.front(), "node0001-int");
  EXPECT_EQ(hosts.back(), "node0010-int");
}

TEST(Hostlists, BadSyntaxIsAnError) {
  for (const std::string_view list : {"a[1", "a]", "a[]", "a[2-1]", "a[1-]", "a[x]", "a[[1]]"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(ExpandHostlist(list).status())) << list;
  }
}

TEST(Hostlists, CannotExhaustMemory) {
  EXPECT_EQ(Must(ExpandHostlist("a[1-131072]")).size(), kMaxHosts);
  for (const std::string_view list :
       {"a[0-131072]", "a[1-131072],b", "a[0-999][0-999][0-999]", "a[0-18446744073709551615]"}) {
    EXPECT_FALSE(ExpandHostlist(list).ok()) << list;
  }
  EXPECT_FALSE(ExpandHostlist(std::string(kMaxHostLength, 'a') + "[1-2]").ok());
}

TEST(Hostlists, DeviceIndicesExpandLikewise) {
  EXPECT_EQ(Must(ExpandIndices("0,2-3")), (std::vector<uint32_t>{0, 2, 3}));
  EXPECT_TRUE(Must(ExpandIndices("N/A")).empty());
}

TEST(JobIds, NameAJobATaskOrAComponent) {
  EXPECT_EQ(Must(ParseJobId("7")), JobId{7});
  EXPECT_EQ(Must(ParseJobId("14_0")), (JobId{14, JobId::Kind::kArrayTask, 0}));
  EXPECT_EQ(Must(ParseJobId("17+1")), (JobId{17, JobId::Kind::kComponent, 1}));
}

TEST(JobIds, ASpaceMeansPlus) { EXPECT_EQ(ToString(Must(ParseJobId("17 1"))), "17+1"); }

TEST(JobIds, NothingElseIsAccepted) {
  for (const std::string_view text : {"", "0", "-1", "+7", " 7", "7 ", "7_", "7_1_2", "7_[1-2]",
                                      "7,8", "7.0", "7\n", "--all", "4294967294", "7_4294967294"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(ParseJobId(text).status())) << text;
  }
}

TEST(StepIds, BelongToAJobATaskOrAComponent) {
  for (const auto& [text, parts] : Cases<std::string_view>{{"13.1", "13 1"},
                                                           {"14_0.batch", "14_0 batch"},
                                                           {"1000+2.3", "1000+2 3"},
                                                           {"17.batch", "17 batch"},
                                                           {"17+0.batch", "17+0 batch"}}) {
    const StepId id = Must(ParseStepId(text));
    EXPECT_EQ(ToString(id.job) + " " + std::string(id.step), parts);
  }
  for (const std::string_view text : {"13", "13.", ".1"}) EXPECT_FALSE(ParseStepId(text).ok());
}

TEST(TaskLists, AreCountedWithoutBeingExpanded) {
  for (const auto& [text, count] : Cases<uint32_t>{{"9201-10000%500", 800},
                                                   {"1%1", 1},
                                                   {"60-89,91-94,96-98", 37},
                                                   {"1-100:3", 34},
                                                   {"0-4000000", 4000001}}) {
    const TaskList list = Must(ParseTaskList(text));
    EXPECT_EQ(list.count, count) << text;
    EXPECT_FALSE(list.cut) << text;
  }
}

TEST(TaskLists, OneThatWasCutIsALowerBound) {
  for (const auto& [text, count] :
       Cases<uint32_t>{{"1,4,9,16,...", 4}, {"1,4,9,16,20-2...", 4}, {"1,4,9,...%2", 3}}) {
    const TaskList list = Must(ParseTaskList(text));
    EXPECT_EQ(list.count, count) << text;
    EXPECT_TRUE(list.cut) << text;
  }
}

TEST(TaskLists, BadRangesAreErrors) {
  for (const std::string_view text : {"", "%2", "5-1", "1-9:0", "1-", "x", "0-4294967295"}) {
    EXPECT_FALSE(ParseTaskList(text).ok()) << text;
  }
}

}  // namespace
}  // namespace slurmlens::slurm
