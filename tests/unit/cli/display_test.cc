#include <gtest/gtest.h>

#include "display/wait_progress.h"
#include "display/words.h"
#include "time_zone.h"

namespace slurmlens::cli {
namespace {

TEST(Words, ATimeIsReplacedWhereTheDaemonSaysItIs) {
  test::UseCentralEuropeanTime();
  Mentions mentions;
  mentions.Add()->set_length(4);  // It is no time.
  v1::Mention& time = *mentions.Add();
  time.set_start(8);  // In characters, not bytes.
  time.set_length(4);
  time.mutable_time()->set_seconds(86400);
  EXPECT_EQ(WithLocalTimes("café by NOON.", mentions), "café by 1970-01-02 01:00:00 CET.");
}

TEST(Words, ALongListOfTasksIsCutAtAComma) {
  EXPECT_EQ(ShortTasks("1,4,9,16,25,36"), "1,4,9,16,25,36");
  EXPECT_EQ(ShortTasks("1,4,9,16,25,36,49"), "1,4,9,...");
  EXPECT_EQ(ShortTasks("1000000-2000000:30"), "1000000-2000000:30");
}

TEST(Words, UnknownGpusAndSlightUseAreNotZero) {
  v1::Job job;
  EXPECT_EQ(GpusOf(job), "-");
  job.set_gpus(0);
  EXPECT_EQ(GpusOf(job), "0");
  job.set_shards(2);
  EXPECT_EQ(GpusOf(job), "2 shards");
  EXPECT_EQ(Percent(0.001), "<1%");
  EXPECT_EQ(Percent(0), "0%");
}

TEST(WaitProgress, CountsEachTaskOnceAndACancelledOneAsFailed) {
  WaitProgress progress({});
  progress.Update("7", nullptr);
  progress.Update("14", nullptr);
  v1::Job array;
  array.set_array_tasks(10);
  for (const auto& [phase, count] :
       {std::pair("FAILED", 1), {"CANCELLED", 2}, {"SUCCEEDED", 3}, {"RUNNING", 4}})
    (*array.mutable_member_counts())[phase] = count;
  progress.Update("14", &array);
  EXPECT_EQ(progress.Describe(Tick(std::chrono::seconds(200))),
            "6 of 11 ended (3 failed), 4 running, 1 unknown; 3m 20s");
}

}  // namespace
}  // namespace slurmlens::cli
