// The same job reads the same from `squeue` and from a cache file.

#include <gtest/gtest.h>

#include "slurm/json/jobs.h"
#include "support/builders.h"

namespace slurmlens::test {
namespace {

TEST(JobColumns, ReservationCommentsAndRequestedMemoryAreKept) {
  const auto listed = JobsWith({{.comment = "wandb run 7",
                                 .min_memory = "64G",
                                 .reservation = "course",
                                 .admin_comment = "a\nb"}});
  const auto cached = WholeTable(ReadInPieces<slurm::JsonJobsReader>(
      R"({"jobs":[{"job_id":1,"job_state":"RUNNING","comment":"wandb run 7","resv_name":"course",
          "admin_comment":"a\nb","memory_per_node":null,"memory_per_cpu":65536}]})",
      64));
  for (const Job& job : {listed->jobs.at(0), cached->jobs.at(0)}) {
    EXPECT_EQ(job.extras->comment, "wandb run 7");
    EXPECT_EQ(job.extras->admin_comment, "a\nb");
    EXPECT_EQ(job.extras->reservation, "course");
    EXPECT_EQ(job.resources->min_memory_bytes, 65536 * kMiB);
  }
}

TEST(JobColumns, SlurmsWordForNoValueIsNoText) {
  const auto table = JobsWith({{}});
  const Job& job = table->jobs.at(0);
  EXPECT_EQ(
      Join(std::array{job.extras->comment, job.extras->admin_comment, job.extras->reservation}, ""),
      "");
}

TEST(JobColumns, AnEndIsExpectedOnlyOfAnUnfinishedJobWithATimeLimit) {
  const auto table =
      JobsWith({{.id = "1", .start = "1000", .end = "4600", .time_limit = "1:00:00"},
                {.id = "2", .start = "1000", .end = "31537000"},
                {.id = "3", .state = "FAILED", .end = "1200", .time_limit = "1:00:00"}});
  EXPECT_EQ(table->jobs.at(0).expected_end_time, 4600U);
  EXPECT_EQ(table->jobs.at(0).end_time, std::nullopt);
  EXPECT_EQ(table->jobs.at(1).expected_end_time, std::nullopt);
  EXPECT_EQ(table->jobs.at(2).expected_end_time, std::nullopt);
}

TEST(JobColumns, EachReleaseGivesTheSameRequestedMemoryInBothFormats) {
  for (const std::string_view release : kReleases) {
    const auto listed = WholeTable(ReadSqueue(ReadFixture(release, "squeue.txt")));
    const auto cached = WholeTable(
        ReadInPieces<slurm::JsonJobsReader>(ReadFixture(release, "squeue.json"), 1 << 16));
    ASSERT_GT(cached->jobs.size(), 20U);
    for (const Job& job : cached->jobs) {
      const auto same = std::ranges::find(listed->jobs, job.raw_id, &Job::raw_id);
      ASSERT_NE(same, listed->jobs.end()) << release << " job " << job.raw_id;
      EXPECT_GT(job.resources->min_memory_bytes, 0U) << release << " job " << job.raw_id;
      EXPECT_EQ(job.resources->min_memory_bytes, same->resources->min_memory_bytes)
          << release << " job " << job.raw_id;
    }
  }
}

}  // namespace
}  // namespace slurmlens::test
