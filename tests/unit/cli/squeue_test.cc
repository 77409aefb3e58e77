#include <gmock/gmock.h>

#include "base/units.h"
#include "squeue/format.h"
#include "support/status.h"
#include "time_zone.h"

namespace slurmlens::cli {
namespace {

using test::ErrorOf;
using test::Must;
using testing::StartsWith;

v1::Job WaitingTasks() {
  v1::Job job;
  job.set_id("14");
  job.set_raw_id("14");
  job.set_name("sweep");
  job.set_state("PENDING");
  job.set_phase("PENDING");
  job.set_reason("Resources");
  job.set_array_tasks(8);
  job.set_array_task_ids("2-9%2");
  return job;
}

std::string Formatted(std::string_view format, const v1::Job& job = WaitingTasks()) {
  return Must(SqueueFormat::Parse(format)).Line(job).Render({});
}

TEST(SqueueFormat, AWidthPadsOrCutsAndADotAlignsRight) {
  EXPECT_EQ(Formatted("<%j|%7j|%.7j|%3j|%.3j>"), "<sweep|sweep  |  sweep|swe|swe>");
  EXPECT_EQ(Must(SqueueFormat::Parse("%.7i %2T|%j")).Header().Render({}), "  JOBID ST|NAME");
}

TEST(SqueueFormat, TheFormatsOwnTextStaysButAJobsIsSpelledOut) {
  v1::Job job;
  job.set_name("a\tb\x1b");
  EXPECT_EQ(Formatted("\t%j\t ", job), "\ta\\tb\\x1b\t ");
  job.set_name("学習");
  EXPECT_EQ(Formatted("%3j|%.5j", job), "学 | 学習");
}

TEST(SqueueFormat, AWaitingArrayHasItsTasksAndItsReason) {
  EXPECT_EQ(Formatted("%i %A %F %K %t %R %M"), "14_[2-9%2] 14 14 2-9%2 PD (Resources) 0:00");
}

TEST(SqueueFormat, WhatIsUnknownIsNeverZero) {
  EXPECT_EQ(Formatted("%C %D %m %Q %S %e %l %L %a|%3a|"),
            "N/A N/A N/A N/A N/A N/A UNLIMITED UNLIMITED (null)|   |");
}

TEST(SqueueFormat, ATimeThatAlignsRightIsNeverCut) {
  v1::Job job;
  job.set_time_limit_seconds(2 * 86400);
  job.set_run_seconds(3605);
  EXPECT_EQ(Formatted("%.4l %4l %M %L", job), "2-00:00:00 2-00 1:00:05 1-22:59:55");
  EXPECT_EQ(Formatted("%.4l"), "UNLI");
  job.set_time_limit_seconds(60);
  EXPECT_EQ(Formatted("%l %L", job), "1:00 INVALID");
}

TEST(SqueueFormat, MemoryHasTheLargestUnitThatLeavesItWholeOrHalf) {
  const std::pair<uint64_t, const char*> cases[] = {
      {0, "0"}, {512, "512M"}, {1000, "1000M"}, {1536, "1.50G"}, {65536, "64G"}, {1 << 20, "1T"}};
  for (const auto& [mebibytes, text] : cases) {
    v1::Job job;
    job.set_min_memory_bytes(mebibytes * kMiB);
    EXPECT_EQ(Formatted("%m", job), text);
  }
}

TEST(SqueueFormat, TimesAreLocalAndFollowSlurmsVariable) {
  test::UseCentralEuropeanTime();
  v1::Job job;
  job.mutable_expected_start_time()->set_seconds(86400);
  job.set_time_limit_seconds(3600);
  EXPECT_EQ(Formatted("%S %e", job), "1970-01-02T01:00:00 1970-01-02T02:00:00");
  setenv("SLURM_TIME_FORMAT", "%H:%M", 1);
  EXPECT_EQ(Formatted("%S", job), "01:00");
  unsetenv("SLURM_TIME_FORMAT");
}

TEST(SqueueFormat, ABadFieldIsNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "it is empty"},
      {"%i%.5?", "there is no field '%.5?'; the fields are %a to %z"},
      {"%é!", "there is no field '%é'"},
      {"%10001i", "the width 10001 is over"},
      {"%99999999999999999999i", "the width 99999999999999999999 is over"}};
  for (const auto& [format, message] : cases)
    EXPECT_THAT(ErrorOf(SqueueFormat::Parse(format)),
                StartsWith(std::string("--format: ") + message));
}

TEST(SqueueSort, LettersBecomeTheDaemonsKeysAndWordsPass) {
  EXPECT_EQ(Must(OrderOfSqueueSort("P,-p,+i,-gpus")), "partition,-priority,id,-gpus");
  EXPECT_EQ(Must(OrderOfSqueueSort("")), "");
  for (const char* sort : {"x", "R", "-"})
    EXPECT_THAT(ErrorOf(OrderOfSqueueSort(sort)), StartsWith("--sort: there is no key")) << sort;
}

TEST(StateCodes, ReadBothWaysAndLeaveOtherWords) {
  EXPECT_EQ(CodeOfState("COMPLETED"), "CD");
  EXPECT_EQ(StateOfCode("oom"), "OUT_OF_MEMORY");
  EXPECT_EQ(CodeOfState("NEW_STATE"), "NEW_STATE");
  EXPECT_EQ(StateOfCode("running"), "running");
}

}  // namespace
}  // namespace slurmlens::cli
