#include "input/job_ids.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "support/status.h"

namespace slurmlens::cli {
namespace {

// The ids with spaces between them, or the error.
std::string IdsOf(const std::vector<std::string>& words, std::string input = " ") {
  FILE* file = fmemopen(input.data(), input.size(), "r");
  const auto ids = ReadJobIds(words, file);
  fclose(file);
  return ids.ok() ? Join(*ids, " ") : ids.status().ToString();
}

TEST(JobIds, ListsAreReadAsPeoplePipeThem) {
  for (const char* text : {"1\n2", "\ufeff1\r\n\r\n2\r\n", "\ufeff1\r\ufeff2\r", " 1,\t2, \n",
                           "1\u00a02", "\"1\"\n\"2\"\n", "Submitted batch job 1\n2"})
    EXPECT_EQ(IdsOf({"-"}, text), "1 2") << text;
  EXPECT_EQ(IdsOf({"-"}, "1;lab\n2;LAB\n"), "1;lab 2;LAB");
  EXPECT_EQ(IdsOf({"-"}, "Submitted batch job 1\r\nSubmitted batch job 2 on cluster lab\r\n"),
            "1 2;lab");
}

TEST(JobIds, TheInputIsReadOnlyForADash) {
  EXPECT_EQ(IdsOf({"1,2", "-", "4"}, "3"), "1 2 3 4");
  EXPECT_EQ(IdsOf({"1"}, "3"), "1");
}

TEST(JobIds, TasksInBracketsAreNotJobs) {
  EXPECT_EQ(IdsOf({"14_[1,3-7:2%2],9.batch"}), "14_1 14_3 14_5 14_7 9");
  EXPECT_EQ(IdsOf({"-"}, "14_[1,3],5 28_[1,4,...] 7_[1,x] 8_[1 2,3"),
            "14_1 14_3 5 28 7_[1,x] 8_[1 2 3");
}

TEST(JobIds, AListThatIsEmptyBinaryOrTooLongIsRefused) {
  EXPECT_EQ(IdsOf({"-"}, " \n"), "INVALID_ARGUMENT: standard input has no job ids");
  EXPECT_EQ(IdsOf({"-"}, {'1', '\0', '2', '\0'}),
            "INVALID_ARGUMENT: standard input is UTF-16 or binary; save it as UTF-8");
  EXPECT_EQ(IdsOf({"-"}, std::string(5 << 20, ' ')),
            "INVALID_ARGUMENT: standard input is larger than 4 MiB");
  const std::string too_many = "INVALID_ARGUMENT: wait takes at most 50,000 jobs";
  EXPECT_EQ(IdsOf({"-"}, Join(std::vector<std::string>(50001, "1"), "\n")), too_many);
  EXPECT_EQ(IdsOf({"1_[0-4000000000]"}), too_many);
  EXPECT_THAT(IdsOf({"1_[1-50000]"}), testing::EndsWith(" 1_50000"));
}

TEST(JobIds, EachPrintedIdStandsForOneJob) {
  const std::pair<const char*, const char*> cases[] = {
      {"14_[2-9%2]", "14"}, {"14_[5]", "14_5"}, {"28_[1,...]", "28"}, {"14_0.batch", "14_0"},
      {"17+1.0", "17+1"},   {"13.0+1", "13"},   {"a.b", "a.b"},       {"14_[x]", "14_[x]"}};
  for (const auto& [printed, job] : cases) EXPECT_EQ(OneJobId(printed), job);
}

TEST(JobIds, OnlyAWholeListNamesTasks) {
  EXPECT_EQ(FormatTasks(TasksNamedBy("14_5").value().ranges), "5");
  EXPECT_EQ(FormatTasks(TasksNamedBy("14_[2-9%2]").value().ranges), "2-9");
  for (const char* id : {"14", "14_[1,...]", "14_[]", "14_2-9", "17+1"})
    EXPECT_FALSE(TasksNamedBy(id)) << id;
}

TEST(JobIds, TheClusterMustBeTheDaemonsOutsideAFederation) {
  EXPECT_EQ(test::Must(WithoutCluster("2;LAB", "lab")), "2");
  EXPECT_EQ(test::Must(WithoutCluster("2;other", "")), "2");
  EXPECT_EQ(test::Must(WithoutCluster("67108870;other", "lab")), "67108870");
  EXPECT_EQ(WithoutCluster("1;other", "lab").status(),
            Invalid("it is on the cluster 'other', and this daemon reads 'lab'; use --server"));
  EXPECT_EQ(WithoutCluster("1;2", "lab").status(),
            Invalid("separate ids with commas or spaces, not semicolons"));
}

}  // namespace
}  // namespace slurmlens::cli
